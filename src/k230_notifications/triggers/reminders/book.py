"""The reminders that are set, and when each is next due, whatever the clock and the zone do.

An occurrence is a local date and time, so a change of zone moves it and cannot add or skip one.
Each reminder counts from the moment that it was set or last rang. The boot clock tells how far the
clock has been stepped since, which is its `drift`.
"""

from collections.abc import Container, Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import cbor2

from ..api.clock import DAY_SECONDS, Moment, unix_time
from .schedule import Schedule

TYPE_ID = "reminder"
KEPT_SECONDS = 7 * DAY_SECONDS  # after its last ring, in case the clock proves to have been wrong
# Set back by more than any zone's offset, the clock had the wrong date: its ring does not count.
WRONG_DATE_SECONDS = 18 * 3600
# Set forward by more than this, it was lost, and the days between were never missed.
LOST_SECONDS = 30 * DAY_SECONDS
UNSET_BEFORE = 1735689600  # 2025: a clock that reads less has not been set
_NOTABLE_DRIFT_SECONDS = 60


class Reminder(NamedTuple):
    text: str
    schedule: Schedule | None  # None once it is over, and is kept only for its Snooze button
    created: float  # Unix time
    since: Moment
    since_local: str  # that moment's local time, in the zone that the device was then in
    public: bool = False
    rang_for: str | None = None  # the occurrence that it last rang for
    card: str | None = None  # the subject of the card that it last rang on
    drift: float = 0.0  # as last seen in the boot of `since`

    def due(self, now: Moment) -> float | None:
        """In Unix time. None if it will not ring again."""
        if not self.schedule:
            return None
        if self.schedule.seconds is not None:
            return self.since.wall + self._drift(now) + self.schedule.seconds
        if not (occurrence := self.occurrence(now)):
            return None
        # In the hour that DST repeats, one set during the second pass means that pass.
        first, second = unix_time(occurrence), unix_time(occurrence.replace(fold=1))
        return second if not self.rang_for and first <= self.since.wall < second else first

    def occurrence(self, now: Moment) -> datetime | None:
        """The next local time of one that goes by the clock."""
        if not self.schedule or not self.schedule.time:
            return None
        drift = self.drift if self._clock_is_unset(now) else self._drift(now)
        since = datetime.fromisoformat(self.since_local)
        corrected = since + timedelta(seconds=drift)
        rang_for = datetime.fromisoformat(self.rang_for) if self.rang_for else None
        had_wrong_date = drift < -WRONG_DATE_SECONDS
        if rang_for and not self.schedule.every:
            rang_early = self.created <= self.since.wall + drift and corrected < rang_for
            return rang_for if had_wrong_date and rang_early else None
        if had_wrong_date or (drift > LOST_SECONDS and self.schedule.every in (None, "week")):
            since = corrected
        elif rang_for:
            # A late card stands for all that had passed. With the clock set back, fewer had.
            since = max(rang_for, min(since, corrected))
        return self.schedule.first_after(since)

    def rung(self, now: Moment, card: str) -> "Reminder":
        occurrence = self.occurrence(now)
        return self._replace(
            schedule=self.schedule if occurrence else None,
            since=now,
            since_local=_local_time(now),
            rang_for=occurrence.isoformat() if occurrence else None,
            card=card,
            drift=0.0,
        )

    def corrected(self, now: Moment) -> "Reminder":
        """With any step of the clock written down, since the next boot cannot measure it."""
        if self.schedule and self.schedule.time and self._clock_is_unset(now):
            return self
        drift = self._drift(now)
        if abs(drift - self.drift) <= _NOTABLE_DRIFT_SECONDS:
            return self
        if self.since.boot_id == now.boot_id:
            return self._replace(drift=drift)
        if self.schedule and self.schedule.time:
            # Either clock may be the wrong one. Tied to this boot, it follows a correction of this.
            return self._replace(since=Moment(self.since.wall, 0.0, now.boot_id), drift=drift)
        return self

    def _drift(self, now: Moment) -> float:
        if self.since.boot_id == now.boot_id:
            return now.booted - self.since.booted
        return min(self.drift, now.booted - self.since.wall)  # it was before this boot

    def _clock_is_unset(self, now: Moment) -> bool:
        return now.wall < UNSET_BEFORE <= self.since.wall

    def packed(self) -> bytes:
        """As it is held in memory, where a thousand unpacked ones would cost megabytes."""
        return cbor2.dumps(self)

    @classmethod
    def unpacked(cls, packed: bytes) -> "Reminder":
        text, schedule, created, since, *rest = cbor2.loads(packed)
        if schedule:
            schedule = Schedule(*schedule)
            schedule = schedule._replace(weekdays=tuple(schedule.weekdays))
        return cls(text, schedule, created, Moment(*since), *rest)


class Pending(NamedTuple):
    due: float
    number: int
    reminder: Reminder


class Book:
    """A view of the reminder type's memory, which it changes in place."""

    def __init__(self, memory: dict[str, Any]) -> None:
        self._memory = memory
        self._rows: dict[int, bytes] = memory.get("reminders", {})

    def all(self) -> Iterator[tuple[int, Reminder]]:
        return ((number, Reminder.unpacked(row)) for number, row in list(self._rows.items()))

    def pending(self, now: Moment) -> Iterator[Pending]:
        return (
            Pending(due, number, reminder)
            for number, reminder in self.all()
            if (due := reminder.due(now)) is not None
        )

    def add(self, text: str, schedule: Schedule, now: Moment, *, public: bool = False) -> Pending:
        number: int = max([self._memory.get("last_number", 0), *self._rows]) + 1
        self._memory |= {"last_number": number, "reminders": self._rows}
        reminder = Reminder(text, schedule, now.wall, now, _local_time(now), public)
        self.put(number, reminder)
        return Pending(reminder.due(now) or 0, number, reminder)

    def put(self, number: int, reminder: Reminder) -> None:
        self._rows[number] = reminder.packed()

    def cancel(self, number: int) -> None:
        reminder = Reminder.unpacked(self._rows.pop(number))
        if reminder.card:
            self.put(number, reminder._replace(schedule=None))

    def tidy(self, now: Moment, showing: Container[str]) -> None:
        """Forget what is over, and note any step of the clock."""
        for number, reminder in self.all():
            is_over = reminder.due(now) is None and (reminder.card or "") not in showing
            if is_over and now.since(reminder.since) > KEPT_SECONDS:
                del self._rows[number]
            elif (corrected := reminder.corrected(now)) is not reminder:
                self.put(number, corrected)


def _local_time(now: Moment) -> str:
    return datetime.fromtimestamp(now.wall).isoformat()
