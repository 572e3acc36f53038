"""Timers that are right across suspend and clock changes, which asyncio's are not."""

import asyncio
import contextlib
import errno
import functools
import os
import time
from collections.abc import Callable

from . import libc

# Some hardware clocks (RTCs) cannot set an alarm a day or more ahead, and suspend then fails.
LONGEST_ALARM_SECONDS = 23 * 3600

_CLOCK_BOOTTIME_ALARM = 9
_NEVER = 2.0**33  # the year 2242; a timer must stay armed to be told of clock changes


def boot_time() -> float:
    """Seconds since boot. Counts time asleep and ignores clock changes."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


@functools.cache
def boot_id() -> str:
    with open("/proc/sys/kernel/random/boot_id") as file:
        return file.read().strip()


class WallTimer:
    """Calls `ring` at a Unix time, and also whenever the clock is set or the device resumes.

    `ring` must therefore check the time itself, and `set` the timer again.
    """

    def __init__(self, ring: Callable[[], None]) -> None:
        self._ring = ring
        self._loop = asyncio.get_running_loop()
        self._descriptor = libc.timerfd_create(time.CLOCK_REALTIME)
        self._loop.add_reader(self._descriptor, self._expired)
        self.set(None)

    def set(self, when: float | None) -> None:
        when = _NEVER if when is None else min(max(when, 1), _NEVER)
        flags = libc.TIMER_ABSOLUTE | libc.TIMER_CANCEL_ON_SET
        try:
            libc.timerfd_settime(self._descriptor, flags, when)
        except OSError as error:
            if error.errno != errno.ECANCELED:
                raise
            self._loop.call_soon(self._ring)  # the clock changed a moment ago

    def fileno(self) -> int:
        """Return the timer's descriptor, so that a program can keep the timer armed across exec."""
        return self._descriptor

    def close(self) -> None:
        self._loop.remove_reader(self._descriptor)
        os.close(self._descriptor)

    def _expired(self) -> None:
        with contextlib.suppress(OSError):  # ECANCELED is how a clock change arrives
            os.read(self._descriptor, 8)
        self._ring()


class WakeAlarm:
    """Wakes a suspended device at a `boot_time`, so that the program's other timers can ring.

    That takes CAP_WAKE_ALARM and an RTC that can wake the device. Without them `works` is False,
    and `set` does nothing.
    """

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._when: float | None = None
        self._descriptor: int | None = None
        with contextlib.suppress(OSError):
            # This fails if no RTC can wake the device, whereas creating the timer would succeed.
            time.clock_getres(_CLOCK_BOOTTIME_ALARM)
            self._descriptor = libc.timerfd_create(_CLOCK_BOOTTIME_ALARM)
            self._loop.add_reader(self._descriptor, lambda: self.set(self._when))

    @property
    def works(self) -> bool:
        return self._descriptor is not None

    def set(self, when: float | None) -> None:
        """Set the alarm, or disarm it if `when` is None or past.

        For a distant time, the device also wakes every 23 hours until then.
        """
        self._when, now = when, boot_time()
        step = min(when, now + LONGEST_ALARM_SECONDS) if when and when > now else 0
        if self._descriptor is not None:
            # Setting the timer also clears a past expiry, so the descriptor needs no read.
            libc.timerfd_settime(self._descriptor, libc.TIMER_ABSOLUTE, step)

    def fileno(self) -> int | None:
        """Return the timer's descriptor, so that a program can keep the timer armed across exec."""
        return self._descriptor

    def close(self) -> None:
        if self._descriptor is not None:
            self._loop.remove_reader(self._descriptor)
            os.close(self._descriptor)
            self._descriptor = None
