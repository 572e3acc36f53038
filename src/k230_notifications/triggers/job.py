"""When one type is due, and what its outcome changes. Times and the state go in; no I/O."""

import math
from collections import deque
from typing import Any

from .attempt import FIRED, Occasion, Outcome, Press
from .cards import sender_of, tag_of
from .clock import Moment
from .contract import Context, Device, Kind, Poll, Scheduled
from .state import Parcel, State

NETWORK = "the network"
RETRY_SECONDS = 300.0  # for an account, or a schedule that could not be worked out
SCHEDULE_GAP_SECONDS = 1.0  # so that a schedule that is always overdue cannot spin
LONGEST_DEBOUNCES = 10  # events that never settle still get a check
QUEUED_EVENTS = 64


class Job:
    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.trigger = kind.type.trigger
        self.running = False
        self.result: str | None = None
        self.waits_for: str | None = None
        self.scheduled: float | None = None  # in Unix time
        self._checked: Moment | None = None
        self._not_before = 0.0  # this and the other times are on the boot clock
        self._events: deque[Any] = deque(maxlen=QUEUED_EVENTS)
        self._settles = self._first_event = math.inf
        self._presses: deque[Press] = deque()
        self._has_plan = False
        self._memory: bytes | None = None  # as its last attempt found or left it

    def hear(self, device: Any, now: Moment) -> None:
        if isinstance(self.trigger, Device) and device.subsystem == self.trigger.subsystem:
            debounce = self.trigger.debounce.total_seconds()
            self._events.append(device)
            self._first_event = min(self._first_event, now.boot)
            latest = self._first_event + LONGEST_DEBOUNCES * debounce
            self._settles = min(now.boot + debounce, latest)

    def press(self, press: Press) -> None:
        self._presses.append(press)

    def replan(self) -> None:
        """The clock, the zone or the network has changed."""
        self._has_plan = False
        if self.waits_for:
            self._not_before = 0

    def wait(self, state: State, now: Moment, *, online: bool) -> float:
        """Seconds until it should run. Infinite if only an event can make it due."""
        if self.running or not state.is_enabled(self.kind):
            return math.inf
        if self.kind.type.needs_network and not online:
            self.waits_for = NETWORK
            return math.inf
        if self.waits_for == NETWORK:
            self.waits_for = None
        wait = 0 if self._presses else self._until_triggered(state, now)
        return max(0, wait, self._not_before - now.boot)

    def begin(self, state: State, now: Moment) -> Occasion:
        record = state.record(self.kind.id)
        self.running = self._has_plan = True
        self._memory = record.memory
        ongoing = frozenset(each for each, boot in record.ongoing.items() if boot == now.boot_id)
        context = Context(now, self.kind.settings, record.recall(), ongoing)
        if self._presses:
            return Occasion(context, press=self._presses[0])
        context.devices = list(self._events)
        self._events.clear()
        self._settles = self._first_event = math.inf
        served = now.place(record.checked) if record.checked else now.wall
        return Occasion(context, served, record.fired_for)

    def finish(self, state: State, occasion: Occasion, outcome: Outcome) -> None:
        now, record = occasion.context.moment, state.record(self.kind.id)
        self.running, self.waits_for = False, outcome.waits_for
        if outcome.waits_for:
            self._events.extendleft(reversed(occasion.context.devices))
            self._retry_later(now)
        elif record.memory != self._memory or not state.is_enabled(self.kind):
            self._has_plan = False  # a command overtook it
        else:
            self._keep(state, outcome, now)
            if occasion.press:
                self._presses.popleft()
                self._has_plan = False
            elif isinstance(self.trigger, Scheduled):
                self._note_schedule(state, outcome, now)
            else:
                self._checked = now
                if isinstance(self.trigger, Poll) and self.trigger.stored:
                    record.checked, record.result = now, outcome.result

    def switch_off(self, state: State, now: Moment) -> None:
        """Forget what was planned, so that nothing counts as missed when it is enabled again."""
        self.scheduled = self.waits_for = self._checked = None
        self._has_plan = False
        self._presses.clear()
        self._events.clear()
        if isinstance(self.trigger, Scheduled):
            state.record(self.kind.id).checked = None
        state.outbox = [p for p in state.outbox if p.type_id != self.kind.id or not p.fields]
        withdraw_ongoing(state, self.kind.id, now)

    def _until_triggered(self, state: State, now: Moment) -> float:
        record = state.record(self.kind.id)
        match self.trigger:
            case Poll(throttle):
                return _remaining(throttle.total_seconds(), self._checked or record.checked, now)
            case Device(recheck=recheck):
                period = recheck.total_seconds() if recheck else math.inf
                return min(self._settles - now.boot, _remaining(period, self._checked, now))
            case Scheduled():
                if not self._has_plan or record.memory != self._memory:
                    return 0
                return math.inf if self.scheduled is None else self.scheduled - now.wall

    def _keep(self, state: State, outcome: Outcome, now: Moment) -> None:
        type_id, record = self.kind.id, state.record(self.kind.id)
        self.result = outcome.result or self.result
        self._memory = record.memory = outcome.memory or record.memory
        for subject in outcome.resolved:
            record.ongoing.pop(subject, None)
            state.post(Parcel(type_id, tag_of(type_id, subject), now))
        for parcel in outcome.parcels.values():
            state.post(parcel)
            record.result = FIRED
            if self.kind.type.channel.ongoing:
                record.ongoing[sender_of(parcel.tag)[1]] = now.boot_id

    def _note_schedule(self, state: State, outcome: Outcome, now: Moment) -> None:
        record = state.record(self.kind.id)
        self.scheduled = None
        if outcome.memory is None:
            self._retry_later(now)
        elif outcome.result == FIRED:
            record.checked, record.fired_for = now, outcome.scheduled
            self._has_plan, self._not_before = False, now.boot + SCHEDULE_GAP_SECONDS
        else:
            self.scheduled = outcome.scheduled
            if self.scheduled and not record.checked:
                record.checked = now  # from here on, a time that passes unseen was missed

    def _retry_later(self, now: Moment) -> None:
        seconds = RETRY_SECONDS
        if isinstance(self.trigger, Poll):
            seconds = min(seconds, self.trigger.throttle.total_seconds())
        elif self._events:
            self._settles = now.boot
        self._has_plan, self._not_before = False, now.boot + seconds


def withdraw_ongoing(state: State, type_id: str, now: Moment) -> None:
    """For a type that will not run again, and so could never resolve them."""
    ongoing = state.record(type_id).ongoing
    while ongoing:
        state.post(Parcel(type_id, tag_of(type_id, ongoing.popitem()[0]), now))


def _remaining(period: float, last: Moment | None, now: Moment) -> float:
    """A check that seems to lie in the future was timed by a wrong clock."""
    return 0 if last is None or now.since(last) < 0 else period - now.since(last)
