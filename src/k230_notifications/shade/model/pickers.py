"""Pickers for a time and a date, built as grids so that each choice takes one tap."""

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


class TimePicker:
    """Picks a time from a grid of hours and quarter hours, with buttons to step by five minutes."""

    def __init__(self, chosen: time) -> None:
        self.time = chosen

    def rows(self) -> Iterator[Row]:
        for first in range(0, 24, HOURS_IN_A_LINE):
            hours = range(first, first + HOURS_IN_A_LINE)
            yield Grid(f"hours {first}", tuple(map(self._hour_cell, hours)))
        earlier = Button(_("Minutes earlier"), call(self._step, -MINUTE_STEP), "minus")
        later = Button(_("Minutes later"), call(self._step, MINUTE_STEP), "plus")
        quarters = map(self._quarter_cell, QUARTERS)
        yield Grid("minutes", (Cell("", earlier), *quarters, Cell("", later)))

    def _hour_cell(self, hour: int) -> Cell:
        text = f"{hour:02}"
        return Cell(text, Button(text, call(self._set_hour, hour), checked=hour == self.time.hour))

    def _quarter_cell(self, minute: int) -> Cell:
        """Return a quarter hour's cell. The selected cell shows the exact minute, such as :20."""
        is_chosen = minute <= self.time.minute < minute + 15
        text = f":{self.time.minute if is_chosen else minute:02}"
        return Cell(text, Button(text, call(self._set_minute, minute), checked=is_chosen))

    def _set_hour(self, hour: int) -> None:
        self.time = self.time.replace(hour=hour)

    def _set_minute(self, minute: int) -> None:
        self.time = self.time.replace(minute=minute)

    def _step(self, minutes: int) -> None:
        self._set_minute((self.time.minute + minutes) % 60)


def calendar_rows(
    today: date, months: int, chosen: date, choose: Callable[[date], None]
) -> Iterator[Row]:
    """Yield a calendar of `months` months, one below the other, starting at the current week."""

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
