"""Tells the broker what Sway's own events do not: idleness, a lock screen, and input.

The broker knows from Sway which outputs are on. Other signs of whether the owner (the device's
user) is present reach only a Wayland client, so the shade reports them, as one `away` reason at a
time:

    idle     The compositor has had no input for `idle_after`.
    unseen   A banner has not reached the screen in 2 s, so something covers it.
    glance   The glance, a black clock screen that covers the apps, is up. The device may be in
             a pocket.

Sway does not announce a lock. But it sends no frame callbacks to a surface that is behind a lock or
on an output that is off, so a frame callback is our evidence that the owner could see a surface.
Input alone is no evidence, since it may be a password. After `idle` or `unseen`, we therefore map a
probe, a surface of one transparent pixel. The owner is back when the probe gets a frame callback.

The same evidence marks text as read: see `Surface.when_seen`. Before Sway 1.8, frame callbacks
continue under a lock and prove nothing, so there only the owner's gestures mark text as read.

While an alarm or a call rings, or a notification has woken the screen, the broker also asks us to
report input. The broker wakes the screen by simulating activity, and asks only after that is over,
so that the waking cannot silence the alarm. Then:

    Input, and the probe is shown        The owner is here, at an unlocked screen.
    Input, and the probe is not shown    The input went to a lock screen. The ring pauses.
    Input on the glance, or in the dark  It may be a pocket's touch, and is not reported.

A wrong guess is harmless: it leaves a card unread, or makes an alarm ring again later.
"""

from collections.abc import Callable
from typing import Any

from ..wire import switches
from .clients.broker import BrokerLink
from .display.loop import Timer
from .display.places import Places
from .display.surface import Surface

UNSEEN_SECONDS = 2.0  # a banner that takes longer to reach the screen counts as covered
LOCKED_SECONDS = 1.0  # a probe that takes longer to reach the screen counts as under a lock
AT_ONCE = 0.001  # an idle timeout so short that every touch or key causes a `resumed` event


class Presence:
    """Reports to the broker whether the owner is away, and why.

    Calls `left` when the owner goes idle, or a banner does not reach the screen.
    """

    def __init__(self, places: Places, broker: BrokerLink, left: Callable[[], None]) -> None:
        self._places, self._broker, self._left = places, broker, left
        self._idleness: Any = None
        self._is_idle = self._has_glance = False
        self._absence: str | None = None  # "idle" or "unseen", until the probe is shown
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

    def set_glance(self, is_up: bool) -> None:
        self._has_glance = is_up
        self._report()

    def expect_frame(self, surface: Surface) -> None:
        """Report the owner away unless this surface reaches the screen soon."""
        self._unseen.start_unless_running(UNSEEN_SECONDS)
        surface.when_shown(self._unseen.stop)
        surface.on_destroy(self._unseen.stop)

    def await_return(self) -> None:
        """Map a new probe, if the owner is away and may be back. Call this when outputs change."""
        self._end_probe()
        if self._absence and not self._is_idle:
            self._probe = self._places.probe(self._returned)

    def _idled(self, *_: object) -> None:
        self._is_idle = True
        self._leave("idle")

    def _resumed(self, *_: object) -> None:
        self._is_idle = False
        self.await_return()

    def _gone_unseen(self) -> None:
        if not self._absence:
            self._leave("unseen")

    def _leave(self, reason: str) -> None:
        self._absence = reason
        self._report()
        self.await_return()
        self._left()

    def _returned(self) -> None:
        self._end_probe()
        self._absence = None
        self._report()

    def _report(self) -> None:
        reason = "glance" if self._has_glance else self._absence
        if reason != self._broker.away_reason:
            self._broker.report_away(reason)

    def _end_probe(self) -> None:
        if self._probe:
            self._probe.destroy()
            self._probe = None


class InputWatch:
    """Reports input while the broker asks for it, and whether the screen was locked at the time."""

    def __init__(self, places: Places, broker: BrokerLink) -> None:
        self._places, self._broker = places, broker
        self._notification: Any = None
        self._probe: Surface | None = None
        self._verdict = Timer(self._decide)
        # Runs for a while after each touch on the glance, and no input is reported meanwhile. The
        # touch may reach us before or after its `resumed` event.
        self._glance_touched = Timer(lambda: None)
        self._was_shown = False

    def set_wanted(self, wanted: bool) -> None:
        connection = self._places.connection
        if wanted and not self._notification:
            self._notification = connection.watch_idleness(AT_ONCE)
            if self._notification:
                self._notification.dispatcher["resumed"] = self._input_came
        elif not wanted and self._notification:
            self._notification.destroy()
            self._notification = None
        connection.flush()

    def glance_touched(self) -> None:
        """Do not report this input: it reached the glance, so a pocket may have made it."""
        self._glance_touched.start(2 * LOCKED_SECONDS)

    def _input_came(self, *_: object) -> None:
        if self._places.lit and not self._verdict.running and not self._glance_touched.running:
            self._was_shown = False
            self._probe = self._places.probe(self._probe_shown)
            self._verdict.start(LOCKED_SECONDS)

    def _probe_shown(self) -> None:
        self._was_shown = self._places.connection.has_session_lock

    def _decide(self) -> None:
        if self._probe:
            self._probe.destroy()
            self._probe = None
        # A resting or second finger does not call `glance_touched`. But if the glance is up and the
        # probe was shown, that input went to the glance too.
        reached_glance = self._was_shown and self._broker.away_reason == "glance"
        if not reached_glance and not self._glance_touched.running:
            self._broker.request(switches.ACTIVITY({"locked": not self._was_shown}))
