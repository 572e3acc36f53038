"""The stored reminders, and when each is next due, even if the clock or the time zone changes.

The problem
-----------
A handheld's clock cannot be trusted. It may start in 1970 or in 2098 and be corrected minutes
later; the owner travels; summer time skips one hour and repeats another; the device is off for
days. Through all of that, a reminder should ring once at each of its times.

So a `Reminder` does not store a due time. It stores its schedule, such as "daily at 07:00", and
`since`, the moment at which it was created, last rang or was resumed. `Reminder.due` works out the
next ring from those two whenever it is asked. `Book` is the collection of all the reminders.

Noticing that the clock was set
-------------------------------
`since` holds readings of two clocks: the wall clock, which gives the date and can be set, and the
boot clock, which counts seconds since boot and cannot. If the wall clock has advanced 70 minutes
from `since` and the boot clock only 10, somebody has put the wall clock forward an hour. That
difference is the reminder's *drift*, here +3600 seconds. The *true time* of `since` is its wall
reading plus the drift: what the wall clock would have read then, had it already been corrected.

A reboot restarts the boot clock, and the drift can then no longer be measured. So whenever the
clock is set, the service calls `Book.tidy`, which saves each reminder's drift for later boots.

The rules
---------
1. A timer ("in 10 minutes") measures elapsed time. Its drift is added to its due time, so setting
   the clock does not shorten or lengthen the wait. Time spent switched off is measured by the wall
   clock, as there is no other.
2. Any other reminder rings at *occurrences*: local dates and times with no zone, such as
   "4 January, 07:00". After a flight, it rings at 07:00 in the new zone.
3. The next occurrence is the first after `since`. If that has passed, the reminder rings at once,
   marked late, and `since` becomes now. So several missed occurrences give one late notification.
4. The next occurrence must also be later than `rang_for`, the occurrence that last rang. So when
   07:00 comes round again, after a flight west or a small correction, it does not ring twice.
5. If the clock is set back by more than 18 hours, we assume that its date was wrong, and that any
   ring on that date was premature. Rule 4 is then ignored, and the next occurrence is the first
   after the true time of `since`. The reminder thus rings again on its proper day.
6. If the clock is set forward by more than 30 days, we assume that it had been far behind, in 1970
   say. The days that it jumped over did not really pass, so the next occurrence is the first after
   the true time of `since`, and nothing rings late. The exception is a reminder tied to a date
   (one-off, monthly or yearly): if the jump passes that date, it does ring late.

An example
----------
A daily 07:00 reminder is created on Monday at noon. The clock then wrongly jumps to Friday noon.
Tuesday's 07:00 seems to have passed, so the reminder rings once, late, and `since` becomes Friday
noon (rule 3). A minute later the clock is corrected to Monday. The drift is minus four days, so the
true time of `since` is Monday noon, and the next ring is on Tuesday at 07:00 after all (rule 5).
"""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from ...wire.limits import LONGEST_TTL_SECONDS
from ..clock import DAY_SECONDS, Moment, local, unix_time
from .schedule import WORKING_DAYS, Repetition, Schedule

if TYPE_CHECKING:
    from ...wire import reminders as wire

TYPE_ID = "reminder"
KEPT_SECONDS = 7 * DAY_SECONDS  # keep a finished reminder, in case a wrong clock rang it early
WRONG_DATE_SECONDS = 18 * 3600  # a clock set back by more had a wrong date, not just a wrong zone
LOST_SECONDS = 30 * DAY_SECONDS
UNSET_BEFORE = 1735689600  # 2025: a clock that reads less has not been set
_NOTABLE_DRIFT_SECONDS = 60  # a smaller change of the clock is not worth a write to the disk
_CLOCK_NOISE_SECONDS = 0.5  # the two clocks are read in turn, so they can seem this far out of step

# The meaning of each value of `repeat` in a request to add or edit a reminder.
REPEATS: dict["wire.Repeat", Repetition | None] = {
    "once": None,
    "hourly": Repetition("hour"),
    "daily": Repetition("day"),
    "weekdays": Repetition("week", weekdays=WORKING_DAYS),
    "weekly": Repetition("week"),
    "monthly": Repetition("month"),
    "yearly": Repetition("year"),
}


class Reminder(NamedTuple):
    text: str
    schedule: Schedule | None  # None once cancelled, or once a timer has rung
    created: float  # Unix time
    since: Moment  # when the reminder was set, last rang, or was resumed
    since_local: str  # the local time of `since`, in the zone that the device was then in
    public: bool = False
    rang_for: str | None = None  # the scheduled local date and time that last rang
    card: str | None = None  # identifies the card of the last ring, while that may be on show
    drift: float = 0.0  # seconds by which the clock was moved after `since`, as last recorded
    paused: bool = False
    skipped: str | None = None  # the local date and time that the owner last chose to skip

    @classmethod
    def new(cls, text: str, schedule: Schedule, now: Moment, *, public: bool) -> "Reminder":
        return cls(text, schedule, now.wall, now, _local_time(now), public)

    def due(self, now: Moment) -> float | None:
        """Return the Unix time of the next ring, as if not paused. None if the reminder is over."""
        if not self.schedule:
            return None
        if self.paused:
            return self.resumed(now).due(now)
        if self.schedule.seconds is not None:
            return self.since.wall + self._drift(now) + self.schedule.seconds
        if not (occurrence := self.occurrence(now)):
            return None
        # When summer time ends, an hour repeats, so a local time can come twice. Use the second if
        # the reminder was set between the two.
        first, second = unix_time(occurrence), unix_time(occurrence.replace(fold=1))
        return second if not self.rang_for and first <= self.since.wall < second else first

    def occurrence(self, now: Moment) -> datetime | None:
        """Return the local date and time of the next ring. None for a timer or a finished reminder.

        This applies rules 2 to 6 at the top of this file.
        """
        if not self.schedule or not self.schedule.time:
            return None
        drift = self.drift if self._clock_is_unset(now) else self._drift(now)
        since = datetime.fromisoformat(self.since_local)
        true_since = since + timedelta(seconds=drift)
        rang_for = datetime.fromisoformat(self.rang_for) if self.rang_for else None
        had_wrong_date = drift < -WRONG_DATE_SECONDS
        was_lost = drift > LOST_SECONDS and self.schedule.every not in ("month", "year")
        if rang_for and not self.schedule.every:
            # A one-off reminder that has rung is over, unless it was set on a correct clock and a
            # wrong clock then made it ring early.
            rang_early = self.created <= self.since.wall + drift and true_since < rang_for
            return rang_for if had_wrong_date and rang_early else None
        if had_wrong_date or was_lost:
            since = true_since
        elif rang_for:
            # Never repeat the last ring. But if the clock was ahead at that ring and has been set
            # back, count from the corrected time, so that no ring in between is skipped.
            since = max(rang_for, min(since, true_since))
        if self.skipped and not had_wrong_date:
            since = max(since, datetime.fromisoformat(self.skipped))
        return self.schedule.first_after(since)

    def rung(self, now: Moment, card: str) -> "Reminder":
        occurrence = self.occurrence(now)
        return self._counting_from(now)._replace(
            schedule=self.schedule if occurrence else None,
            rang_for=occurrence.isoformat() if occurrence else None,
            card=card,
            skipped=None,
        )

    def resumed(self, now: Moment) -> "Reminder":
        """The reminder, unpaused. If it repeats, the times that passed in the pause are dropped."""
        repeats = self.paused and self.schedule and self.schedule.every
        return (self._counting_from(now) if repeats else self)._replace(paused=False)

    def with_next_skipped(self, now: Moment) -> "Reminder":
        occurrence = self.resumed(now).occurrence(now)
        return self._replace(skipped=occurrence.isoformat() if occurrence else None)

    def corrected(self, now: Moment) -> "Reminder":
        """Return a copy that records how far the clock has been moved, or `self` if nothing is new.

        `Book.tidy` stores the copy, because after a reboot that movement can no longer be measured.
        """
        if self.schedule and self.schedule.time and self._clock_is_unset(now):
            return self
        drift = self._drift(now)
        if abs(drift - self.drift) <= _NOTABLE_DRIFT_SECONDS:
            return self
        if self.since.boot_id == now.boot_id:
            return self._replace(drift=drift)
        if self.schedule and self.schedule.time:
            # `since` is from an earlier boot, yet reads later than this boot's start, so one boot's
            # clock is wrong. Tie `since` to this boot's start, so that `_drift` notices if the
            # present clock is corrected.
            return self._replace(since=Moment(self.since.wall, 0.0, now.boot_id), drift=drift)
        return self

    def _counting_from(self, now: Moment) -> "Reminder":
        return self._replace(since=now, since_local=_local_time(now), drift=0.0)

    def _drift(self, now: Moment) -> float:
        if self.since.boot_id == now.boot_id:
            drift = now.booted - self.since.booted
            return drift if abs(drift) > _CLOCK_NOISE_SECONDS else 0.0
        # `since` lies in an earlier boot, so its true time cannot be later than this boot's start.
        return min(self.drift, now.booted - self.since.wall)

    def _clock_is_unset(self, now: Moment) -> bool:
        return now.wall < UNSET_BEFORE <= self.since.wall

    def packed(self) -> bytes:
        """Encode as JSON, for disk and also for RAM, where 5,000 objects would take megabytes."""
        schedule = self.schedule and _unless_default(self.schedule)
        return json.dumps(_unless_default(self) | {"schedule": schedule}).encode()

    @classmethod
    def unpacked(cls, packed: bytes) -> "Reminder":
        fields = json.loads(packed)
        if fields["schedule"]:
            schedule = Schedule(**fields["schedule"])
            fields["schedule"] = schedule._replace(weekdays=tuple(schedule.weekdays))
        return cls(**fields | {"since": Moment(*fields["since"])})


class Pending(NamedTuple):
    """A reminder that is yet to ring, with its number and its next time."""

    due: float
    number: int
    reminder: Reminder

    def described(self) -> "wire.Reminder":
        schedule = self.reminder.schedule or Schedule()
        repetition = schedule.repetition()
        kind = repetition and repetition._replace(interval=1)
        return {
            "id": self.number,
            "due": local(round(self.due)).isoformat(),
            "repeats": schedule.repeats(),
            "repeats_label": schedule.repeats(translated=True) if schedule.every else "",
            "repeat": next((word for word, each in REPEATS.items() if each == kind), None),
            "interval": schedule.interval,
            "text": self.reminder.text,
            "public": self.reminder.public,
            "paused": self.reminder.paused,
        }


class Book:
    """All the reminders, by number. It edits `memory`, the saved dict that holds them, in place."""

    def __init__(self, memory: dict[str, Any]) -> None:
        self._memory = memory
        self._rows: dict[int, bytes] = memory.get("reminders", {})

    def all(self) -> Iterator[tuple[int, Reminder]]:
        return ((number, Reminder.unpacked(row)) for number, row in list(self._rows.items()))

    def pending(self, now: Moment) -> Iterator[Pending]:
        """Yield each reminder that has a next time, including paused reminders."""
        return (
            Pending(due, number, reminder)
            for number, reminder in self.all()
            if (due := reminder.due(now)) is not None
        )

    def find(self, number: int, now: Moment) -> Pending | None:
        reminder = Reminder.unpacked(self._rows[number]) if number in self._rows else None
        if reminder and (due := reminder.due(now)) is not None:
            return Pending(due, number, reminder)
        return None

    def add(self, reminder: Reminder) -> int:
        number: int = max([self._memory.get("last_number", 0), *self._rows]) + 1
        self._memory |= {"last_number": number, "reminders": self._rows}
        self.put(number, reminder)
        return number

    def put(self, number: int, reminder: Reminder) -> None:
        self._rows[number] = reminder.packed()

    def cancel(self, number: int) -> None:
        reminder = Reminder.unpacked(self._rows.pop(number))
        if reminder.card:  # its card may be open, and Snooze needs the text
            self.put(number, reminder._replace(schedule=None))

    def tidy(self, now: Moment) -> None:
        """Delete old finished reminders. In the others, record any change of the clock."""
        for number, reminder in self.all():
            # Snooze needs the reminder's text, so keep it for as long as its card could be on show.
            kept = LONGEST_TTL_SECONDS if reminder.card else KEPT_SECONDS
            if now.since(reminder.since) > kept and reminder.due(now) is None:
                del self._rows[number]
            elif (corrected := reminder.corrected(now)) is not reminder:
                self.put(number, corrected)


def in_order(reminders: Iterable[Pending]) -> list[Pending]:
    """Sort reminders for listing: the soonest first, and the paused ones last."""
    return sorted(reminders, key=lambda each: (each.reminder.paused, each.due, each.number))


def _local_time(now: Moment) -> str:
    return datetime.fromtimestamp(now.wall).isoformat()


def _unless_default(value: Reminder | Schedule) -> dict[str, Any]:
    defaults = value._field_defaults
    return {name: each for name, each in value._asdict().items() if each != defaults.get(name, ...)}
