"""Grids of rows on which an hour, a minute or a date takes one tap."""

import calendar
from collections.abc import Callable, Iterator
from datetime import date, time

from ...base.language import _
from . import words
from .intents import Button, call
from .rows import Cell, Grid, Heading, Row

HOURS_IN_A_LINE = 6
QUARTERS = (0, 15, 30, 45)
MINUTE_STEP = 5


def time_rows(chosen: time, choose: Callable[[time], None]) -> Iterator[Row]:
    """The 24 hours, then the quarters between two buttons that step by five minutes."""

    def hour(number: int) -> Cell:
        text, intent = f"{number:02}", call(choose, chosen.replace(hour=number))
        return Cell(text, Button(text, intent, checked=number == chosen.hour))

    def quarter(minute: int) -> Cell:
        """The chosen quarter shows the very minute, such as :20."""
        is_chosen = minute <= chosen.minute < minute + 15
        text = f":{chosen.minute if is_chosen else minute:02}"
        intent = call(choose, chosen.replace(minute=minute))
        return Cell(text, Button(text, intent, checked=is_chosen))

    def step(label: str, glyph: str, minutes: int) -> Cell:
        stepped = chosen.replace(minute=(chosen.minute + minutes) % 60)
        return Cell("", Button(label, call(choose, stepped), glyph, glyph_only=True))

    for first in range(0, 24, HOURS_IN_A_LINE):
        yield Grid(f"hours {first}", tuple(map(hour, range(first, first + HOURS_IN_A_LINE))))
    quarters = map(quarter, QUARTERS)
    earlier = step(_("Minutes earlier"), "minus", -MINUTE_STEP)
    yield Grid("minutes", (earlier, *quarters, step(_("Minutes later"), "plus", MINUTE_STEP)))


def calendar_rows(
    today: date, months: int, chosen: date, choose: Callable[[date], None]
) -> Iterator[Row]:
    """The rest of this month and the months after it, one below the other."""

    def cell(day: date) -> Cell:
        intent = call(choose, day) if day >= today else None
        return Cell(str(day.day), Button(words.full_date(day), intent, checked=day == chosen))

    for later in range(months):
        years, month = divmod(today.month - 1 + later, 12)
        first = date(today.year + years, month + 1, 1)
        yield Heading(f"month {first}", first.strftime(_("%B %Y")))
        names = (Cell(name, Button(name, None)) for name in calendar.day_abbr)
        yield Grid(f"weekdays {first}", tuple(names))
        for week in calendar.Calendar().monthdatescalendar(first.year, first.month):
            if week[-1] >= today:
                days = (cell(day) if day.month == first.month else None for day in week)
                yield Grid(f"week {first} {week[0]}", tuple(days))
