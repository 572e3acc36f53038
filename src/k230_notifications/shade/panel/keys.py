"""What the keyboard does in the open shade."""

from collections.abc import Callable

from ..input.keys import Key
from ..model.intents import ON_CARDS, Intent, Verb, long_press
from ..model.rows import Heading
from ..model.text_field import TextField
from .window import Panel

_ENTER = ("return", "kp_enter")
_NEVER_REPEATED = (*_ENTER, "escape")


class PanelKeys:
    def __init__(self, panel: Panel, touched: Callable[[], None]) -> None:
        self._panel, self._feed, self._perform = panel, panel.feed, panel.perform
        self._contents, self._touched = panel.contents, touched

    def key(self, key: Key) -> None:
        name, field = key.name.lower(), self._contents.field
        self._touched()
        if key.repeated and name in _NEVER_REPEATED:
            return
        if name == "escape":
            self._perform(Intent(Verb.BACK))
        elif field and not self._contents.menu:
            self._type(field, key)
        else:
            self._navigate(name, key)

    def text(self, text: str) -> None:
        if field := self._contents.field:
            field.insert(text)
            self._panel.refresh(expected=False)

    def _type(self, field: TextField, key: Key) -> None:
        if key.name.lower() in _ENTER:
            self._perform(Intent(Verb.SUBMIT))
        elif key.text and not key.control:
            field.insert(key.text)
        else:
            field.edit(key.name, by_word=key.control)
        self._focus(Intent(Verb.TYPE))
        self._panel.refresh(expected=False)

    def _navigate(self, name: str, key: Key) -> None:
        panel, page = self._panel, self._feed.area.height * 0.9
        # Nothing out of sight is acted on.
        focus = panel.focus if any(each.intent == panel.focus for each in panel.targets()) else None
        card = focus.subject if focus and focus.verb in ON_CARDS else None
        panel.pointed_y = None
        match name:
            case "tab" | "iso_left_tab":
                self._tab(-1 if key.shift else 1)
            case "down" | "up" if self._contents.menu:
                self._tab(1 if name == "down" else -1)
            case "down" | "up":
                self._step(focus, 1 if name == "down" else -1)
            case "next" | "page_down":
                self._feed.scroll(page)
            case "prior" | "page_up":
                self._feed.scroll(-page)
            case "return" | "kp_enter" | "space" if focus:
                self._perform(focus)
            case "delete" | "backspace" if card:
                if card in self._contents.listing.dismissible():
                    self._step(focus, 1, or_back=True)
                self._perform(Intent(Verb.DISMISS, card))
            case "m" if card:
                self._perform(Intent(Verb.MUTE, card))
            case "menu" | "f10" if menu := long_press(Intent(Verb.TAP, card) if card else focus):
                self._perform(menu)
            case "z" if key.control:
                self._perform(Intent(Verb.UNDO))

    def _tab(self, direction: int) -> None:
        intents = [target.intent for target in self._panel.targets() if target.intent]
        if self._panel.focus in intents:
            self._focus(intents[(intents.index(self._panel.focus) + direction) % len(intents)])
        elif intents:
            self._focus(intents[0 if direction > 0 else -1])

    def _step(self, focus: Intent | None, direction: int, *, or_back: bool = False) -> None:
        """To the next row that can be acted on, but for headings; from none, to the first."""
        feed, keys = self._feed, list(self._feed.rows)
        in_view = [key for key, _ in feed.viewport.placed() if key in feed.rows]
        if here := next((key for key in in_view if focus in self._intents(key)), None):
            index = keys.index(here)
            after, before = keys[index + 1 :], keys[:index][::-1]
            candidates = (after if direction > 0 else before) + (before if or_back else [])
        else:
            candidates = in_view
        stops = (key for key in candidates if not isinstance(feed.rows[key], Heading))
        if key := next(filter(self._intents, stops), None):
            feed.viewport.show(key)
            self._focus(self._intents(key)[0])

    def _intents(self, key: str) -> list[Intent]:
        return [target.intent for target in self._feed.sketch(key).targets if target.intent]

    def _focus(self, intent: Intent) -> None:
        self._panel.focus = intent
        self._panel.damage()
