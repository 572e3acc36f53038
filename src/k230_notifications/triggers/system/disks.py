"""The file systems on which the owner can make room."""

import contextlib
import fcntl
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

_SYSTEMS_OWN = ("/boot", "/efi")
# Requests and flags from linux/fs.h and linux/btrfs.h, as 64-bit machines number them.
_IMMUTABLE = 0x80086601, 0x10  # FS_IOC_GETFLAGS, FS_IMMUTABLE_FL
_READ_ONLY_SUBVOLUME = 0x80089419, 0x2  # BTRFS_IOC_SUBVOL_GETFLAGS, BTRFS_SUBVOL_RDONLY


def usages() -> Iterator[tuple[str, Any]]:
    """Each file system once, by the shortest of its mount points that takes writes."""
    seen, writable = set(), _mounted_writable("self") | _mounted_writable("1")
    for partition in sorted(psutil.disk_partitions(), key=lambda each: len(each.mountpoint)):
        place = partition.mountpoint
        is_systems = any(Path(place).is_relative_to(each) for each in _SYSTEMS_OWN)
        if partition.device in seen or is_systems or place not in writable:
            continue
        with contextlib.suppress(OSError):
            if os.path.isdir(place) and not _refuses_writes(place):
                seen.add(partition.device)
                yield place, psutil.disk_usage(place)


def _mounted_writable(process: str) -> set[str]:
    """The unit's sandbox makes every mount read-only, which process 1 sees past."""
    try:
        rows = map(bytes.split, Path("/proc", process, "mounts").read_bytes().splitlines())
    except OSError:  # /proc is mounted with hidepid
        return _superblocks_writable()
    modes = {_unescaped(row[1]): row[3].split(b",")[0] for row in rows}  # the topmost wins
    return {place for place, mode in modes.items() if mode == b"rw"}


def _superblocks_writable() -> set[str]:
    rows = map(bytes.split, Path("/proc/self/mountinfo").read_bytes().splitlines())
    return {_unescaped(row[4]) for row in rows if row[-1].split(b",")[0] == b"rw"}


def _unescaped(field: bytes) -> str:
    return os.fsdecode(field.decode("unicode_escape").encode("latin-1"))


def _refuses_writes(place: str) -> bool:
    """As an image-based system's root does, although it is mounted `rw`."""
    return _has_flag(place, *_IMMUTABLE) or _has_flag(place, *_READ_ONLY_SUBVOLUME)


def _has_flag(place: str, request: int, flag: int) -> bool:
    with contextlib.suppress(OSError), contextlib.ExitStack() as held:  # most have no such flags
        descriptor = os.open(place, os.O_RDONLY | os.O_DIRECTORY)
        held.callback(os.close, descriptor)
        return bool(struct.unpack("Q", fcntl.ioctl(descriptor, request, bytes(8)))[0] & flag)
    return False
