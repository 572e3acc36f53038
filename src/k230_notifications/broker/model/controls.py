"""Do Not Disturb, quiet hours, and the owner's switches for each source."""

import datetime
import math
from collections.abc import Mapping
from typing import NamedTuple

from .events import PreviewLevel, Source
from .rules import QuietHours

# A clock may be corrected by this much without ending a period that has just begun.
_CORRECTION_SECONDS = 600
MORNING = datetime.time(7)  # for an owner with no quiet hours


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


class Mute(NamedTuple):
    name: str
    period: Period = ALWAYS


class Controls(NamedTuple):
    """What the owner has switched by hand."""

    silence: Period = NEVER
    waiver: Period = NEVER  # quiet hours that the owner ended early
    muted: Mapping[str, Mute] = {}  # by source id
    previews: Mapping[str, PreviewLevel] = {}

    def mutes(self, wall: float) -> dict[str, Mute]:
        return {each: mute for each, mute in self.muted.items() if mute.period.holds(wall)}

    def is_muted(self, source: Source, wall: float) -> bool:
        return bool(self.muted) and any(
            each in self.muted and self.muted[each].period.holds(wall) for each in source.ids
        )

    def preview_of(self, source: Source) -> PreviewLevel | None:
        if not self.previews:
            return None
        return next((self.previews[each] for each in source.ids if each in self.previews), None)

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
        return self._replace(silence=period_of(seconds, wall), waiver=NEVER)

    def unsilenced(self, hours: QuietHours | None, wall: float) -> "Controls":
        quiet, end = _quiet_at(hours, wall) if hours else (False, math.inf)
        return self._replace(silence=NEVER, waiver=Period(wall, end) if quiet else NEVER)


def period_of(seconds: float | None, wall: float) -> Period:
    return ALWAYS if seconds is None else Period(wall, wall + seconds)


def seconds_to_morning(hours: QuietHours | None, wall: float) -> float:
    """Until the quiet hours next end, if they end before noon."""
    morning = hours.end if hours and hours.end.hour < 12 else MORNING
    return _next_time(morning, wall) - wall


def _quiet_at(hours: QuietHours, wall: float) -> tuple[bool, float]:
    """Whether these are quiet hours, and when that next changes."""
    start, end = _next_time(hours.start, wall), _next_time(hours.end, wall)
    return end < start, min(start, end)


def _next_time(time: datetime.time, wall: float) -> float:
    today = datetime.date.fromtimestamp(wall)
    days = (today, today + datetime.timedelta(days=1))
    return next(
        at for day in days if (at := datetime.datetime.combine(day, time).timestamp()) > wall
    )
