"""Do Not Disturb, quiet hours and muted sources."""

import datetime
import math
from collections.abc import Mapping
from typing import NamedTuple

from .rules import QuietHours

# A clock may be corrected by this much without ending a period that has just begun.
_CORRECTION_SECONDS = 600


class Period(NamedTuple):
    """In Unix time. Knowing its start keeps a wrong clock from stretching it for years."""

    start: float
    end: float

    def holds(self, wall: float) -> bool:
        return self.start - _CORRECTION_SECONDS <= wall < self.end


NEVER = Period(math.inf, -math.inf)
ALWAYS = Period(-math.inf, math.inf)


class Dnd(NamedTuple):
    active: bool
    until: float | None
    quiet_hours: bool
    next_change: float  # when to look again


_OFF = Dnd(active=False, until=None, quiet_hours=False, next_change=math.inf)


class Controls(NamedTuple):
    """What the owner has switched by hand."""

    silence: Period = NEVER
    waiver: Period = NEVER  # quiet hours that the owner ended early
    muted: Mapping[str, str] = {}  # source ids and their names

    def dnd(self, hours: QuietHours | None, wall: float) -> Dnd:
        if not hours and self.silence == NEVER:
            return _OFF
        quiet, boundary = _quiet_at(hours, wall) if hours else (False, math.inf)
        quiet = quiet and not self.waiver.holds(wall)
        ends = [boundary] if quiet else []
        if self.silence.holds(wall):
            ends.append(self.silence.end)
        until = max(ends, default=math.inf)
        return Dnd(bool(ends), None if until == math.inf else until, quiet, min([boundary, *ends]))

    def silenced(self, seconds: float | None, wall: float) -> "Controls":
        period = ALWAYS if seconds is None else Period(wall, wall + seconds)
        return self._replace(silence=period, waiver=NEVER)

    def unsilenced(self, hours: QuietHours | None, wall: float) -> "Controls":
        quiet, end = _quiet_at(hours, wall) if hours else (False, math.inf)
        return self._replace(silence=NEVER, waiver=Period(wall, end) if quiet else NEVER)


def _quiet_at(hours: QuietHours, wall: float) -> tuple[bool, float]:
    """Whether these are quiet hours, and when that next changes."""
    today = datetime.date.fromtimestamp(wall)
    upcoming = [
        (moment, time is hours.end)
        for day in (today, today + datetime.timedelta(days=1))
        for time in hours
        if (moment := datetime.datetime.combine(day, time).timestamp()) > wall
    ]
    boundary, is_end = min(upcoming)
    return is_end, boundary
