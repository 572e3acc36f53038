"""What the keyboard does in the open shade."""

from collections.abc import Callable

from ..display.keyboard import Key
from ..display.text import next_character
from ..model.intents import ON_CARDS, Intent, Verb
from ..model.rows import CardRow, Heading
from ..model.text_field import TextField
from .window import Panel

_ENTER = ("return", "kp_enter")
_NEVER_REPEATED = (*_ENTER, "escape")


class PanelKeys:
    """Sends keys to the open text field. With no field open, keys move the focus and act on it."""

    def __init__(
        self, panel: Panel, touched: Callable[[], None], typed: Callable[[], None]
    ) -> None:
        self._panel, self._feed, self._perform = panel, panel.feed, panel.perform
        self._stack, self._touched, self._typed = panel.stack, touched, typed

    def key(self, key: Key) -> None:
        name, field = key.name.lower(), self._stack.page.field
        self._touched()
        if key.repeated and name in _NEVER_REPEATED:
            return
        if name == "escape":
            self._perform(Intent(Verb.BACK))
        elif field and not self._stack.menu:
            self._type(field, name, key)
        else:
            self._navigate(name, key)

    def text(self, text: str) -> None:
        if field := self._stack.page.field:
            field.insert(text)
            self._typed()

    def delete(self, before: int, after: int) -> None:
        if field := self._stack.page.field:
            field.delete(before, after)
            self._typed()

    def compose(self, text: str) -> None:
        if field := self._stack.page.field:
            field.composing = text
            self._typed()

    def _type(self, field: TextField, name: str, key: Key) -> None:
        if name in _ENTER and key.shift and field.multiline:
            field.insert("\n")
        elif name in _ENTER:
            self._perform(Intent(Verb.SUBMIT))
        elif (name == "v" and key.control) or (name == "insert" and key.shift):
            self._perform(Intent(Verb.PASTE))
        elif key.text and not key.control:
            field.insert(key.text)
        else:
            field.edit(key.name, next_character, by_word=key.control)
        self._focus(Intent(Verb.TYPE))
        self._typed()

    def _navigate(self, name: str, key: Key) -> None:
        panel, page = self._panel, self._feed.area.height * 0.9
        # A key acts on the focused target only while that target is in view.
        target = next((each for each in panel.targets() if each.intent == panel.focus), None)
        focus = target.intent if target else None
        card = focus.subject if focus and focus.verb in ON_CARDS else None
        panel.pointed_y = None
        match name:
            case "tab" | "iso_left_tab":
                self._tab(-1 if key.shift else 1)
            case "down" | "up" if self._stack.menu:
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
                if self._is_dismissible(card):
                    self._step(focus, 1, or_back=True)
                self._perform(Intent(Verb.DISMISS, card))
            case "m" if card:
                self._perform(Intent(Verb.MUTE, card))
            case "menu" | "f10" if card:
                self._perform(Intent(Verb.MENU, card))
            case "menu" | "f10" if target and target.held:
                self._perform(target.held)
            case "z" if key.control:
                self._perform(Intent(Verb.UNDO))

    def _is_dismissible(self, event_id: int) -> bool:
        cards = (row.newest for row in self._feed.rows.values() if isinstance(row, CardRow))
        return any(card["id"] == event_id and card["dismissible"] for card in cards)

    def _tab(self, direction: int) -> None:
        intents = [target.intent for target in self._panel.targets() if target.intent]
        if self._panel.focus in intents:
            self._focus(intents[(intents.index(self._panel.focus) + direction) % len(intents)])
        elif intents:
            self._focus(intents[0 if direction > 0 else -1])

    def _step(self, focus: Intent | None, direction: int, *, or_back: bool = False) -> None:
        """Move the focus to the next row that has a target, passing over headings.

        If the focus is not on a row in view, the search starts at the first row in view.
        """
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
