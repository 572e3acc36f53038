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

A frame callback is also what lets the shade mark text as read: see `Surface.when_seen`. Before Sway
1.8, frame callbacks continue under a lock and prove nothing, so on those versions only the owner's
gestures mark text as read.

While an alarm or a call rings, or a notification has woken the screen, the broker also asks us to
report input. The broker wakes the screen by simulating input, and asks for reports only afterwards,
so that its own input cannot silence the alarm. On input we map a probe, with these outcomes:

    Input, and the probe is shown        The owner is here, at an unlocked screen.
    Input, and the probe is not shown    The input went to a lock screen. The ring pauses.
    Input on the glance, or in the dark  It may be a pocket's touch, and is not reported.

A wrong guess costs little: it leaves a card unread, or makes an alarm ring again later.
"""

from collections.abc import Callable
from typing import Any

from ..wire import switches
from .clients.broker import BrokerClient
from .display.loop import Timer
from .display.places import Places
from .display.surface import Surface

UNSEEN_SECONDS = 2.0  # a banner that takes longer to reach the screen counts as covered
LOCKED_SECONDS = 1.0  # a probe that takes longer to reach the screen counts as under a lock
AT_ONCE = 0.001  # an idle timeout so short that every touch or key causes a `resumed` event


class PresenceWatch:
    """Reports to the broker whether the owner is away, and why.

    Calls `left` when the owner goes idle, or a banner does not reach the screen.
    """

    def __init__(self, places: Places, broker: BrokerClient, left: Callable[[], None]) -> None:
        self._places, self._broker, self._left = places, broker, left
        self._idleness: Any = None
        self._is_idle = self._has_glance = False
        # Why the owner is away: "idle" or "unseen". Cleared when `_probe` reaches the screen.
        self._absence: str | None = None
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
        surface.when_gone(self._unseen.stop)

    def await_return(self) -> None:
        """If the owner is away but not idle, test whether the screen can be seen again.

        The test maps a one-pixel surface and waits for its frame. Call this when outputs change.
        """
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

    def __init__(self, places: Places, broker: BrokerClient) -> None:
        self._places, self._broker = places, broker
        self._notification: Any = None
        self._probe: Surface | None = None
        self._verdict = Timer(self._decide)
        # No input is reported while this timer runs, after each touch on the glance (the clock
        # screen). A timer is needed because the touch and its `resumed` event come in either order.
        self._glance_touched = Timer(lambda: None)
        self._was_shown = False

    def set_wanted(self, wanted: bool) -> None:
        if wanted == bool(self._notification):
            return
        if self._notification:
            self._notification.destroy()
            self._notification = None
        elif notification := self._places.connection.watch_idleness(AT_ONCE):
            notification.dispatcher["resumed"] = self._input_came
            self._notification = notification
        self._places.connection.flush()

    def glance_touched(self) -> None:
        """Leave the current input unreported: a touch on the glance may come from a pocket."""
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
        # A resting or second finger on the glance does not call `glance_touched`. But if the glance
        # is up and no lock screen hid the probe, the input must have gone to the glance.
        reached_glance = self._was_shown and self._broker.away_reason == "glance"
        if not reached_glance and not self._glance_touched.running:
            self._broker.request(switches.ACTIVITY({"locked": not self._was_shown}))
