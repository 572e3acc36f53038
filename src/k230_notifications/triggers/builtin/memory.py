"""The alert for a device that is running out of RAM."""

import contextlib
import os
import re
from collections.abc import Iterator
from datetime import timedelta
from typing import ClassVar

from ...base.language import _
from ..api import Content, Context, NotificationType, Poll
from .sysfs import size_in_words


class Memory(NotificationType):
    id = "memory"
    source_name = _("Memory")
    trigger = Poll(timedelta(minutes=2), stored=False)
    image = "dialog-warning"
    ttl = timedelta(hours=1)
    settings: ClassVar = {"available_percent": 8.0}
    ranges: ClassVar = {"available_percent": (0, 100)}

    def should_fire(self, context: Context) -> bool:
        sizes = _fields("/proc/meminfo")
        available = _bytes(sizes["MemAvailable"])
        limit = _bytes(sizes["MemTotal"]) * context.settings["available_percent"] / 100
        if available >= 2 * limit and context.memory.pop("alerted", False):
            context.resolve()
        if available >= limit or context.memory:
            return False
        context.memory["alerted"] = True
        return True

    def content(self, context: Context) -> Content:
        """Suggest closing the owner's program that uses the most RAM."""
        size, name = max(_own_programs())
        body = _("Close an app. The largest is {name}, with {size}.")
        return Content(_("Memory is low"), body.format(name=name, size=size_in_words(size)))


def _own_programs() -> Iterator[tuple[int, str]]:
    """The resident size and the name of each of this user's processes."""
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        with contextlib.suppress(OSError, KeyError):  # the process ended, or is a kernel thread
            status = _fields(f"/proc/{pid}/status")
            if int(status["Uid"].split()[0]) == os.getuid():
                yield _bytes(status["VmRSS"]), status["Name"]


def _fields(path: str) -> dict[str, str]:
    with open(path, errors="replace") as file:
        return dict(re.findall(r"(\w+):\s*(.*)", file.read()))


def _bytes(kilobytes: str) -> int:
    return 1024 * int(kilobytes.removesuffix("kB"))
