"""Tells the broker what Sway's events do not: that the session is idle, or hidden by a lock."""

from typing import Any

from .clients.broker import BrokerLink
from .display.loop import Timer
from .display.places import Places, clear_pixel
from .display.surface import Surface

UNSEEN_SECONDS = 2.0  # a banner that takes longer to reach the screen is behind something


class Presence:
    """The owner is back once a frame of ours is shown, since input alone does not undo a lock."""

    def __init__(self, places: Places, broker: BrokerLink) -> None:
        self._places, self._broker = places, broker
        self._idleness: Any = None
        self._idle = False
        self._probe: Surface | None = None
        self._unseen = Timer(self._gone_unseen)

    def watch_idleness(self, seconds: float) -> None:
        if self._idleness:
            self._idleness.destroy()
        self._idleness = self._places.connection.watch_idleness(seconds)
        if self._idleness:
            self._idleness.dispatcher["idled"] = self._idled
            self._idleness.dispatcher["resumed"] = self._resumed
        self._places.connection.flush()
        self._resumed()

    def expect_frame(self, surface: Surface) -> None:
        self._unseen.start_unless_running(UNSEEN_SECONDS)
        surface.when_shown(self._unseen.stop)
        surface.on_destroy(self._unseen.stop)

    def await_return(self) -> None:
        self._end_probe()
        if self._broker.away_reason and not self._idle and self._places.all:
            self._probe = clear_pixel(self._places.all[0])
            self._probe.when_shown(self._returned)

    def _idled(self, *_: object) -> None:
        self._idle = True
        self._end_probe()
        self._broker.report_away("idle")

    def _resumed(self, *_: object) -> None:
        self._idle = False
        self.await_return()

    def _gone_unseen(self) -> None:
        if not self._broker.away_reason:
            self._broker.report_away("unseen")
            self.await_return()

    def _returned(self) -> None:
        self._end_probe()
        self._broker.report_away(None)

    def _end_probe(self) -> None:
        if self._probe:
            self._probe.destroy()
            self._probe = None
