"""What the keyboard does in the open shade."""

from typing import Any

from .intents import Intent, Verb
from .panel import Panel
from .toolkit import Gdk

_ON_CARDS = {Verb.TAP, Verb.PRESS, Verb.RETRY, Verb.EXPAND}


class Keys:
    def __init__(self, panel: Panel) -> None:
        self._panel, self._feed, self._perform = panel, panel.feed, panel.desk.perform
        panel.surface.connect(panel.surface.window, "key-press-event", self._pressed)

    def _pressed(self, _: object, event: Any) -> bool:
        panel, page = self._panel, self._feed.area.height * 0.9
        # Nothing out of sight is acted on.
        focus = panel.focus if any(each.intent == panel.focus for each in panel.targets()) else None
        card = focus.subject if focus and focus.verb in _ON_CARDS else None
        match Gdk.keyval_name(Gdk.keyval_to_lower(event.keyval)):
            case "Escape":
                self._perform(Intent(Verb.CLOSE))
            case "Tab" | "ISO_Left_Tab":
                self._tab(-1 if event.state & Gdk.ModifierType.SHIFT_MASK else 1)
            case "Down":
                self._step(focus, 1)
            case "Up":
                self._step(focus, -1)
            case "Page_Down" | "Next":
                self._feed.scroll(page)
            case "Page_Up" | "Prior":
                self._feed.scroll(-page)
            case "Return" | "KP_Enter" | "space" if focus:
                self._perform(focus)
            case "Delete" | "BackSpace" if card:
                if panel.desk.inbox.events.get(card, {}).get("dismissible"):
                    self._step(focus, 1, or_back=True)
                self._perform(Intent(Verb.DISMISS, card))
            case "m" if card:
                self._perform(Intent(Verb.MUTE, card))
            case "z" if event.state & Gdk.ModifierType.CONTROL_MASK:
                self._perform(Intent(Verb.UNDO))
        return True

    def _tab(self, direction: int) -> None:
        intents = [target.intent for target in self._panel.targets() if target.intent]
        if self._panel.focus in intents:
            self._focus(intents[(intents.index(self._panel.focus) + direction) % len(intents)])
        elif intents:
            self._focus(intents[0 if direction > 0 else -1])

    def _step(self, focus: Intent | None, direction: int, *, or_back: bool = False) -> None:
        """To the next row that can be acted on; from no row, to the first in view."""
        feed, keys = self._feed, list(self._feed.rows)
        in_view = [key for key, _ in feed.viewport.placed() if key in feed.rows]
        if here := next((key for key in in_view if focus in self._intents(key)), None):
            index = keys.index(here)
            after, before = keys[index + 1 :], keys[:index][::-1]
            candidates = (after if direction > 0 else before) + (before if or_back else [])
        else:
            candidates = in_view
        if key := next(filter(self._intents, candidates), None):
            feed.viewport.show(key)
            self._focus(self._intents(key)[0])

    def _intents(self, key: str) -> list[Intent]:
        return [target.intent for target in self._feed.sketch(key).targets if target.intent]

    def _focus(self, intent: Intent) -> None:
        self._panel.focus = intent
        self._panel.damage()
