"""Thermal zones. Through udev, because psutil skips them if there is any other sensor."""

from collections.abc import Iterator
from itertools import count, takewhile
from typing import Any, NamedTuple

import pyudev

from .sysfs import number, text

# At these the kernel suspends or powers off. The others only throttle, or start a fan.
_SERIOUS_TRIPS = ("hot", "critical")
# Firmware marks a trip point as unused with values such as -273, 0, 127 and 210.
_COOLEST_TRIP, _HOTTEST_TRIP = 45, 125
_COOLEST_READING, _HOTTEST_READING = -40, 125

_K230_ZONE = "canaan_thermal_zone"
_K230_VALID = 0x1000
# From the chip's 12-bit code to degrees, highest power first, as in its maker's SDK.
_K230_CURVE = (1.01472e-10, -1.10063e-6, 4.36150e-3, -7.10128, 3565.87)


class Zone(NamedTuple):
    degrees: float
    trip: float | None  # the lowest that is serious and believable


def read_zones() -> Iterator[Zone]:
    """Those whose sensor answers."""
    for zone in pyudev.Context().list_devices(subsystem="thermal"):
        if (degrees := celsius(text(zone, "type"), number(zone, "temp"))) is not None:
            yield Zone(degrees, _lowest_trip(zone))


def celsius(zone_type: str | None, reading: int | None) -> float | None:
    """Mainline gives millidegrees. The K230's vendor kernel gives its register, or 0."""
    if not reading:
        return None
    degrees = reading / 1000
    if zone_type == _K230_ZONE and reading & ~0xFFF == _K230_VALID:
        degrees = 0.0
        for coefficient in _K230_CURVE:
            degrees = degrees * (reading & 0xFFF) + coefficient
    return degrees if _COOLEST_READING <= degrees <= _HOTTEST_READING else None


def _lowest_trip(zone: Any) -> float | None:
    types = takewhile(bool, (text(zone, f"trip_point_{n}_type") for n in count()))
    trips = [
        (number(zone, f"trip_point_{n}_temp") or 0) / 1000
        for n, trip_type in enumerate(types)
        if trip_type in _SERIOUS_TRIPS
    ]
    return min((each for each in trips if _COOLEST_TRIP <= each <= _HOTTEST_TRIP), default=None)
