"""A timer that is right across suspend and clock changes, which asyncio's are not."""

import asyncio
import contextlib
import errno
import functools
import os
import time
from collections.abc import Callable

from . import libc

CLOCK_REALTIME_ALARM = 8
_ABSOLUTE, _CANCEL_ON_SET = 1, 2
_NEVER = 2.0**33  # the year 2242; a disarmed timer would not hear of clock changes


def boot_time() -> float:
    """Seconds since boot. Counts time asleep and ignores clock changes."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


@functools.cache
def boot_id() -> str:
    with open("/proc/sys/kernel/random/boot_id") as file:
        return file.read().strip()


class WallTimer:
    """Calls `ring` at a Unix time, and also whenever the clock is set or the device resumes.

    So `ring` must look at the time itself, and `set` the timer again. With the clock
    CLOCK_REALTIME_ALARM it also wakes a suspended device, given CAP_WAKE_ALARM and an RTC
    that can; without those, OSError.
    """

    def __init__(self, ring: Callable[[], None], clock: int = time.CLOCK_REALTIME) -> None:
        self._ring = ring
        self._loop = asyncio.get_running_loop()
        self._descriptor = libc.timerfd_create(clock)
        self._loop.add_reader(self._descriptor, self._expired)
        self.set(None)

    def set(self, when: float | None) -> None:
        when = _NEVER if when is None else min(max(when, 1), _NEVER)
        try:
            libc.timerfd_settime(self._descriptor, _ABSOLUTE | _CANCEL_ON_SET, when)
        except OSError as error:
            if error.errno != errno.ECANCELED:
                raise
            self._loop.call_soon(self._ring)  # the clock changed a moment ago

    def close(self) -> None:
        self._loop.remove_reader(self._descriptor)
        os.close(self._descriptor)

    def _expired(self) -> None:
        with contextlib.suppress(OSError):  # ECANCELED is how a clock change arrives
            os.read(self._descriptor, 8)
        self._ring()
