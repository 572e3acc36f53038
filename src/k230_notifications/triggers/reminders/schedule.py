"""When a reminder rings. Its dates and times have no zone: they are local, wherever that is."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import count
from typing import Literal, NamedTuple

from ...base.language import _, ngettext

EVERY_DAY = tuple(range(7))  # Monday is 0
WORKING_DAYS = EVERY_DAY[:5]
WEEKEND = EVERY_DAY[5:]

Period = Literal["minute", "hour", "day", "week", "month", "year"]
_FIXED_LENGTHS = {"minute": 60, "hour": 3600, "day": 86400, "week": 7 * 86400}  # in seconds


class Repetition(NamedTuple):
    """How a reminder repeats: every `interval` periods, or every week on some `weekdays`."""

    every: Period
    interval: int = 1
    weekdays: tuple[int, ...] = ()  # if empty, the days follow from the reminder's first time


class Schedule(NamedTuple):
    """When a reminder rings: after `seconds`, or at a `time` on a `day` or on some `weekdays`.

    A schedule that repeats starts on its `day`, and counts its intervals from there. A daily one
    is stored as weekly, on all seven weekdays.
    """

    seconds: float | None = None
    time: str | None = None
    day: str | None = None
    weekdays: tuple[int, ...] = EVERY_DAY
    every: Period | None = None
    interval: int = 1

    def first_after(self, after: datetime) -> datetime:
        """Return the first local ring time after `after`. A one-off gives its date even if past."""
        at = time.fromisoformat(self.time or "")
        start = datetime.combine(date.fromisoformat(self.day) if self.day else after.date(), at)
        if self.day and not self.every:
            return start
        for each in self._times(start, after):
            if each > after:
                return each
        raise ValueError("a schedule with no days")

    def repeating(self, repetition: Repetition | None, now: datetime) -> "Schedule":
        """Return this one-off schedule made to repeat, starting at its first ring."""
        if not repetition:
            return self
        every, interval, weekdays = repetition
        if (every, interval) == ("day", 1):
            weekdays = EVERY_DAY
        if weekdays:
            return self._replace(weekdays=weekdays, every="week")
        first = self.first_after(now)
        weekdays = (first.weekday(),) if every == "week" else EVERY_DAY
        return Schedule(None, self.time, first.date().isoformat(), weekdays, every, interval)

    def repetition(self) -> Repetition | None:
        if self.every == "week" and self.weekdays == EVERY_DAY:
            return Repetition("day")
        if self.every == "week" and len(self.weekdays) > 1:
            return Repetition("week", weekdays=self.weekdays)
        return Repetition(self.every, self.interval) if self.every else None

    def repeats(self, *, translated: bool = False) -> str:
        """Describe the repetition, in the words that `--every` takes or in the owner's language."""
        if self.interval > 1:
            words = _interval_words(self.every, self.interval) if translated else "every {} {}s"
            return words.format(self.interval, self.every)
        names: dict[object, tuple[str, str]] = {
            None: ("once", _("once")),
            "minute": ("every minute", _("every minute")),
            "hour": ("every hour", _("every hour")),
            "month": ("every month", _("every month")),
            "year": ("every year", _("every year")),
            EVERY_DAY: ("every day", _("every day")),
            WORKING_DAYS: ("every weekday", _("every weekday")),
            WEEKEND: ("every weekend", _("every weekend")),
        }
        if name := names.get(self.weekdays if self.every == "week" else self.every):
            return name[translated]
        days = _("mon,tue,wed,thu,fri,sat,sun") if translated else "mon,tue,wed,thu,fri,sat,sun"
        return ",".join(days.split(",")[number] for number in self.weekdays)

    def _times(self, start: datetime, after: datetime) -> Iterator[datetime]:
        """Yield the ring times in order, skipping ahead from `start` to shortly before `after`."""
        if self.every in ("month", "year"):
            months = self.interval * (12 if self.every == "year" else 1)
            passed = ((after.year - start.year) * 12 + after.month - start.month) // months
            return (months_later(start, n * months) for n in count(max(0, passed)))
        if self.every and (self.every != "week" or self.interval > 1):
            step = timedelta(seconds=_FIXED_LENGTHS[self.every] * self.interval)
            return (start + n * step for n in count(max(0, (after - start) // step)))
        first = max(start, datetime.combine(after.date(), start.time()))
        week = (first + timedelta(days) for days in range(8))
        return (each for each in week if each.weekday() in self.weekdays)


def once_at(when: datetime) -> Schedule:
    return Schedule(time=when.time().isoformat("seconds"), day=when.date().isoformat())


def months_later(start: datetime, months: int) -> datetime:
    """Return the same day and time in a later month, or the last day of a shorter month."""
    years, month = divmod(start.month + months, 12)
    last = start.replace(year=start.year + years, month=month + 1, day=1) - timedelta(days=1)
    return last.replace(day=min(start.day, last.day))


def _interval_words(every: Period | None, interval: int) -> str:
    return {
        "minute": ngettext("every {} minute", "every {} minutes", interval),
        "hour": ngettext("every {} hour", "every {} hours", interval),
        "day": ngettext("every {} day", "every {} days", interval),
        "week": ngettext("every {} week", "every {} weeks", interval),
        "month": ngettext("every {} month", "every {} months", interval),
        "year": ngettext("every {} year", "every {} years", interval),
    }[every or "day"]
