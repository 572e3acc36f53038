"""`WakeAlarm`, as the kernel sees it. The tests swap in the boot clock, which needs no RTC."""

import asyncio
import re
import time
from pathlib import Path

import pytest

from k230_notifications.base import wall_timer
from k230_notifications.base.wall_timer import WakeAlarm, boot_time

DAY = 86400


@pytest.fixture(autouse=True)
def no_rtc_needed(monkeypatch):
    monkeypatch.setattr(wall_timer, "_CLOCK_BOOTTIME_ALARM", time.CLOCK_BOOTTIME)


def seconds_ahead(alarm):
    """Return the seconds until the alarm's timer expires, or zero if it is disarmed."""
    details = Path(f"/proc/self/fdinfo/{alarm._descriptor}").read_text()
    seconds, nanoseconds = re.search(r"it_value: \((\d+), (\d+)\)", details).groups()
    return int(seconds) + int(nanoseconds) / 1e9


def test_it_is_disarmed_when_idle_and_never_armed_a_day_ahead():
    async def main():
        alarm = WakeAlarm()
        assert alarm.works and seconds_ahead(alarm) == 0
        alarm.set(boot_time() + 3600)
        assert 3000 < seconds_ahead(alarm) <= 3600
        alarm.set(boot_time() + 400 * DAY)
        assert DAY / 2 < seconds_ahead(alarm) < DAY
        alarm.set(None)
        assert seconds_ahead(alarm) == 0
        alarm.close()

    asyncio.run(main())


def test_a_distant_time_is_reached_in_steps(monkeypatch):
    async def main():
        alarm = WakeAlarm()
        with monkeypatch.context() as patch:
            patch.setattr(wall_timer, "LONGEST_ALARM_SECONDS", 0.01)
            alarm.set(boot_time() + 3600)
        async with asyncio.timeout(30):
            while seconds_ahead(alarm) < 3000:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
        alarm.close()

    asyncio.run(main())


def test_with_no_such_clock_it_does_nothing(monkeypatch):
    async def main():
        alarm = WakeAlarm()
        alarm.set(boot_time() + 60)
        assert not alarm.works

    monkeypatch.setattr(wall_timer, "_CLOCK_BOOTTIME_ALARM", 99)
    asyncio.run(main())
