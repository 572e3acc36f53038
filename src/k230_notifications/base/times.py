"""Parsing durations and times of day, as people type them. Bad input raises ValueError."""

import datetime
import re

from .language import _

_UNIT_SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600),
    **dict.fromkeys(("d", "day", "days"), 86400),
    **dict.fromkeys(("w", "week", "weeks"), 7 * 86400),
}
LONGEST_SECONDS = 10 * 366 * 86400  # so that adding a duration cannot overflow a date

_AMOUNT = re.compile(r"(\d+(?:\.\d+|,\d\d?)?|an?(?= ))\s*([a-z]+)(?:[\s,]|and\b)*")
_CLOCK = re.compile(r"(\d\d?)(?:[:.h](\d\d)(?::(\d\d))?|(h))?\s*(?:([ap])\.?m\.?)?")


def parse_duration(text: str) -> float:
    """Return the seconds in a duration such as "10m", "1h 30m", "1.5 hours" or "an hour"."""
    words = re.sub(r"^(\d+h)(\d\d)$", r"\1\2m", text.strip().lower())
    if re.fullmatch(r"[\d.,:]+", words):
        raise ValueError(_("{text!r} needs a unit, as in 90s, 10m or 1h30m").format(text=text))
    amounts = _AMOUNT.findall(words)
    if not amounts or _AMOUNT.sub("", words) or any(u not in _UNIT_SECONDS for _n, u in amounts):
        problem = _("{text!r} is not a duration such as 90s, 10m, 1h30m or 2d")
        raise ValueError(problem.format(text=text))
    seconds = sum(
        (1 if number.isalpha() else float(number.replace(",", "."))) * _UNIT_SECONDS[unit]
        for number, unit in amounts
    )
    if not 0 < seconds <= LONGEST_SECONDS:
        problem = _("{text!r} must be more than zero and at most ten years")
        raise ValueError(problem.format(text=text))
    return seconds


def parse_time_of_day(text: str) -> datetime.time:
    """Read a time of day such as "07:00", "19.30", "7h30", "7:30 pm" or "noon"."""
    words = text.strip().lower()
    words = {"noon": "12:00", "midnight": "00:00", "24:00": "00:00"}.get(words, words)
    not_a_time = ValueError(
        _("{text!r} is not a time of day such as 07:00 or 7pm").format(text=text)
    )
    if not (match := _CLOCK.fullmatch(words)):
        raise not_a_time
    hours, minutes, seconds, marked_as_hours, half = match.groups()
    hour = int(hours)
    if half:
        if not 1 <= hour <= 12:
            raise not_a_time
        hour = hour % 12 + (12 if half == "p" else 0)
    elif not minutes and not marked_as_hours and 1 <= hour <= 12:
        problem = _("{text!r} could be morning or evening; write {hour}am or {hour}pm")
        raise ValueError(problem.format(text=text, hour=hour))
    try:
        return datetime.time(hour, int(minutes or 0), int(seconds or 0))
    except ValueError:
        raise not_a_time from None
