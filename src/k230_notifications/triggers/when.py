"""When a reminder is for, from what a person typed. No I/O; ValueError gives the reason."""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from ..base.times import parse_time_of_day
from .clock import Moment, local, next_of, unix_time

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
EVERY_DAY = tuple(range(7))
_SETS = {"day": EVERY_DAY, "weekday": EVERY_DAY[:5], "weekend": EVERY_DAY[5:]}


class When(NamedTuple):
    """After some `seconds`, or at a time of day: on a `day`, or on the next of some `weekdays`."""

    seconds: float | None = None
    time: str | None = None  # local, wherever the device then is
    day: str | None = None
    weekdays: tuple[int, ...] = EVERY_DAY
    repeats: bool = False

    def due(self, since: Moment, now: Moment) -> float:
        """In Unix time, counting from the moment that it was set or last rang."""
        if self.seconds is not None:
            return now.wall - now.since(since) + self.seconds
        at = time.fromisoformat(self.time or "")
        if self.day:
            return unix_time(datetime.combine(date.fromisoformat(self.day), at))
        return next_of([at], local(now.place(since)), self.weekdays).timestamp()

    def repetition(self) -> str:
        if not self.repeats:
            return "once"
        named = {days: f"every {name}" for name, days in _SETS.items()}
        return named.get(tuple(self.weekdays)) or ",".join(DAYS[n][:3] for n in self.weekdays)


def parse_at(text: str, every: str | None, now: Moment) -> When:
    """From "07:00", "tomorrow 7am", "7pm on Friday" or "2027-01-05 09:00"."""
    words = re.sub(r"(?<=\d)t(?=\d)|\b(at|on)\b|,", " ", text.lower()).split()
    if any(re.search(r"\d/\d|\d\.\d+\.\d", word) for word in words):
        raise ValueError(f"{text!r} could have the day or the month first; write 2027-01-31 09:00")
    days = [word for word in words if _names_a_day(word)]
    if len(days) > 1 or (days and every):
        raise ValueError("give one day in --at, or else the days that it repeats")
    if days == words:
        raise ValueError(f"{text!r} needs a time of day, as in 'tomorrow 07:00'")
    at = parse_time_of_day(" ".join(word for word in words if word not in days))
    when = When(time=at.isoformat())
    if every:
        return when._replace(weekdays=parse_days(every), repeats=True)
    if not days:
        return when
    if (weekday := _weekday(days[0])) is not None:
        return when._replace(weekdays=(weekday,))
    when = when._replace(day=_date(days[0], now.local().date()).isoformat())
    if when.due(now, now) <= now.wall:
        raise ValueError(f"{text!r} has already passed")
    return when


def parse_days(text: str) -> tuple[int, ...]:
    """From "day", "weekday", "weekend", "mon,wed" or "Mon-Fri"."""
    days: set[int] = set()
    for part in re.sub(r"\s*(?:-|–|\bto\b)\s*", "-", text.lower()).replace(",", " ").split():
        ends = [_weekday(end) for end in part.split("-")]
        first, last = ends[0], ends[-1]
        if part.removesuffix("s") in _SETS:
            days.update(_SETS[part.removesuffix("s")])
        elif first is not None and last is not None and len(ends) <= 2:
            days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
        elif part != "and":
            raise ValueError(f"{part!r} is not day, weekday, weekend or a day's name, such as tue")
    if not days:
        raise ValueError("name at least one day")
    return tuple(sorted(days))


def _weekday(word: str) -> int | None:
    stems = (word, word.removesuffix("s"))
    found = [
        n for n, day in enumerate(DAYS) if any(len(s) > 1 and day.startswith(s) for s in stems)
    ]
    return found[0] if found else None


def _names_a_day(word: str) -> bool:
    is_date = re.fullmatch(r"today|tomorrow|\d{4}-\d\d?-\d\d?", word)
    return bool(is_date) or _weekday(word) is not None


def _date(word: str, today: date) -> date:
    if word in ("today", "tomorrow"):
        return today + timedelta(days=word == "tomorrow")
    try:
        day = date(*map(int, word.split("-")))
    except ValueError:
        raise ValueError(f"there is no date {word}") from None
    if abs(day.year - today.year) > 100:
        raise ValueError(f"{word} is over a century away")
    return day
