"""From a typed time to a schedule: right, or refused. ValueError gives the reason."""

import contextlib
import re
from datetime import date, datetime, time, timedelta

from ...base.language import _
from ...base.times import parse_duration, parse_time_of_day
from . import words
from .commands import FURTHEST_YEARS
from .schedule import EVERY_DAY, Period, Schedule
from .words import Meaning, Phrase

_LEAP_YEAR = 2000  # whose January and February have every date
_FRACTIONS = {
    r"(\d+) and a half (\w+)": r"\1.5 \2",
    r"(?:a )?half(?: an)? hour|meia hora": "30m",
    r"(?:a )?quarter(?: of an)? hour|um quarto de hora": "15m",
    r"(\d+) ?([a-z]+) (?:and a half|e mei[oa])": r"\1.5 \2",
}


def parse_in(text: str) -> Schedule:
    """From "10m", "1h 30 min", "half an hour" or "duas horas"."""
    spelled = re.sub(r"^(?:in|em|daqui a) ", "", words.plain(text))
    spelled = re.sub(r"^(?!a (?:half|quarter)|um quarto)[a-z]+(?= )", _as_digits, spelled)
    for pattern, replacement in _FRACTIONS.items():
        spelled = re.sub(pattern, replacement, spelled)
    spelled = re.sub(r"[a-z]+", lambda word: _as_unit(word[0]), spelled)
    seconds = parse_duration(spelled)
    units = [parse_duration(f"1{unit}") for unit in re.findall(r"\d ?([a-z]+)", spelled)]
    # "1h a second coat" and "1h 2 days left" each hold one hour, and then some text.
    if re.search(r"\ban?\b|\band$", spelled) or units != sorted(set(units), reverse=True):
        problem = _("{text!r} is not a duration such as 90s, 10m, 1h30m or 2d")
        raise ValueError(problem.format(text=text))
    return Schedule(seconds=seconds)


def _as_digits(word: re.Match[str]) -> str:
    return str(words.NUMBERS.get(word[0], word[0]))


def _as_unit(word: str) -> str:
    return "and" if word == "e" else words.UNITS.get(word.removesuffix("s"), word)


def parse_at(text: str, every: str | None, now: datetime) -> Schedule:
    """From "07:00", "7pm on Friday", "Jan 5 9am" or "sexta 19h". `now` is local, with no zone."""
    found = _by_meaning([*_phrases(text), *([_repeat_phrase(every)] if every else [])])
    if Meaning.CLOCK not in found:
        raise ValueError(_("{text!r} needs a time of day, as in 'tomorrow 7am'").format(text=text))
    at, days_later = _time_of_day(found)
    weekdays, period = _repetition(found.get(Meaning.REPEAT))
    if days_later and period in ("month", "year"):
        raise ValueError(_("that is in the next day; give that day, and its time"))
    day = _named_day(found, now, at, days_later, period)
    if weekdays and Meaning.WEEKDAY in found and Meaning.DATE not in found:
        raise ValueError(_("give one day, or else the days that it repeats"))
    if period and not weekdays:
        day = day or Schedule(time=at.isoformat()).first_after(now).date() - timedelta(days_later)
        weekdays = (day.weekday(),) if period == "week" else EVERY_DAY
    schedule = Schedule(
        time=at.isoformat(),
        day=(day + timedelta(days_later)).isoformat() if day else None,
        weekdays=tuple(sorted((each + days_later) % 7 for each in weekdays or EVERY_DAY)),
        every=period,
    )
    if schedule.first_after(now) <= now:
        raise ValueError(_("{time} has already passed").format(time=repr(text)))
    return schedule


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
    problem = _("{text!r} is not day, weekday, weekend, week, month, year or days such as mon,thu")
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
    """With 1 if it is past the midnight that ends the day named, as in "fri 24:00"."""
    typed = found[Meaning.CLOCK].text
    clock = re.sub(r" o'?clock|(?<=[:.]\d\d)h", "", re.sub(r" horas?", "h", typed))
    names = [each.part("name") or each.part("what") for each in found.values()]
    day_parts = [words.DAY_PARTS[name] for name in names if name in words.DAY_PARTS]
    if clock in words.NAMED_HOURS or re.fullmatch(r"24([:.h]00(:00)?|h)?", clock):
        at, hours = time(), [words.NAMED_HOURS.get(clock, 24)]
    else:
        at = parse_time_of_day(f"{clock}:00" if day_parts and clock.isdecimal() else clock)
        is_exact = clock.endswith("m") or at.hour not in range(1, 13)
        hours = [*range(at.hour % (24 if is_exact else 12), 48, 24 if is_exact else 12)]
    fitting = [hour for hour in hours if all(hour in part for part in day_parts)]
    if not fitting:
        raise ValueError(_("{text!r} is not in that part of the day").format(text=typed))
    days_later, hour = divmod(fitting[0] if day_parts or len(hours) == 1 else at.hour, 24)
    return at.replace(hour=hour), days_later


def _repetition(phrase: Phrase | None) -> tuple[tuple[int, ...], Period | None]:
    """No weekdays if they follow from the first time."""
    if not phrase:
        return (), None
    what = phrase.part("what")
    if what in words.PERIODS:
        return (), words.PERIODS[what]
    if what in words.DAY_SETS or what in words.DAY_PARTS:
        return words.DAY_SETS.get(what, EVERY_DAY), "week"
    days: set[int] = set()
    for span in re.finditer(
        rf"\b({words.WEEKDAY})\b(?:(?: ?- ?| to | a )({words.WEEKDAY}))?", what
    ):
        first, last = words.weekday_of(span[1]), words.weekday_of(span[2] or span[1])
        days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
    return tuple(days), "week"


def _named_day(
    found: dict[Meaning, Phrase], now: datetime, at: time, days_later: int, period: Period | None
) -> date | None:
    today, day = now.date(), None
    if phrase := found.get(Meaning.DATE):
        day = _date(phrase, today, period)
    elif phrase := found.get(Meaning.DAYS_AHEAD):
        day = today + timedelta(words.DAYS_AHEAD.get(phrase.part("name"), 0))
    elif phrase := found.get(Meaning.DURATION):
        days, seconds = divmod(parse_in(phrase.text).seconds or 0, 86400)
        if seconds:
            raise _not_understood(phrase.text)
        day = today + timedelta(days)
    if not (phrase := found.get(Meaning.WEEKDAY)):
        return day
    weekday = words.weekday_of(phrase.part("name"))
    if day and day.weekday() != weekday:
        raise ValueError(_("{day} is not a {weekday!r}").format(day=day, weekday=phrase.text))
    if not day and period in ("month", "year"):
        raise ValueError(_("give a date for it to repeat on, as in 'Jan 5 9am'"))
    if not day:
        day = today + timedelta((weekday - today.weekday()) % 7)
        has_passed = datetime.combine(day + timedelta(days_later), at) <= now
        if day == today and (has_passed or phrase.part("next")):
            day += timedelta(weeks=1)
    return day


def _date(phrase: Phrase, today: date, period: Period | None) -> date:
    """With no year, or no month, it is the next such date."""
    day, month, year = int(phrase.part("day")), phrase.part("month"), phrase.part("year")
    months = [words.MONTHS.get(month) or int(month)] if month else [*range(1, 13)]
    # So that "the 31st" of every month starts in February, if that is the next month.
    has_no_start = not year and period == ("year" if month else "month")
    years = [int(year)] if year else [_LEAP_YEAR] if has_no_start else _coming_years(today)
    if year and abs(int(year) - today.year) > FURTHEST_YEARS:
        raise ValueError(_("{text!r} is over a century away").format(text=phrase.text))
    for candidate in ((each, number, day) for each in years for number in months):
        with contextlib.suppress(ValueError):
            if date(*candidate) >= today or year or has_no_start:
                return date(*candidate)
    raise ValueError(_("there is no date {text!r}").format(text=phrase.text))


def _coming_years(today: date) -> list[int]:
    return [*range(today.year, today.year + 9)]  # as far as two leap years can lie apart
