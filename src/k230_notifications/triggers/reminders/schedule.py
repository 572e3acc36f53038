"""When a reminder rings. Its dates and times have no zone: they are local, wherever that is."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import count
from typing import Literal, NamedTuple

from ...base.language import _

EVERY_DAY = tuple(range(7))  # Monday is 0
WORKING_DAYS = EVERY_DAY[:5]
WEEKEND = EVERY_DAY[5:]

Period = Literal["week", "month", "year"]


class Schedule(NamedTuple):
    """After some `seconds`, or at a `time` of day: on a `day`, or on the next of some `weekdays`.

    One that repeats starts on its `day`. Monthly and yearly ones take their date from it.
    """

    seconds: float | None = None
    time: str | None = None
    day: str | None = None
    weekdays: tuple[int, ...] = EVERY_DAY
    every: Period | None = None

    def first_after(self, after: datetime) -> datetime:
        """For a single date, that date, even if it has passed."""
        at = time.fromisoformat(self.time or "")
        if self.day and not self.every:
            return datetime.combine(date.fromisoformat(self.day), at)
        times = (datetime.combine(day, at) for day in self._days_from(after.date()))
        for each in times:
            if each > after:
                return each
        raise ValueError("a schedule with no days")

    def repeats(self, *, translated: bool = False) -> str:
        """In the words that `--every` takes or, translated, for the owner to read."""
        names: dict[object, tuple[str, str]] = {
            None: ("once", _("once")),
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

    def _days_from(self, today: date) -> Iterator[date]:
        first = date.fromisoformat(self.day) if self.day else today
        start = max(first, today)
        if self.every == "month":
            return (_clamped(start.year, start.month + step, first.day) for step in count())
        if self.every == "year":
            return (_clamped(year, first.month, first.day) for year in count(start.year))
        week = (start + timedelta(days=step) for step in range(8))
        return (day for day in week if day.weekday() in self.weekdays)


def _clamped(year: int, month: int, day: int) -> date:
    """A month without that day gives its last. Months count on past December."""
    last = date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1)
    return last.replace(day=min(day, last.day))
