"""Time, on a device whose clock may start wrong, jump, or change zone. No I/O."""

import bisect
from collections.abc import Container, Iterable
from datetime import datetime, time, timedelta
from typing import NamedTuple

DAY_SECONDS = 86400
YEAR_SECONDS = 366 * DAY_SECONDS
# A device that wakes ten years late more likely has a wrong clock, so it waits for a better one.
IMPLAUSIBLE_SECONDS = 10 * YEAR_SECONDS
CLOCK_PATIENCE_SECONDS = 3600


class Moment(NamedTuple):
    wall: float  # Unix time
    boot: float  # seconds since boot, sleep included
    boot_id: str

    def local(self) -> datetime:
        return local(self.wall)

    @property
    def booted(self) -> float:
        """The Unix time of the boot, by the clock as it was at this moment."""
        return self.wall - self.boot

    def since(self, earlier: "Moment") -> float:
        """Within one boot, no change of the clock affects this."""
        same_boot = self.boot_id == earlier.boot_id
        return self.boot - earlier.boot if same_boot else self.wall - earlier.wall

    def place(self, earlier: "Moment") -> float:
        """The Unix time of an earlier moment, mended if the clock was plainly wrong then or now."""
        if self.boot_id != earlier.boot_id:
            return earlier.wall if earlier.wall < self.wall + DAY_SECONDS else self.booted
        counted_back = self.wall - self.since(earlier)
        plausible = -DAY_SECONDS < counted_back - earlier.wall < YEAR_SECONDS
        return earlier.wall if plausible else counted_back


def local(wall: float) -> datetime:
    return datetime.fromtimestamp(wall).astimezone()


def unix_time(when: datetime) -> float:
    """A time that DST skips becomes the next valid one. Of a repeated one, `fold` chooses."""
    late, early = when.replace(fold=0).timestamp(), when.replace(fold=1).timestamp()
    if late <= early:
        return when.timestamp()
    shown = when.replace(tzinfo=None)
    seconds = range(int(early), int(late) + 1)

    def has_passed(second: int) -> bool:
        return datetime.fromtimestamp(second, when.tzinfo).replace(tzinfo=None) >= shown

    return seconds[bisect.bisect_left(seconds, True, key=has_passed)]


def next_of(
    times: Iterable[time], after: datetime, weekdays: Container[int] = range(7)
) -> datetime:
    """The first of these local times of day that is later than `after`. Monday is 0."""
    start, in_order = after.timestamp(), sorted(times)
    today = local(start).date()
    days = (today + timedelta(days=count) for count in range(8))
    moments = (
        unix_time(datetime.combine(day, each))
        for day in days
        if day.weekday() in weekdays
        for each in in_order
    )
    return local(next(moment for moment in moments if moment > start))
