"""Time, on a device whose clock may start wrong, jump, or change zone."""

import bisect
import time
from datetime import datetime
from typing import NamedTuple

DAY_SECONDS = 86400
YEAR_SECONDS = 366 * DAY_SECONDS
# If something seems over ten years overdue, the clock is probably wrong. It then fires no sooner
# than an hour after boot, which leaves time for the clock to be corrected.
IMPLAUSIBLE_SECONDS = 10 * YEAR_SECONDS
CLOCK_PATIENCE_SECONDS = 3600


class Moment(NamedTuple):
    """A time on both the wall clock and the boot clock, so that clock changes can be measured."""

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
        """Seconds since an earlier moment. Within one boot, setting the clock has no effect."""
        same_boot = self.boot_id == earlier.boot_id
        return self.boot - earlier.boot if same_boot else self.wall - earlier.wall

    def wall_time_of(self, earlier: "Moment") -> float:
        """Return the Unix time of an earlier moment, allowing for a clock that was far wrong then.

        Usually this is `earlier.wall`. If the clock has since been set back by over a day, or
        forward by over a year, the elapsed time is subtracted from the present clock instead. A
        moment of another boot that lies over a day in the future is taken as the start of this
        boot.
        """
        if self.boot_id != earlier.boot_id:
            return earlier.wall if earlier.wall < self.wall + DAY_SECONDS else self.booted
        counted_back = self.wall - self.since(earlier)
        plausible = -DAY_SECONDS < counted_back - earlier.wall < YEAR_SECONDS
        return earlier.wall if plausible else counted_back


def now() -> Moment:
    with open("/proc/sys/kernel/random/boot_id") as file:
        return Moment(time.time(), time.clock_gettime(time.CLOCK_BOOTTIME), file.read().strip())


def local(wall: float) -> datetime:
    return datetime.fromtimestamp(wall).astimezone()


def unix_time(when: datetime) -> float:
    """Convert to Unix time. If summer time skips from 02:00 to 03:00, 02:30 counts as 03:00."""
    late, early = when.replace(fold=0).timestamp(), when.replace(fold=1).timestamp()
    if late <= early:  # `late` exceeds `early` only for a time that does not exist
        return when.timestamp()
    shown = when.replace(tzinfo=None)
    seconds = range(int(early), int(late) + 1)

    def has_passed(second: int) -> bool:
        return datetime.fromtimestamp(second, when.tzinfo).replace(tzinfo=None) >= shown

    return seconds[bisect.bisect_left(seconds, True, key=has_passed)]
