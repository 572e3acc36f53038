"""A file system is nearly full."""

import contextlib
import os
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any, ClassVar

import psutil

from ...base.language import _
from .. import Channel, Content, Context, NotificationType, Poll
from ..sizes import size_in_words

PLENTY_BYTES = 2 * 10**9  # on a large disk, a small share is still room to work in
_SYSTEMS_OWN = ("/boot", "/efi")


def usages() -> Iterator[tuple[str, Any]]:
    """Each file system on which the owner could make room, once."""
    # The unit's sandbox makes every mount read-only, so ask about the file system itself.
    mounts = [line.split() for line in Path("/proc/self/mountinfo").read_bytes().splitlines()]
    seen = {os.fsdecode(mount[-2]) for mount in mounts if mount[-1].split(b",")[0] == b"ro"}
    for partition in sorted(psutil.disk_partitions(), key=lambda each: len(each.mountpoint)):
        if partition.device not in seen and not partition.mountpoint.startswith(_SYSTEMS_OWN):
            seen.add(partition.device)
            with contextlib.suppress(OSError):
                yield partition.mountpoint, psutil.disk_usage(partition.mountpoint)


class DiskSpace(NotificationType):
    id = "disk-space"
    trigger = Poll(timedelta(minutes=10), stored=False)
    channel = Channel(private=False)
    image = "drive-harddisk"
    settings: ClassVar = {"free_percent": 5.0}

    def should_fire(self, context: Context) -> bool:
        alerted, still_full = context.memory.get("alerted", []), []
        self._full = {}
        for place, usage in usages():
            limit = min(PLENTY_BYTES, usage.total * context.settings["free_percent"] / 100)
            name = os.fsencode(place).decode(errors="replace")
            if name in alerted and usage.free < 2 * limit:
                still_full.append(name)
            elif usage.free < limit:
                self._full[name] = usage.free
        for name in set(alerted) - set(still_full):
            context.resolve(name)
        if alerted or self._full:
            context.memory["alerted"] = sorted([*still_full, *self._full])
        return bool(self._full)

    def content(self, context: Context) -> list[Content]:
        body = _("{place} has {size} left. Delete some files.")
        return [
            Content(
                _("Storage almost full"), body.format(place=name, size=size_in_words(free)), name
            )
            for name, free in self._full.items()
        ]
