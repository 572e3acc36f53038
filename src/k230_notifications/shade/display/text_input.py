"""Talks to the input method, such as an on-screen keyboard or fcitx, over text-input-v3."""

from collections.abc import Callable
from typing import Any, NamedTuple

CONTEXT = 400  # code points sent from each side of the caret; the protocol allows 4000 bytes in all
_BY_INPUT_METHOD, _BY_OTHER = 0, 1  # what changed the text
_PROSE_HINTS = 0x1 | 0x2 | 0x4  # completion, spell checking and automatic capitals
_NORMAL_PURPOSE = 0


class Edit(NamedTuple):
    """An input method's change to the text field: delete, insert `text`, then show `composing`.

    The lengths to delete are in code points.
    """

    delete_before: int = 0
    delete_after: int = 0
    text: str = ""
    composing: str | None = None  # the unfinished (preedit) text; None leaves it unchanged


class TextInput:
    """Describes our text field to the input method, and passes its edits to `edited`.

    The compositor forgets our field whenever the focus leaves, so we describe the field again at
    each `enter` event.
    """

    def __init__(
        self, proxy: Any, entered: Callable[[Any], None], edited: Callable[[Edit], None]
    ) -> None:
        self._proxy, self._surface_entered, self._edited = proxy, entered, edited
        self._wanted = self._focused = False
        self._around = b"", b""  # the text before and after the caret
        self._cause = _BY_OTHER
        self._composing = ""
        self._pending: dict[str, tuple[Any, ...]] = {}  # events that wait for `done`
        proxy.dispatcher["enter"] = self._entered
        proxy.dispatcher["leave"] = self._left
        proxy.dispatcher["done"] = self._done
        for event in ("preedit_string", "commit_string", "delete_surrounding_text"):
            proxy.dispatcher[event] = self._hold(event)

    def want(self, wanted: bool) -> None:
        self._wanted = wanted
        if not wanted:
            self._around = b"", b""
            self._disable()
        elif self._focused:
            self._enable()

    def surround(self, text: str, caret: int) -> None:
        around = text[:caret][-CONTEXT:].encode(), text[caret:][:CONTEXT].encode()
        if around != self._around:
            self._around = around
            if self._wanted and self._focused:
                self._describe()

    def _entered(self, _: object, surface: Any) -> None:
        self._surface_entered(surface)
        self._focused = True
        if self._wanted:
            # wlroots wakes the input method only on a change from disabled to enabled.
            self._disable()
            self._enable()

    def _left(self, *_: object) -> None:
        self._focused = False
        self._disable()

    def _enable(self) -> None:
        self._proxy.enable()
        self._proxy.set_content_type(_PROSE_HINTS, _NORMAL_PURPOSE)
        self._describe()

    def _disable(self) -> None:
        self._proxy.disable()
        self._proxy.commit()
        self._pending = {}
        if self._composing:
            self._composing = ""
            self._edited(Edit(composing=""))

    def _describe(self) -> None:
        before, after = self._around
        self._proxy.set_surrounding_text((before + after).decode(), len(before), len(before))
        self._proxy.set_text_change_cause(self._cause)
        self._proxy.commit()
        self._cause = _BY_OTHER

    def _hold(self, event: str) -> Callable[..., None]:
        return lambda _, *values: self._pending.update({event: values})

    def _done(self, *_: object) -> None:
        pending, self._pending = self._pending, {}
        if not self._wanted:
            return
        before, after = self._around
        bytes_before, bytes_after = pending.get("delete_surrounding_text", (0, 0))
        composing = pending.get("preedit_string", [""])[0] or ""
        edit = Edit(
            len(before[max(0, len(before) - bytes_before) :].decode(errors="ignore")),
            len(after[:bytes_after].decode(errors="ignore")),
            pending.get("commit_string", [""])[0] or "",
            None if composing == self._composing else composing,
        )
        self._composing = composing
        if edit.text or edit.delete_before or edit.delete_after:
            self._cause = _BY_INPUT_METHOD
        self._edited(edit)
