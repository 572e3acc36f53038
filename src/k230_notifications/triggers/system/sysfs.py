"""Attributes of udev's devices. One that is absent, or whose sensor does not answer, is None."""

from typing import Any


def text(device: Any, name: str) -> str | None:
    value = device.attributes.get(name)
    return None if value is None else str(value.decode(errors="replace").strip())


def number(device: Any, name: str) -> int | None:
    value = text(device, name) or ""
    return int(value) if value.removeprefix("-").isdecimal() else None
