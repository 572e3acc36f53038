"""The alert for a file system that is nearly full."""

import contextlib
import fcntl
import os
import sys
from collections.abc import Iterator
from datetime import timedelta
from typing import ClassVar

from ...base.language import _
from ..api import Channel, Content, Context, NotificationType, Poll
from .sysfs import size_in_words

PLENTY_BYTES = 2 * 10**9  # with this much free there is no alert, however large the disk

_SYSTEMS_OWN = ("/boot", "/efi")
# Requests and flags from linux/fs.h and linux/btrfs.h, as 64-bit machines number them.
_IMMUTABLE = 0x80086601, 0x10  # FS_IOC_GETFLAGS, FS_IMMUTABLE_FL
_READ_ONLY_SUBVOLUME = 0x80089419, 0x2  # BTRFS_IOC_SUBVOL_GETFLAGS, BTRFS_SUBVOL_RDONLY


class DiskSpace(NotificationType):
    id = "disk-space"
    source_name = _("Disk space")
    trigger = Poll(timedelta(minutes=10), stored=False)
    channel = Channel(private=False)
    image = "drive-harddisk"
    settings: ClassVar = {"free_percent": 5.0}
    ranges: ClassVar = {"free_percent": (0, 100)}

    def should_fire(self, context: Context) -> bool:
        alerted, still_full = context.memory.get("alerted", []), []
        self._full = {}
        for place, total, free in _usages():
            limit = min(PLENTY_BYTES, total * context.settings["free_percent"] / 100)
            name = os.fsencode(place).decode(errors="replace")
            if name in alerted and free < 2 * limit:
                still_full.append(name)
            elif free < limit:
                self._full[name] = free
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


def _usages() -> Iterator[tuple[str, int, int]]:
    """Yield the mount point, size and free bytes of each disk where the owner can delete files."""
    on_disks = {row[0] for row in _table("/proc/filesystems") if row[0] != "nodev"} | {"zfs"}
    seen, writable = set(), _mounted_writable("self") | _mounted_writable("1")
    mounts = sorted(_table("/proc/self/mounts"), key=lambda row: len(row[1]))
    for device, place, kind, *_rest in mounts:
        is_systems = any(f"{place}/".startswith(f"{each}/") for each in _SYSTEMS_OWN)
        if kind not in on_disks or device in seen or is_systems or place not in writable:
            continue
        with contextlib.suppress(OSError):
            if os.path.isdir(place) and not _refuses_writes(place):
                seen.add(device)
                usage = os.statvfs(place)
                yield place, usage.f_blocks * usage.f_frsize, usage.f_bavail * usage.f_frsize


def _mounted_writable(process: str) -> set[str]:
    """Return the mount points that are writable as a process ("self", or a pid) sees them.

    Our systemd sandbox makes most mounts look read-only, so the caller asks about pid 1 too.
    """
    try:
        modes = {row[1]: row[3] for row in _table(f"/proc/{process}/mounts")}  # the last mount wins
    except OSError:  # /proc hides other users' processes, so go by each file system's own mode
        modes = {row[4]: row[-1] for row in _table("/proc/self/mountinfo")}
    return {place for place, mode in modes.items() if mode.split(",")[0] == "rw"}


def _table(path: str) -> list[list[str]]:
    """The rows of a file in /proc, where a space within a field is written as an octal escape."""
    with open(path, "rb") as file:
        return [
            [os.fsdecode(field.decode("unicode_escape").encode("latin-1")) for field in row.split()]
            for row in file
        ]


def _refuses_writes(place: str) -> bool:
    """Whether a mount refuses writes despite being `rw`, as an image-based system's root does."""
    return _has_flag(place, *_IMMUTABLE) or _has_flag(place, *_READ_ONLY_SUBVOLUME)


def _has_flag(place: str, request: int, flag: int) -> bool:
    # The ioctl fails on a file system that has no such flags, which counts as "not set".
    with contextlib.suppress(OSError), contextlib.ExitStack() as held:
        descriptor = os.open(place, os.O_RDONLY | os.O_DIRECTORY)
        held.callback(os.close, descriptor)
        return bool(
            int.from_bytes(fcntl.ioctl(descriptor, request, bytes(8)), sys.byteorder) & flag
        )
    return False
