"""Shows banners on the focused output, and reports reads, taps and swipes to the broker."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Literal

from ...wire import operations
from ...wire.errors import BrokerError
from ..clients.broker import BrokerClient, response_call
from ..clients.pictures import Pictures
from ..config import Config
from ..display.loop import Timer
from ..display.places import Places
from ..display.stylesheet import Style
from ..display.surface import Place, Surface
from ..model.banners import MEANWHILE_ID, Banner, BannerQueue, BannerReading, wording
from ..model.intents import Intent, Verb
from ..presence import PresenceWatch
from .edge import Edge, Mark, ShadeOpener
from .window import BannerWindow

if TYPE_CHECKING:
    from ...wire.messages import Preview, Revealed, State

Cover = Literal["shade", "glance"]


class Banners:
    """Keeps each output's banners and top-edge strip in step with the broker's state."""

    def __init__(
        self, places: Places, broker: BrokerClient, presence: PresenceWatch, shade: ShadeOpener
    ) -> None:
        self._places, self._broker, self._presence, self._shade = places, broker, presence, shade
        self._queue = BannerQueue()
        self._state: State | None = None
        self._cover: Cover | None = None
        self._broker_away = self._enabled = self._marks_unread = False
        self._windows: dict[Place, BannerWindow] = {}
        self._edges: list[Edge] = []
        self._mark: Mark | None = None
        # The output that shows banners. It stays the same until no banner is left or it turns off.
        self._place: Place | None = None
        self._looking = False  # whether a search for the focused output is under way
        self._held: set[int] = set()
        self._responding: set[int] = set()  # ids of events whose tap the broker has yet to answer
        self._reading = BannerReading()
        self._surface: Surface | None = None
        self._nearly_over = Timer(self._ask_for_frame)

    def move_in(self, config: Config, style: Style, pictures: Pictures) -> None:
        """Recreate the surfaces, after the settings or the outputs have changed."""
        for window in self._windows.values():
            window.destroy()
        for edge in self._edges:
            edge.destroy()
        shade = self._shade
        self._enabled, self._marks_unread = config.banners, config.unread_mark
        self._place, self._looking = None, False
        self._edges = [
            Edge(each, style, shade, pullable=config.edge) for each in self._places.chosen
        ]
        self._windows = {
            place: BannerWindow(place, style, pictures, config.position, self, shade)
            for place in self._places.all
            if config.banners
        }
        self.update()

    def heard(self, state: State | None) -> None:
        self._state, self._broker_away = state, state is None
        if state:
            self._queue.update(state["banners"], state["meanwhile"])
        self.update()

    def set_cover(self, cover: Cover | None) -> None:
        """Record whether the shade or the glance (the clock screen) is up. Each hides banners."""
        self._cover = cover
        self.update()

    def conceal(self) -> None:
        """Hide the private text that a tap revealed, since the owner has left."""
        if self._queue.collapse_all():
            # Park the surface. An output that is off takes no new frame, so a redraw could leave
            # the text there for when the output comes back on.
            self._leave_place()
            self.update()

    def update(self) -> None:
        """Bring the banners and the top edge's status marks up to date."""
        if self._cover == "shade":  # the shade lists these events, so their banners need not return
            self._queue.hide_passing()
        state = self._state if self._enabled and not self._cover else None
        banners = self._queue.shown if state else []
        lit = self._places.lit
        if self._place and (not banners or (lit and self._place not in lit)):
            self._leave_place()
        if state and banners and self._place:
            self._windows[self._place].show(banners, state["more"])
        elif banners and not self._looking:
            self._looking = True
            self._places.find_focused(self._appear_on)
        if not banners:
            self._mark = self._due_mark()
        for edge in self._edges:
            if self._cover == "glance":
                edge.hide()
            else:
                edge.show(self._mark)

    def repaint(self) -> None:
        for window in self._windows.values():
            window.repaint()

    def silence(self) -> None:
        if self._queue.ringing:
            self._broker.request(operations.SILENCE({}))

    def placed(self, previews: list[Preview], surface: Surface) -> None:
        """Record which banners are laid out, and watch frames to learn whether they are read."""
        self._surface = surface
        self._reading.place(previews, time.monotonic())
        if previews:
            self._presence.expect_frame(surface)
            self._ask_for_frame()
        else:
            self._nearly_over.stop()
            self.hold([])

    def perform(self, intent: Intent, banner: Banner, surface: Surface) -> None:
        preview, place = banner.preview, surface.place
        match intent.verb:
            case Verb.HIDE:
                if not preview["private"]:
                    self._mark_read([preview["id"]])
                self.swiped_away(preview, alone=True)
            case Verb.TAP if preview["id"] == MEANWHILE_ID:
                self._shade.open(place)
            case Verb.TAP if preview["private"]:
                self._expand(preview, surface)
            case Verb.TAP if not preview["action_available"]:
                self._shade.open(place)
            case Verb.EXPAND if not banner.expanded:
                self._expand(preview, surface)
            case Verb.EXPAND | Verb.REPLY:
                self._shade.open_card(place, preview["id"], reply=intent.verb == Verb.REPLY)
            case _ if banner.expanded:
                self._respond_unless_reworded(intent, preview, surface)
            case _:
                self._respond(intent, preview, surface)

    def swiped_away(self, preview: Preview, *, alone: bool) -> None:
        """Hide a banner and, unless `alone`, the other banners that would expire anyway.

        The other banners stay if this one is ongoing, or if any banner needs the owner to act.
        """
        self._queue.hide(preview)
        if not (alone or preview["ongoing"] or self._queue.awaits_answer):
            self._queue.hide_passing()
            self._broker.request(operations.HIDE({}))
        # The broker has no event to hide for the "While you were away" banner.
        elif preview["id"] != MEANWHILE_ID:
            self._broker.request(operations.HIDE({"id": preview["id"]}))
        self.update()

    def hold(self, previews: list[Preview]) -> None:
        """Stop these banners from expiring while the pointer is on them, and release all others."""
        before, self._held = self._held, {each["id"] for each in previews if each["seconds"]}
        for event_id in before ^ self._held:
            self._broker.request(operations.HOLD({"id": event_id, "held": event_id not in before}))

    def _appear_on(self, place: Place) -> None:
        self._looking, self._place = False, place if place in self._windows else None
        self.update()

    def _leave_place(self) -> None:
        if self._place:
            self._windows[self._place].show([], 0)
            self._place = None

    def _due_mark(self) -> Mark | None:
        if self._cover:
            return None
        if not self._state:
            return "away" if self._broker_away and self._enabled else None
        if self._queue.ongoing and self._enabled:
            return "ongoing"
        has_unread = self._state["unread"] or self._state["missed"]
        return "unread" if has_unread and self._marks_unread else None

    def _expand(self, preview: Preview, surface: Surface) -> None:
        """Ask the broker for a banner's full text, and expand the banner to show it."""

        def revealed(reply: Revealed) -> None:
            self._queue.expand(reply["preview"])
            self.update()
            # The banner may have gone meanwhile. The surface's next frame then shows another.
            if surface.visible and self._queue.shows_expanded(preview):
                surface.when_seen(lambda: self._mark_read([preview["id"]]))

        call = operations.REVEAL({"id": preview["id"]})
        self._broker.request(call, revealed, lambda _: self._shade.open(surface.place))

    def _respond_unless_reworded(self, intent: Intent, shown: Preview, surface: Surface) -> None:
        """Send the broker a tap on an expanded banner. If the text has changed, show it instead.

        The state that the broker pushes omits private text, so we must fetch the text again to
        notice a change.
        """

        def revealed(reply: Revealed) -> None:
            if wording(reply["preview"]) == wording(shown):
                self._respond(intent, shown, surface)
            else:
                self._queue.expand(reply["preview"])
                self.update()

        call = operations.REVEAL({"id": shown["id"]})
        self._broker.request(call, revealed, lambda _: self._shade.open(surface.place))

    def _respond(self, intent: Intent, preview: Preview, surface: Surface) -> None:
        """Pass a tap, or the press of a button, on to the broker."""
        if preview["id"] in self._responding:
            return

        def done(_: object) -> None:
            self._responding.discard(preview["id"])
            if not preview["ongoing"] or intent.verb == Verb.TAP:
                self.swiped_away(preview, alone=True)

        def failed(_: BrokerError) -> None:
            self._responding.discard(preview["id"])
            self._shade.open()  # the event's card in the shade shows the error, and offers a retry

        def send(token: str | None) -> None:
            surface.take_keyboard(False)
            self._broker.request(response_call(intent, token), done, failed)

        self._responding.add(preview["id"])
        # The compositor honours an activation token only from the surface that has the keyboard.
        surface.take_keyboard(True)
        surface.activation_token(send)

    def _ask_for_frame(self) -> None:
        if self._surface:
            self._surface.when_seen(self._frame_shown)

    def _frame_shown(self) -> None:
        now = time.monotonic()
        if event_ids := self._reading.frame_shown(now):
            self._broker.report_read(event_ids)
        if (due := self._reading.next_check) is not None:
            self._nearly_over.start(due - now + 0.001)

    def _mark_read(self, event_ids: list[int]) -> None:
        self._broker.request(operations.READ({"ids": event_ids}))
