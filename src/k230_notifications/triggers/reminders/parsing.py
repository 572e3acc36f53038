"""Turning a typed time into a schedule. Ambiguous input raises ValueError, with the reason.

Each `now` here is a local time with no zone.
"""

import contextlib
import re
from datetime import date, datetime, time, timedelta
from typing import cast

from ...base.language import _
from ...base.times import parse_duration, parse_time_of_day
from ...wire.reminders import LONGEST_INTERVAL
from . import words
from .commands import FURTHEST_YEARS
from .schedule import EVERY_DAY, Period, Repetition, Schedule, months_later, once_at
from .words import Meaning, Phrase

_LEAP_YEAR = 2000  # a year in which every date exists, 29 February too
_LONGEST_MONTHS = 120
_FRACTIONS = {
    r"(\d+) and a half (\w+)": r"\1.5 \2",
    r"(?:a )?half(?: an)? hour|meia hora": "30m",
    r"(?:a )?quarter(?: of an)? hour|um quarto de hora": "15m",
    r"(\d+) ?([a-z]+) (?:and a half|e mei[oa])": r"\1.5 \2",
}


def parse_in(text: str, now: datetime) -> Schedule:
    """Read a duration, such as "10m", "half an hour", "duas horas" or "2 months"."""
    months, seconds = _duration(text)
    if months:  # months differ in length, so they are counted on the calendar
        return once_at(months_later(now, months) + timedelta(seconds=seconds))
    return Schedule(seconds=seconds)


def parse_every(text: str) -> Repetition | None:
    """Read a repetition, such as "day", "mon,thu", "8h" or "other week". None for "once"."""
    return None if words.plain(text) == "once" else _repetition(_repeat_phrase(text))


def parse_at(text: str, every: str | None, now: datetime) -> Schedule:
    """Read a time, such as "07:00", "7pm on Friday", "Jan 5 9am" or "sexta 19h"."""
    found = _by_meaning([*_phrases(text), *([_repeat_phrase(every)] if every else [])])
    if Meaning.CLOCK not in found:
        raise ValueError(_("{text!r} needs a time of day, as in 'tomorrow 7am'").format(text=text))
    at, days_later = _time_of_day(found)
    repetition = _repetition(found[Meaning.REPEAT]) if Meaning.REPEAT in found else None
    if days_later and repetition and repetition.every in ("month", "year"):
        raise ValueError(_("that is in the next day; give that day, and its time"))
    day = _named_day(found, now, at, days_later, repetition)
    if repetition and repetition.weekdays:
        if Meaning.WEEKDAY in found and Meaning.DATE not in found:
            raise ValueError(_("give one day, or else the days that it repeats"))
        weekdays = sorted((each + days_later) % 7 for each in repetition.weekdays)
        repetition = repetition._replace(weekdays=tuple(weekdays))
    start = (day + timedelta(days_later)).isoformat() if day else None
    schedule = Schedule(time=at.isoformat(), day=start).repeating(repetition, now)
    if (first := schedule.first_after(now)) <= now:
        problem = _("{time} has already passed").format(time=repr(text))
        if 0 < at.hour < 12 and first + timedelta(hours=12) > now and _may_be_pm(found):
            problem += _("; for the afternoon or evening, write {time}").format(
                time=f"{at.hour}:{at.minute:02}pm"
            )
        raise ValueError(problem)
    return schedule


def from_now(repetition: Repetition | None, now: datetime) -> Schedule | None:
    """Make a schedule that starts now, for `--every` with no `--at`. None for days or longer."""
    if not repetition or repetition.every not in ("minute", "hour"):
        return None
    return once_at(now).repeating(repetition, now)


def is_duration(text: str) -> bool:
    with contextlib.suppress(ValueError):
        return bool(_duration(text))
    return False


def is_repetition(text: str) -> bool:
    return any(len(words.meanings_in(each)) == 1 for each in (text, f"every {text}"))


def _duration(text: str) -> tuple[int, float]:
    """Parse a duration into whole months and the remaining seconds."""
    spelled = re.sub(r"^(?:in|em|daqui a) ", "", words.plain(text))
    spelled = re.sub(r"^(?!a (?:half|quarter)|um quarto)[a-z]+(?= )", _as_digits, spelled)
    for pattern, replacement in _FRACTIONS.items():
        spelled = re.sub(pattern, replacement, spelled)
    spelled = re.sub(r"[a-z]+", _as_unit, spelled)
    months = 0.0
    for unit, length in (("year", 12), ("month", 1)):
        if amount := re.match(rf"(\d+(?:\.\d+)?) ?{unit},? ?(?:and (?=.))?", spelled):
            months, spelled = months + float(amount[1]) * length, spelled[amount.end() :]
    spelled = re.sub(r"^(\d+)hour(?=\d\d$)", r"\1h", spelled)  # parse_duration reads 1h30 itself
    if re.fullmatch(r"[\d.,:]+", spelled):
        raise ValueError(_("{text!r} needs a unit, as in 90s, 10m or 1h30m").format(text=text))
    with contextlib.suppress(ValueError):
        seconds = parse_duration(spelled) if spelled or not months else 0
        units = [parse_duration(f"1{unit}") for unit in re.findall(r"\d ?([a-z]+)", spelled)]
        # Units out of order, or a stray "a" or "and", mean that the reminder's text has begun, as
        # in "1h 2 days left" and "1h a second coat". Such a string is not a duration.
        holds_text = units != sorted(set(units), reverse=True) or re.search(
            r"\ban?\b|\band$", spelled
        )
        if not holds_text and months in range(_LONGEST_MONTHS + 1):
            return int(months), seconds
    problem = _("{text!r} is not a duration such as 1h30m or '2 months', of at most ten years")
    raise ValueError(problem.format(text=text))


def _as_digits(word: re.Match[str]) -> str:
    return str(words.NUMBERS.get(word[0], word[0]))


def _as_unit(word: re.Match[str]) -> str:
    return "and" if word[0] == "e" else words.unit_of(word[0]) or word[0]


def _may_be_pm(found: dict[Meaning, Phrase]) -> bool:
    return bool(re.fullmatch(r"[1-9]\d?[:.]\d\d", found[Meaning.CLOCK].text))


def _phrases(text: str) -> list[Phrase]:
    phrases = []
    for each in words.phrases_in(text):
        if isinstance(each, str) or each.meaning is Meaning.UNSUPPORTED:
            raise _not_understood(each if isinstance(each, str) else each.text)
        if each.meaning is Meaning.BARE_NUMBER:
            each = each._replace(meaning=Meaning.CLOCK)
        if each.meaning is not Meaning.FILLER:
            phrases.append(each)
    return phrases


def _not_understood(text: str) -> ValueError:
    if re.fullmatch(r"\d+([/.-])\d+(\1\d+)?", text):
        problem = _("{text!r} could have the day or the month first; write 2027-01-31 or Jan 31")
    else:
        problem = _("cannot tell what {text!r} means here; write a local time such as 'fri 7pm'")
    return ValueError(problem.format(text=text))


def _repeat_phrase(every: str) -> Phrase:
    for text in (every, f"every {every}"):
        match list(words.phrases_in(text)):
            case [Phrase(meaning=Meaning.REPEAT) as phrase]:
                return phrase
    problem = _("{text!r} is not day, weekday, weekend, week, month, year, mon,thu, 8h or 2w")
    raise ValueError(problem.format(text=every))


def _by_meaning(phrases: list[Phrase]) -> dict[Meaning, Phrase]:
    found: dict[Meaning, Phrase] = {}
    for phrase in phrases:
        days = (Meaning.DATE, Meaning.DAYS_AHEAD, Meaning.DURATION)
        rivals = days if phrase.meaning in days else (phrase.meaning,)
        if rival := next((found[each] for each in rivals if each in found), None):
            problem = _("{first!r} and {second!r} disagree; give one day and one time")
            raise ValueError(problem.format(first=rival.text, second=phrase.text))
        found[phrase.meaning] = phrase
    return found


def _time_of_day(found: dict[Meaning, Phrase]) -> tuple[time, int]:
    """The time of day, and how many days after the named day it falls: 1 for "fri 24:00"."""
    typed = found[Meaning.CLOCK].text
    clock = re.sub(r" o'?clock|(?<=[:.]\d\d)h", "", re.sub(r" horas?", "h", typed))
    names = [each.part("name") or each.part("what") for each in found.values()]
    day_parts = [words.DAY_PARTS[name] for name in names if name in words.DAY_PARTS]
    if (named := found[Meaning.CLOCK].part("hour")) or re.fullmatch(r"24([:.h]00(:00)?|h)?", clock):
        at, hours = time(), [words.NAMED_HOURS.get(named, 24)]
    else:
        at = parse_time_of_day(f"{clock}:00" if day_parts and clock.isdecimal() else clock)
        is_exact = clock.endswith("m") or at.hour not in range(1, 13)
        hours = [*range(at.hour % (24 if is_exact else 12), 48, 24 if is_exact else 12)]
    fitting = [hour for hour in hours if all(hour in part for part in day_parts)]
    if not fitting:
        raise ValueError(_("{text!r} is not in that part of the day").format(text=typed))
    days_later, hour = divmod(fitting[0] if day_parts or len(hours) == 1 else at.hour, 24)
    return at.replace(hour=hour), days_later


def _repetition(phrase: Phrase) -> Repetition:
    what, count = phrase.part("what"), phrase.part("count").strip()
    if count:
        interval = 2 if count == "other" else words.NUMBERS.get(count) or int(count)
        every = words.unit_of(what)
        if every == "second" or not 1 <= interval <= LONGEST_INTERVAL:
            problem = _("{text!r} must be from 1 to {most} minutes, hours, days or longer units")
            raise ValueError(problem.format(text=phrase.text, most=LONGEST_INTERVAL))
        return Repetition(cast(Period, every), interval)
    if what in words.PERIODS:
        return Repetition(words.PERIODS[what])
    if what in words.DAY_SETS or what in words.DAY_PARTS:
        return Repetition("week", weekdays=words.DAY_SETS.get(what, EVERY_DAY))
    days: set[int] = set()
    # Two days with a hyphen are a span, but more, as in "mon-wed-fri", are a list.
    for chain in re.finditer(rf"\b{words.WEEKDAY}\b(?:(?: ?- ?| to | a ){words.WEEKDAY}\b)*", what):
        named = [words.weekday_of(name) for name in re.findall(rf"\b{words.WEEKDAY}\b", chain[0])]
        if len(named) == 2:
            named = [(named[0] + step) % 7 for step in range((named[1] - named[0]) % 7 + 1)]
        days.update(named)
    return Repetition("week", weekdays=tuple(sorted(days)))


def _named_day(
    found: dict[Meaning, Phrase],
    now: datetime,
    at: time,
    days_later: int,
    repetition: Repetition | None,
) -> date | None:
    """Return the day that the phrases name, if any. `at` falls `days_later` days after it."""
    today, day, period = now.date(), None, repetition.every if repetition else None
    # At 00:20, "1am tonight" is in the night that began yesterday.
    evening = today - timedelta(days_later) if now.time() < at else today
    if phrase := found.get(Meaning.DATE):
        day = _date(phrase, today, repetition)
    elif phrase := found.get(Meaning.DAYS_AHEAD):
        day = today + timedelta(words.DAYS_AHEAD.get(phrase.part("name"), 0))
        if phrase.part("name") in words.DAY_PARTS:
            day = evening
    elif phrase := found.get(Meaning.DURATION):
        months, seconds = _duration(phrase.text)
        if seconds % 86400:
            raise _not_understood(phrase.text)
        day = months_later(now, months).date() + timedelta(seconds=seconds)
    if not (phrase := found.get(Meaning.WEEKDAY)):
        return day
    weekday = words.weekday_of(phrase.part("name"))
    if day and day.weekday() != weekday:
        raise ValueError(_("{day} is not a {weekday!r}").format(day=day, weekday=phrase.text))
    if not day and period in ("month", "year"):
        raise ValueError(_("give a date for it to repeat on, as in 'Jan 5 9am'"))
    if not day:
        day = evening + timedelta((weekday - evening.weekday()) % 7)
        has_passed = datetime.combine(day + timedelta(days_later), at) <= now
        if has_passed or (phrase.part("next") and day <= today):
            day += timedelta(weeks=1)
    return day


def _date(phrase: Phrase, today: date, repetition: Repetition | None) -> date:
    """The date that a phrase names. If it gives no year or no month, the next such date."""
    day, month, year = int(phrase.part("day")), phrase.part("month"), phrase.part("year")
    months = [words.MONTHS.get(month) or int(month)] if month else [*range(1, 13)]
    # Start "the 31st of every month" in a past year. Starting on the next 31st would skip a shorter
    # month before it, which should ring on its last day.
    has_no_start = not year and repetition == Repetition("year" if month else "month")
    years = [int(year)] if year else [_LEAP_YEAR] if has_no_start else _coming_years(today)
    if year and abs(int(year) - today.year) > FURTHEST_YEARS:
        raise ValueError(_("{text!r} is over a century away").format(text=phrase.text))
    for candidate in ((each, number, day) for each in years for number in months):
        with contextlib.suppress(ValueError):
            if date(*candidate) >= today or year or has_no_start:
                return date(*candidate)
    raise ValueError(_("there is no date {text!r}").format(text=phrase.text))


def _coming_years(today: date) -> list[int]:
    return [*range(today.year, today.year + 9)]  # the next 29 February can be 8 years away
