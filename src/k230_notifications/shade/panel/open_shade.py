"""The shade from its opening to its closing. It outlasts a window whose output changes."""

from collections.abc import Callable

from ...base.language import _
from ...wire import operations
from ...wire.messages import State
from ..clients.broker import BrokerLink
from ..clients.browser import open_in_browser
from ..clients.mpris import Mpris
from ..clients.pictures import Pictures
from ..clients.wvkbd import show_wvkbd
from ..config import Config
from ..display.focus import KeyboardFocus
from ..display.loop import Timer, defer
from ..display.stylesheet import Style
from ..display.surface import Place
from ..input.recognizer import Recognizer
from ..model.contents import Contents, Drafts
from ..model.intents import ON_REMINDERS, Intent, Verb
from ..model.rows import Track
from ..model.undo import TOAST_SECONDS, Toast
from .actions import Actions
from .gestures import PanelGestures
from .keys import PanelKeys
from .reminder_actions import ReminderActions
from .window import Panel

FIRST_STATE_SECONDS = 0.2  # it waits this long for its cards, so as not to open empty


class OpenShade:
    def __init__(
        self,
        config: Config,
        broker: BrokerLink,
        drafts: Drafts,
        close: Callable[[], None],
        touched: Callable[[], None],
    ) -> None:
        self.contents = Contents(drafts)
        self.panel: Panel | None = None
        self._broker, self._close, self._touched = broker, close, touched
        self._ended = False
        self._focus: KeyboardFocus | None = None
        self._actions = Actions(self.contents, broker, self)
        self._reminder_actions = ReminderActions(self.contents, self)
        self._mpris = Mpris(self._track_changed) if config.media else None
        self._toast_ends = Timer(lambda: self.announce(None))
        self._tired_of_waiting = Timer(self._show)
        self._height_before_typing: float | None = None

    def move_to(self, place: Place, config: Config, style: Style, pictures: Pictures) -> None:
        self.leave_output()
        if self._ended:
            return
        on_left = config.position.endswith("left")
        self.panel = panel = Panel(
            place, style, pictures, self.contents, self.perform, self._read, on_left=on_left
        )
        panel.surface.listen(Recognizer(PanelGestures(panel, self._touched), Timer))
        self._focus = KeyboardFocus(panel.surface, PanelKeys(panel, self._touched), self.close)
        has_heard = self.contents.listing.state or self.contents.broker_away
        self._tired_of_waiting.start(0 if has_heard else FIRST_STATE_SECONDS)

    def leave_output(self) -> None:
        if self.panel:
            self.panel.surface.destroy()
            self.panel = None

    def end(self) -> None:
        self._ended = True
        self.contents.stop_typing()
        self._follow_typing()
        self.announce(None)
        self._tired_of_waiting.stop()
        if self._mpris:
            self._mpris.close()
        if self._focus:
            self._focus.release()
        if panel := self.panel:
            self.panel = None
            panel.withdraw()

    def heard(self, state: State | None) -> None:
        self.contents.broker_away = state is None
        self.contents.listing.update(state)
        if self.panel:
            self.panel.refresh(expected=False)
            self._show()

    def perform(self, intent: Intent) -> None:
        contents = self.contents
        if intent.verb != Verb.BACK:
            contents.menu = None
        match intent.verb:
            case Verb.CLOSE:
                self.close()
            case Verb.BACK:
                if not contents.back():
                    self.close()
            case Verb.UNDO:
                contents.toasts.undo()
            case Verb.TYPE:
                show_wvkbd(True)
            case Verb.MEDIA if self._mpris:
                self._mpris.order(intent.subject)
            case Verb.OPEN_LINK if open_in_browser(intent.subject):
                self.close()
            case Verb.OPEN_LINK:
                self.announce(Toast(_("No browser could be started")))
            case verb if verb in ON_REMINDERS:
                self._reminder_actions.perform(intent)
            case _:
                self._actions.perform(intent)
        self.changed()

    def changed(self) -> None:
        """By the person's own doing."""
        defer(self._catch_up)

    def announce(self, toast: Toast | None) -> None:
        self._toast_ends.stop()
        self.contents.toasts.show(toast)
        if toast:
            self._toast_ends.start(TOAST_SECONDS)
        self.changed()

    def close(self) -> None:
        if not self._ended:  # a late answer must not close the shade that opened since
            self._close()

    def activation_token(self, then: Callable[[str | None], None]) -> None:
        if self.panel:
            self.panel.surface.activation_token(then)
        else:
            then(None)

    def _catch_up(self) -> None:
        self._follow_typing()
        if self.panel:
            self.panel.refresh(expected=True)

    def _follow_typing(self) -> None:
        """Call the on-screen keyboard for a field, and send it away only if we brought it."""
        typing, before = self.contents.field is not None, self._height_before_typing
        if not self.panel or typing == (before is not None):
            return
        surface = self.panel.surface
        self._height_before_typing = surface.bounds.height if typing else None
        surface.place.connection.seat.keyboard.want_text(typing)
        if before is None or surface.bounds.height < before:
            show_wvkbd(typing)

    def _show(self) -> None:
        self._tired_of_waiting.stop()
        if self.panel:
            self.panel.show()

    def _track_changed(self, track: Track | None) -> None:
        had_one, self.contents.listing.track = self.contents.listing.track, track
        if self.panel:
            self.panel.refresh(expected=bool(had_one and track))

    def _read(self, event_ids: list[int]) -> None:
        self._broker.request(operations.READ({"ids": event_ids}))
