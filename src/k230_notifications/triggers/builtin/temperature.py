"""The alert for a device that is too hot."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import count, takewhile
from typing import ClassVar, NamedTuple

from ...base.language import _
from ..api import Channel, Content, Context, NotificationType, Poll
from .sysfs import devices, number, text

USUAL_DEGREES = 85.0
COOLING_DEGREES = 10
TRIP_MARGIN_DEGREES = 5

# At these trip points the kernel suspends or powers off. Others only throttle, or start a fan.
_SERIOUS_TRIPS = ("hot", "critical")
# Firmware marks a trip point as unused with values such as -273, 0, 127 and 210.
_COOLEST_TRIP, _HOTTEST_TRIP = 45, 125
_COOLEST_READING, _HOTTEST_READING = -40, 125

_K230_ZONE = "canaan_thermal_zone"
_K230_VALID = 0x1000
# The polynomial from the sensor's 12-bit code to degrees, highest power first, from its SDK.
_K230_CURVE = (1.01472e-10, -1.10063e-6, 4.36150e-3, -7.10128, 3565.87)


class Zone(NamedTuple):
    degrees: float
    trip: float | None  # the lowest temperature at which the kernel suspends or powers off


def read_zones() -> Iterator[Zone]:
    """The thermal zones whose sensor answers."""
    for zone in devices("thermal"):
        if (degrees := celsius(text(zone, "type"), number(zone, "temp"))) is not None:
            yield Zone(degrees, _lowest_trip(zone))


def celsius(zone_type: str | None, reading: int | None) -> float | None:
    """Convert a sensor's reading to degrees Celsius, or None if it is zero or implausible.

    A reading is in millidegrees, except that the K230's vendor kernel gives a raw register.
    """
    if not reading:
        return None
    degrees = reading / 1000
    if zone_type == _K230_ZONE and reading & ~0xFFF == _K230_VALID:
        degrees = 0.0
        for coefficient in _K230_CURVE:
            degrees = degrees * (reading & 0xFFF) + coefficient
    return degrees if _COOLEST_READING <= degrees <= _HOTTEST_READING else None


def _lowest_trip(zone: str) -> float | None:
    types = takewhile(bool, (text(zone, f"trip_point_{n}_type") for n in count()))
    trips = [
        (number(zone, f"trip_point_{n}_temp") or 0) / 1000
        for n, trip_type in enumerate(types)
        if trip_type in _SERIOUS_TRIPS
    ]
    return min((each for each in trips if _COOLEST_TRIP <= each <= _HOTTEST_TRIP), default=None)


def _limit(zone: Zone, configured: float) -> float:
    """Return the temperature at which to alert for a zone.

    With a trip point (where the kernel suspends or powers off), that is 5 degrees below the trip
    point, or `configured` if the owner changed it to something lower. With none, it is
    `configured`.
    """
    if zone.trip is None:
        return configured
    before_trip = zone.trip - TRIP_MARGIN_DEGREES
    return before_trip if configured == USUAL_DEGREES else min(configured, before_trip)


class Temperature(NotificationType):
    id = "temperature"
    source_name = _("Temperature")
    trigger = Poll(timedelta(minutes=2), stored=False)
    channel = Channel("important", private=False)
    image = "dialog-warning"
    settings: ClassVar = {"celsius": USUAL_DEGREES}
    ranges: ClassVar = {"celsius": (20, 125)}

    def should_fire(self, context: Context) -> bool:
        excesses = [
            (zone.degrees - _limit(zone, context.settings["celsius"]), zone.degrees)
            for zone in read_zones()
        ]
        if not excesses:
            return False
        excess, self._degrees = max(excesses)
        if excess <= -COOLING_DEGREES and context.memory.pop("alerted", False):
            context.resolve()
        if excess < 0 or context.memory:
            return False
        context.memory["alerted"] = True
        return True

    def content(self, context: Context) -> Content:
        body = _("It is at {degrees:.0f} °C. Close busy apps, and let it cool.")
        return Content(_("The device is hot"), body.format(degrees=self._degrees))
