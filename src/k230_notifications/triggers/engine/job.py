"""Scheduling one notification type (a kind of alert), and applying the result of each run."""

import math
from collections import deque
from typing import Any

from ..api import Context, Device, Ids, Poll, Scheduled
from ..clock import Moment
from .cards import failure_card
from .run import FIRED, NETWORK, RunInput, RunResult
from .state import ConfiguredType, State

RETRY_SECONDS = 300.0  # the wait after a failed sign-in, a doubtful clock or a failed scheduled run
SCHEDULE_GAP_SECONDS = 1.0  # between firings, so that an always overdue schedule cannot spin
LONGEST_DEBOUNCES = 10  # if udev's events never pause, check anyway after this many debounces
QUEUED_EVENTS = 64


class Job:
    """Schedules one kind of alert: `wait` says when to `begin` a run, and `finish` ends the run."""

    def __init__(self, configured: ConfiguredType) -> None:
        self.configured = configured
        self.id = configured.id
        self.trigger = configured.type.trigger
        self.running = False
        self.hung = False  # a timed-out run's thread is still alive, so no new run may start
        self.result: str | None = None
        self.waits_for: str | None = None
        self.scheduled: float | None = None  # a Scheduled trigger's next Unix time
        self.checked: Moment | None = None  # when a Poll or Device trigger last ran
        self._not_before = 0.0  # no run starts before this time on the boot clock
        self._events: deque[Any] = deque(maxlen=QUEUED_EVENTS)
        # The boot-clock times at which this burst of udev events will count as over, and began.
        self._settled_at = self._first_event = math.inf
        self._has_plan = False  # whether `scheduled` is up to date
        # The alert's saved values as its last run saw them. If the stored ones differ, a command
        # such as `remind` has changed them.
        self._memory: bytes | None = None

    @property
    def needs_manager(self) -> bool:
        """Whether the service must not exec its idle standby, which would lose this job's state."""
        declared = self.configured.type
        holds_objects = self.configured.is_plugin and (
            # Such a plugin holds udev events or a session, which cannot survive an exec.
            isinstance(self.trigger, Device) or declared.account
        )
        return bool(holds_objects or self.running or self.hung or self.waits_for or self._events)

    def resume(self, result: str | None, checked: Moment | None) -> None:
        """Restore the job after the service's idle standby, which keeps none of udev's events.

        A Device trigger is therefore due at once, in case its device changed.
        """
        self.result, self.checked, self._settled_at = result, checked, 0

    def hear(self, device: Any, now: Moment) -> None:
        """Take an event from udev. The check waits until such events pause."""
        if isinstance(self.trigger, Device) and device.subsystem == self.trigger.subsystem:
            debounce = self.trigger.debounce.total_seconds()
            self._events.append(device)
            self._first_event = min(self._first_event, now.boot)
            latest = self._first_event + LONGEST_DEBOUNCES * debounce
            self._settled_at = min(now.boot + debounce, latest)

    def replan(self) -> None:
        """Mark the next run time as stale, because the clock, zone or network has changed."""
        self._has_plan = False
        if self.waits_for:
            self._not_before = 0

    def wait(self, state: State, now: Moment, *, online: bool) -> float:
        """Return the seconds until the job should run, or infinity if it awaits an event."""
        if self.running or self.hung or not state.is_enabled(self.configured):
            return math.inf
        wait = 0 if state.of(self.id).presses else self._until_triggered(state, now)
        if wait <= 0 and self.configured.type.needs_network and not online:
            self.waits_for = NETWORK
            return math.inf
        if self.waits_for == NETWORK:
            self.waits_for = None
        return max(0, wait, self._not_before - now.boot)

    def wakes_at(self, now: Moment) -> float | None:
        """Return when to wake a suspended device for this job, on the boot clock, or None."""
        wakes = isinstance(self.trigger, Scheduled) and self.trigger.wake
        if wakes and self.scheduled and self.scheduled > now.wall:
            return self.scheduled - now.booted
        return None

    def begin(self, state: State, now: Moment) -> RunInput:
        own = state.of(self.id)
        self.running = self._has_plan = True
        self._memory = own.memory
        context = Context(now, self.configured.settings, own.recall(), own.ongoing)
        context.is_first = self.checked is None
        if own.presses:
            return RunInput(context, press=own.presses[0])
        context.devices = list(self._events)
        self._events.clear()
        self._settled_at = self._first_event = math.inf
        return RunInput(
            context, now.wall_time_of(own.checked) if own.checked else now.wall, own.fired_for
        )

    def finish(self, state: State, given: RunInput, outcome: RunResult) -> None:
        """Apply the result of a run to the state."""
        now, own = given.context.moment, state.of(self.id)
        self.running, self.waits_for = False, outcome.waits_for
        if outcome.waits_for:
            self._events.extendleft(reversed(given.context.devices))
            self._retry_later(now)
        elif own.memory != self._memory or not state.is_enabled(self.configured):
            # A command changed the alert's saved values, or disabled it, during the run. Discard
            # the stale result.
            self._has_plan = False
        else:
            self._keep(state, outcome, now)
            if given.press:
                own.presses = own.presses[1:]
                self._has_plan = False
            elif isinstance(self.trigger, Scheduled):
                self._note_schedule(outcome, now)
                if not self.trigger.keeps_track:
                    self._note_progress(state, outcome, now)
            else:
                self.checked = now
                if isinstance(self.trigger, Poll) and self.trigger.stored:
                    own.checked, own.result = now, outcome.result

    def switch_off(self, state: State, now: Moment) -> None:
        """Drop a disabled alert's schedule, so that it does not fire late when enabled again."""
        self.scheduled = self.waits_for = self.checked = None
        self._has_plan = False
        self._events.clear()
        if isinstance(self.trigger, Scheduled):
            state.of(self.id).checked = None
        state.abandon(self.id, now)

    def _until_triggered(self, state: State, now: Moment) -> float:
        own = state.of(self.id)
        match self.trigger:
            case Poll(throttle):
                return _remaining(throttle.total_seconds(), self.checked or own.checked, now)
            case Device(recheck=recheck):
                period = recheck.total_seconds() if recheck else math.inf
                return min(self._settled_at - now.boot, _remaining(period, self.checked, now))
            case Scheduled():
                if not self._has_plan or own.memory != self._memory:
                    return 0
                return math.inf if self.scheduled is None else self.scheduled - now.wall

    def _keep(self, state: State, outcome: RunResult, now: Moment) -> None:
        declared, own = self.configured.type, state.of(self.id)
        if outcome.result:
            # Show a card when the alert becomes unable to run, and withdraw it on recovery.
            if bool(outcome.why_cannot_run) != own.cannot_run:
                own.cannot_run = bool(outcome.why_cannot_run)
                state.post(failure_card(self.id, now, outcome.why_cannot_run))
            self.result = outcome.result
        self._memory = own.memory = outcome.memory or own.memory
        for subject in outcome.resolved:
            state.withdraw(self.id, subject, now)
        for card in outcome.cards.values():
            state.post(card)
            own.result = FIRED
            if declared.channel.ongoing:
                own.ongoing[card.subject] = now.boot_id
        if declared.ids is Ids.STACK:
            state.trim_stack(self.id)

    def _note_schedule(self, outcome: RunResult, now: Moment) -> None:
        self.scheduled = None
        if outcome.memory is None:
            self._retry_later(now)
        elif outcome.result == FIRED:
            self._has_plan, self._not_before = False, now.boot + SCHEDULE_GAP_SECONDS
        else:
            self.scheduled = outcome.scheduled

    def _note_progress(self, state: State, outcome: RunResult, now: Moment) -> None:
        own = state.of(self.id)
        if outcome.result == FIRED:
            own.checked, own.fired_for = now, outcome.scheduled
        elif self.scheduled and not own.checked:
            own.checked = now  # so that a time missed while the service is stopped fires late

    def _retry_later(self, now: Moment) -> None:
        seconds = RETRY_SECONDS
        if isinstance(self.trigger, Poll):
            seconds = min(seconds, self.trigger.throttle.total_seconds())
        elif self._events:
            self._settled_at = now.boot
        self._has_plan, self._not_before = False, now.boot + seconds


def _remaining(period: float, last: Moment | None, now: Moment) -> float:
    """Seconds until the next check. Zero if `last` is in the future, as after a wrong clock."""
    return 0 if last is None or now.since(last) < 0 else period - now.since(last)
