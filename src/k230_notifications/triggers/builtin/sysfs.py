"""Reading devices in /sys, where each is a folder with a small file for each attribute."""

import contextlib
import os


def devices(subsystem: str) -> list[str]:
    """The folder of each device of a class, such as "thermal"."""
    with contextlib.suppress(FileNotFoundError):
        folder = f"/sys/class/{subsystem}"
        return [os.path.realpath(f"{folder}/{name}") for name in sorted(os.listdir(folder))]
    return []


def text(device: str, name: str) -> str | None:
    """Read an attribute. None if it is absent, or its sensor does not answer."""
    with contextlib.suppress(OSError), open(f"{device}/{name}", errors="replace") as file:
        return file.read().strip()
    return None


def number(device: str, name: str) -> int | None:
    value = text(device, name) or ""
    return int(value) if value.removeprefix("-").isdecimal() else None


def subsystems_above(device: str) -> list[str]:
    """The buses and classes through which a device is attached."""
    found = []
    while (device := os.path.dirname(device)) != "/":
        with contextlib.suppress(OSError):
            found.append(os.path.basename(os.readlink(f"{device}/subsystem")))
    return found


def size_in_words(count: int) -> str:
    """A number of bytes, in the decimal units that are printed on memory cards."""
    units = (("TB", 10**12), ("GB", 10**9), ("MB", 10**6))
    unit, size = next(((unit, size) for unit, size in units if count >= 2 * size), units[-1])
    return f"{count / size:.0f} {unit}"
