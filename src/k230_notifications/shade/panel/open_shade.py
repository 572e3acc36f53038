"""The shade from opening to closing: connects its pages to a window and to other programs.

When the outputs change, the window is created again, but the pages keep their state.
"""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...base.language import _
from ...wire import operations
from ...wire.errors import BrokerError
from ...wire.messages import State
from ...wire.reminders import Answer, Command
from ..clients.broker import BrokerClient
from ..clients.browser import open_in_browser
from ..clients.mpris import Mpris
from ..clients.pictures import Pictures
from ..clients.triggers import Triggers
from ..clients.wvkbd import show_wvkbd
from ..config import Config
from ..display.focus import KeyboardFocus
from ..display.loop import Timer, defer
from ..display.stylesheet import Style
from ..display.surface import Place
from ..model import links
from ..model.gestures import Recognizer
from ..model.intents import Button, Intent, Menu, Verb
from ..model.rows import Row, Track
from ..model.text_field import Drafts
from ..pages.home import HomePage
from ..pages.stack import PageStack, Toast
from .keys import PanelKeys
from .touch import PanelTouch
from .window import Panel

if TYPE_CHECKING:
    from ...wire.operations import Call

# The window waits up to this long for the broker's cards, so that it does not open empty.
FIRST_STATE_SECONDS = 0.2
TOAST_SECONDS = 6.0


class OpenShade:
    def __init__(
        self,
        config: Config,
        broker: BrokerClient,
        drafts: Drafts,
        close: Callable[[], None],
        touched: Callable[[], None],
    ) -> None:
        self.panel: Panel | None = None
        self._stack = PageStack(self, drafts)
        self._home = HomePage(self._stack)
        self._stack.open(self._home)
        self._broker, self._close, self._touched = broker, close, touched
        self._ended = False
        self._focus: KeyboardFocus | None = None
        self._mpris = Mpris(self._track_changed) if config.media else None
        self._timed_toast: Toast | None = None
        self._toast_ends = Timer(lambda: self._stack.show_toast(None))
        self._show_anyway = Timer(self._show)
        self._height_before_typing: float | None = None
        self._wanted_card: tuple[int, bool] | None = None

    def move_to(self, place: Place, config: Config, style: Style, pictures: Pictures) -> None:
        """Show the pages in a new window on this output."""
        self.leave_output()
        if self._ended:
            return
        on_left = config.position.endswith("left")
        self.panel = panel = Panel(
            place,
            style,
            pictures,
            self._stack,
            self._ringing_rows,
            self.perform,
            self._read,
            on_left=on_left,
        )
        panel.surface.listen(Recognizer(PanelTouch(panel, self._touched), Timer))
        keys = PanelKeys(panel, self._touched, self._typed)
        self._focus = KeyboardFocus(panel.surface, keys, self.close)
        has_heard = self._stack.state or self._home.broker_away
        self._show_anyway.start(0 if has_heard else FIRST_STATE_SECONDS)

    def leave_output(self) -> None:
        if self.panel:
            self.panel.surface.destroy()
            self.panel = None

    def end(self) -> None:
        """Close the shade, and carry out any change that was waiting for its Undo toast to end."""
        self._ended = True
        self._finish_composing()
        for page in self._stack.pages:
            page.shade_closing()
        del self._stack.pages[1:]
        self._follow_typing()
        self._stack.show_toast(None)
        self._toast_ends.stop()
        self._show_anyway.stop()
        if self._mpris:
            self._mpris.close()
        if self._focus:
            self._focus.release()
        if panel := self.panel:
            self.panel = None
            panel.withdraw()

    def heard(self, state: State | None) -> None:
        rang_before = {row.key for row in self._ringing_rows()}
        self._stack.heard(state)
        if any(row.key not in rang_before for row in self._ringing_rows()):
            self._stack.menu = None  # a menu would cover the ringing card's buttons
        self._show_wanted_card()
        if self.panel:
            self.panel.refresh(expected=False)
            self._show()

    def show_card(self, event_id: int, *, reply: bool) -> None:
        """Expand a card and scroll to it, or reply to it, as soon as the cards are known."""
        self._wanted_card = event_id, reply
        self._show_wanted_card()

    def perform(self, intent: Intent) -> None:
        stack = self._stack
        if intent.verb != Verb.BACK:
            stack.menu = None
        if intent.verb in (Verb.BACK, Verb.SUBMIT):
            self._finish_composing()
        match intent.verb:
            case Verb.CALL:
                intent.subject(*intent.detail)
            case Verb.CLOSE:
                self.close()
            case Verb.BACK:
                stack.back()
            case Verb.UNDO:
                stack.undo()
            case Verb.SUBMIT:
                stack.page.submit()
            case Verb.TYPE if field := stack.page.field:
                if intent.subject is not None:
                    field.caret = min(intent.subject, len(field.text))
                show_wvkbd(True)
            case Verb.FIELD_MENU:
                stack.menu = Menu("", "", (Button(_("Paste"), Intent(Verb.PASTE), "copy"),))
            case Verb.PASTE if self.panel:
                self.panel.surface.place.connection.clipboard.paste(self._pasted)
            case Verb.MEDIA if self._mpris:
                self._mpris.order(intent.subject)
            case Verb.LINK if address := links.address(intent.detail):
                go = Button(_("Open"), Intent(Verb.OPEN_LINK, address.url), "link")
                stack.menu = Menu(address.host, address.url, (go,))
            case Verb.OPEN_LINK if open_in_browser(intent.subject):
                self.close()
            case Verb.OPEN_LINK:
                stack.show_toast(Toast(_("No browser could be started")))
            case _:
                self._home.perform(intent)
        self.changed()

    # The methods that pages call: see `Host` in pages/stack.py

    def ask_broker(
        self, call: "Call[Any]", done: Callable[[Any], None], failed: Callable[[BrokerError], None]
    ) -> None:
        self._broker.request(call, done, failed)

    def ask_triggers(
        self, command: Command, done: Callable[[Answer], None], failed: Callable[[str], None]
    ) -> None:
        self._triggers.ask(command, done, failed)

    def activation_token(self, then: Callable[[str | None], None]) -> None:
        if self.panel:
            self.panel.surface.activation_token(then)
        else:
            then(None)

    def copy(self, text: str) -> None:
        if self.panel:
            self.panel.surface.place.connection.clipboard.copy(text)

    def changed(self) -> None:
        defer(self._catch_up)

    def close(self) -> None:
        if not self._ended:  # a late reply must not close a shade that was opened afterwards
            self._close()

    @cached_property
    def _triggers(self) -> Triggers:
        return Triggers()

    def _catch_up(self) -> None:
        if (toast := self._stack.toast) is not self._timed_toast:
            self._timed_toast = toast
            self._toast_ends.stop()
            if toast and not self._ended:
                self._toast_ends.start(TOAST_SECONDS)
        self._follow_typing()
        if self.panel:
            self.panel.refresh(expected=True)

    def _follow_typing(self) -> None:
        """Show the on-screen keyboard while a field is open.

        When the field closes, the keyboard is hidden only if the window had shrunk to make room for
        it. Otherwise the keyboard was already up when the field opened, and the app beneath still
        needs it.
        """
        if not self.panel:
            return
        field, surface = self._stack.page.field, self.panel.surface
        keyboard, before = surface.place.connection.seat.keyboard, self._height_before_typing
        if field:
            keyboard.surround(field.text, field.caret)
        if (typing := field is not None) != (before is not None):
            self._height_before_typing = surface.bounds.height if typing else None
            keyboard.want_text(typing)
            if not before or surface.bounds.height < before:
                show_wvkbd(typing)

    def _typed(self) -> None:
        self._stack.page.typed()
        self.changed()

    def _finish_composing(self) -> None:
        if (field := self._stack.page.field) and field.composing:
            field.finish_composing()
            self._typed()

    def _pasted(self, text: str) -> None:
        if (field := self._stack.page.field) and not field.insert(text):
            self._stack.show_toast(Toast(_("That is too long to paste")))
        self._typed()

    def _ringing_rows(self) -> list[Row]:
        """Return the ringing cards. Every page lists them first, so that Stop is in view."""
        return [*self._home.cards.ringing_rows()] if self._stack.state else []

    def _show_wanted_card(self) -> None:
        if not self._wanted_card or not self._stack.state:
            return
        (event_id, reply), self._wanted_card = self._wanted_card, None
        if event := self._home.cards.events.get(event_id):
            self._home.wanted_in_view = self._home.cards.expand(event)
            if reply:
                self.perform(Intent(Verb.REPLY, event_id))

    def _show(self) -> None:
        self._show_anyway.stop()
        if self.panel:
            self.panel.show()
            self._follow_typing()

    def _track_changed(self, track: Track | None) -> None:
        had_one, self._home.track = self._home.track, track
        if self.panel:
            self.panel.refresh(expected=bool(had_one and track))

    def _read(self, event_ids: list[int]) -> None:
        self._broker.request(operations.READ({"ids": event_ids}))
        self._stack.page.were_read(event_ids)
