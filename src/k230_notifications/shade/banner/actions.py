"""Puts the broker's previews on the focused output, and tells the broker what became of them."""

import time

from ...wire import operations
from ...wire.errors import BrokerError
from ...wire.messages import Preview, State
from ..clients.broker import BrokerLink, response_call
from ..clients.pictures import Pictures
from ..config import Config
from ..display.loop import Timer
from ..display.places import Places
from ..display.stylesheet import Style
from ..display.surface import Place, Surface
from ..model.banners import MEANWHILE_ID, BannerQueue, BannerReading
from ..model.intents import Intent, Verb
from ..presence import Presence
from .edge import Edge, Mark, Pullable
from .window import BannerWindow


class Banners:
    def __init__(
        self, places: Places, broker: BrokerLink, presence: Presence, shade: Pullable
    ) -> None:
        self._places, self._broker, self._presence, self._shade = places, broker, presence, shade
        self._queue = BannerQueue()
        self._state: State | None = None
        self._broker_away = self._shade_open = self._marks_unread = False
        self._windows: dict[Place, BannerWindow] = {}
        self._edges: list[Edge] = []
        self._mark: Mark | None = None
        self._current: BannerWindow | None = None  # banners stay where the first of a run came
        self._looking = False
        self._held: set[int] = set()
        self._awaited: set[int] = set()
        self._reading = BannerReading()
        self._surface: Surface | None = None
        self._nearly_over = Timer(self._ask_for_frame)

    def move_in(self, config: Config, style: Style, pictures: Pictures) -> None:
        for window in self._windows.values():
            window.destroy()
        for edge in self._edges:
            edge.destroy()
        places, shade = self._places.all, self._shade
        self._marks_unread, self._current, self._looking = config.unread_mark, None, False
        self._edges = [Edge(place, style, shade, pullable=config.edge) for place in places]
        self._windows = {
            place: BannerWindow(place, style, pictures, config.position, self, shade)
            for place in places
        }
        self.update()

    def heard(self, state: State | None) -> None:
        self._state, self._broker_away = state, state is None
        if state:
            self._queue.update(state["banners"], state["meanwhile"])
        self.update()

    def set_shade_open(self, is_open: bool) -> None:
        self._shade_open = is_open
        self.update()

    def update(self) -> None:
        if self._shade_open:  # it shows them, so they need not come back when it closes
            self._queue.hide_passing()
        state = None if self._shade_open else self._state
        previews = self._queue.shown if state else []
        if previews and not self._current:
            if not self._looking:
                self._looking = True
                self._places.find_focused(self._appear_on)
            return
        if self._current:
            self._current.show(previews, state["more"] if state and previews else 0)
        if not previews:
            self._current, self._mark = None, self._due_mark()
        for edge in self._edges:
            edge.show(self._mark)

    def repaint(self) -> None:
        if self._current:
            self._current.repaint()

    def silence(self) -> None:
        if self._queue.ringing:
            self._broker.request(operations.SILENCE({}))

    def placed(self, previews: list[Preview], surface: Surface) -> None:
        self._surface = surface
        self._reading.place(previews, time.monotonic())
        if previews:
            self._presence.expect_frame(surface)
            self._ask_for_frame()
        else:
            self._nearly_over.stop()
            self.hold([])

    def perform(self, intent: Intent, preview: Preview, surface: Surface) -> None:
        if intent.verb == Verb.HIDE:
            if not preview["private"]:
                self._broker.request(operations.READ({"ids": [preview["id"]]}))
            self.swiped_away(preview, alone=True)
        elif intent.verb == Verb.TAP and not preview["action_available"]:
            self._shade.open(surface.place)
        elif preview["id"] not in self._awaited:
            self._respond(intent, preview, surface)

    def swiped_away(self, preview: Preview, *, alone: bool) -> None:
        """On a phone, those that wait behind it go too, unless one of them rings."""
        self._queue.hide(preview)
        if preview["id"] == MEANWHILE_ID and (alone or self._queue.ringing):
            pass  # the broker could end it only with all the others
        elif alone or self._queue.ringing or preview["ongoing"]:
            self._broker.request(operations.HIDE({"id": preview["id"]}))
        else:
            self._queue.hide_passing()
            self._broker.request(operations.HIDE({}))
        self.update()

    def hold(self, previews: list[Preview]) -> None:
        """These, and no others, stay up for now."""
        before, self._held = self._held, {each["id"] for each in previews if each["seconds"]}
        for event_id in before ^ self._held:
            self._broker.request(operations.HOLD({"id": event_id, "held": event_id not in before}))

    def _appear_on(self, place: Place) -> None:
        self._looking, self._current = False, self._windows.get(place)
        self.update()

    def _due_mark(self) -> Mark | None:
        if self._shade_open:
            return None
        if not self._state:
            return "away" if self._broker_away else None
        if self._queue.ongoing:
            return "ongoing"
        has_unread = self._state["unread"] or self._state["missed"]
        return "unread" if has_unread and self._marks_unread else None

    def _respond(self, intent: Intent, preview: Preview, surface: Surface) -> None:
        def done(_: object) -> None:
            self._awaited.discard(preview["id"])
            if not preview["ongoing"] or intent.verb == Verb.TAP:
                self.swiped_away(preview, alone=True)

        def failed(_: BrokerError) -> None:
            self._awaited.discard(preview["id"])
            self._shade.open()  # the card there says what went wrong, and offers a retry

        def send(token: str | None) -> None:
            surface.take_keyboard(False)
            self._broker.request(response_call(intent, token), done, failed)

        self._awaited.add(preview["id"])
        # A compositor honours only a token from the surface that has the keyboard.
        surface.take_keyboard(True)
        surface.activation_token(send)

    def _ask_for_frame(self) -> None:
        if self._surface:
            self._surface.when_shown(self._frame_shown)

    def _frame_shown(self) -> None:
        now = time.monotonic()
        if event_ids := self._reading.frame_shown(now):
            self._broker.request(operations.READ({"ids": event_ids}))
        if (due := self._reading.next_check) is not None:
            self._nearly_over.start(due - now + 0.001)
