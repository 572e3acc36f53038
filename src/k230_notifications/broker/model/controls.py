"""The owner's switches: Do Not Disturb, quiet hours, and what each source may do.

A switch is set by a command or in the shade, is stored, and outranks the configuration files.
"""

import datetime
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar

from ...wire.switch_messages import Hours
from ...wire.switches import DAYS
from .events import PreviewLevel, Source
from .rules import QuietHours, QuietWeek

T = TypeVar("T")

# The clock may be set back by this much without ending a period that has just begun.
_CORRECTION_SECONDS = 600
MORNING = datetime.time(7)  # when morning starts, if no quiet hours end that morning


class Period(NamedTuple):
    """A span of Unix time. It has a start so that a clock set years back does not prolong it."""

    start: float
    end: float

    def holds(self, wall: float) -> bool:
        return self.start - _CORRECTION_SECONDS <= wall < self.end


NEVER = Period(math.inf, -math.inf)
ALWAYS = Period(-math.inf, math.inf)


class Dnd(NamedTuple):
    """Do Not Disturb at one moment."""

    active: bool
    until: float | None
    quiet_hours: bool
    next_change: float  # the Unix time at which this state may next change


_OFF = Dnd(active=False, until=None, quiet_hours=False, next_change=math.inf)


class Mute(NamedTuple):
    name: str
    period: Period = ALWAYS


class Controls(NamedTuple):
    """What the owner has switched by hand. The mappings by source have its id as their key."""

    silence: Period = NEVER  # when Do Not Disturb is switched on by hand
    waiver: Period = NEVER  # quiet hours that the owner ended early
    shell_dnd: bool = False  # another shell's Do Not Disturb switch, which that shell stores
    # Quiet hours by weekday, which override the configuration file's.
    quiet_days: Mapping[int, QuietHours | None] = {}
    alarms: bool = True  # whether alarms ring through Do Not Disturb
    second_calls: bool = True  # whether a caller's second call rings through Do Not Disturb
    all_previews: PreviewLevel | None = None
    muted: Mapping[str, Mute] = {}
    unmuted: Mapping[str, bool] = {}  # sources that the owner unmuted although a rule mutes them
    previews: Mapping[str, PreviewLevel] = {}
    sounds: Mapping[str, bool] = {}
    breakthroughs: Mapping[str, bool] = {}

    def mutes(self, wall: float) -> dict[str, Mute]:
        return {each: mute for each, mute in self.muted.items() if mute.period.holds(wall)}

    def is_muted(self, source: Source, wall: float) -> bool:
        return bool(self.muted) and any(
            each in self.muted and self.muted[each].period.holds(wall) for each in source.ids
        )

    def preview_of(self, source: Source) -> PreviewLevel | None:
        return switch_of(source, self.previews)

    def quiet_week(self, configured: QuietWeek) -> QuietWeek:
        return {**configured, **self.quiet_days}

    def dnd(self, configured: QuietWeek, wall: float) -> Dnd:
        if not (configured or self.quiet_days or self.shell_dnd) and self.silence == NEVER:
            return _OFF
        quiet, boundary = _quiet_at(self.quiet_week(configured), wall)
        quiet = quiet and not self.waiver.holds(wall)
        ends = [boundary] if quiet else []
        if self.silence.holds(wall):
            ends.append(self.silence.end)
        if self.shell_dnd:
            ends.append(math.inf)
        until = max(ends, default=math.inf)
        return Dnd(bool(ends), None if until == math.inf else until, quiet, min([boundary, *ends]))

    def silenced(self, seconds: float | None, wall: float) -> "Controls":
        return self._replace(silence=period_of(seconds, wall), waiver=NEVER)

    def unsilenced(self, configured: QuietWeek, wall: float) -> "Controls":
        """End Do Not Disturb, whatever its cause, until that cause next begins."""
        quiet, end = _quiet_at(self.quiet_week(configured), wall)
        waiver = Period(wall, end) if quiet else NEVER
        return self._replace(silence=NEVER, waiver=waiver, shell_dnd=False)

    def seconds_to_morning(self, configured: QuietWeek, wall: float) -> float:
        """Return the seconds until quiet hours end next morning, or else until `MORNING`."""
        today = datetime.date.fromtimestamp(wall)
        periods = _quiet_periods(self.quiet_week(configured), wall)
        ends = [datetime.datetime.fromtimestamp(period.end) for period in periods]
        mornings = {end.date(): end for end in ends if end.hour < 12}
        days = (today, today + datetime.timedelta(days=1))
        times = (mornings.get(day, datetime.datetime.combine(day, MORNING)) for day in days)
        return next(at for each in times if (at := each.timestamp()) > wall) - wall


def switch_of(source: Source, by_source: Mapping[str, T]) -> T | None:
    """Return the source's own switch, or else the switch of its parent source."""
    if not by_source:
        return None
    return next((by_source[each] for each in source.ids if each in by_source), None)


def period_of(seconds: float | None, wall: float) -> Period:
    return ALWAYS if seconds is None else Period(wall, wall + seconds)


def week_view(week: QuietWeek) -> dict[str, Hours | None]:
    """Return the quiet hours as the protocol writes them."""
    view: dict[str, Hours | None] = dict.fromkeys(DAYS)
    for day, name in enumerate(DAYS):
        if hours := week.get(day):
            view[name] = {"from": f"{hours.start:%H:%M}", "until": f"{hours.end:%H:%M}"}
    return view


def _quiet_at(week: QuietWeek, wall: float) -> tuple[bool, float]:
    """Return whether these are quiet hours, and when that next changes."""
    quiet_until = wall
    for start, end in _quiet_periods(week, wall):
        if start > quiet_until:
            return (True, quiet_until) if quiet_until > wall else (False, start)
        quiet_until = max(quiet_until, end)  # one day's hours may run into the next day's
    return (True, quiet_until) if quiet_until > wall else (False, math.inf)


def _quiet_periods(week: QuietWeek, wall: float) -> Iterator[Period]:
    """Yield, in order, the quiet periods that start from yesterday to a week on, in local time."""
    today = datetime.date.fromtimestamp(wall)
    for offset in range(-1, 8):
        day = today + datetime.timedelta(days=offset)
        if hours := week.get(day.weekday()):
            last_day = day + datetime.timedelta(days=hours.end < hours.start)
            yield Period(
                datetime.datetime.combine(day, hours.start).timestamp(),
                datetime.datetime.combine(last_day, hours.end).timestamp(),
            )
