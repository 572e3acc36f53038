"""The real clock: reading it, and hearing when it is due or has changed."""

import asyncio
import os
import time
from collections.abc import Callable

from ...base import libc
from ...base.wall_timer import WallTimer, boot_id, boot_time
from ..api.clock import Moment

_ZONE_FOLDER, _ZONE_FILE = b"/etc", b"localtime"
_WRITTEN_MOVED_OR_CREATED = 0x08 | 0x80 | 0x100  # from inotify(7)


def now() -> Moment:
    return Moment(time.time(), boot_time(), boot_id())


def watch_clock(changed: Callable[[], None]) -> None:
    """Calls back when the clock is set, the device resumes or the zone changes."""

    def jumped() -> None:
        timer.set(None)
        changed()

    def touched() -> None:
        if _ZONE_FILE in os.read(descriptor, 65536):
            time.tzset()
            changed()

    timer = WallTimer(jumped)
    descriptor = libc.inotify(_ZONE_FOLDER, _WRITTEN_MOVED_OR_CREATED)
    asyncio.get_running_loop().add_reader(descriptor, touched)
