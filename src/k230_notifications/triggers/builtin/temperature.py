"""The device is hot."""

from datetime import timedelta
from typing import Any, ClassVar

import pyudev

from ...base.language import _
from .. import Channel, Content, Context, NotificationType, Poll
from ..sysfs import number, text

COOLING_DEGREES = 10
TRIP_MARGIN_DEGREES = 5

_K230_ZONE = "canaan_thermal_zone"
_K230_VALID = 0x1000
# From the chip's 12-bit code to degrees, highest power first, as in its maker's SDK.
_K230_CURVE = (1.01472e-10, -1.10063e-6, 4.36150e-3, -7.10128, 3565.87)


def celsius(zone_type: str | None, reading: int | None) -> float | None:
    """Mainline gives millidegrees. The K230's vendor kernel gives its register, or 0."""
    if not reading:
        return None
    degrees = reading / 1000
    if zone_type == _K230_ZONE and reading & ~0xFFF == _K230_VALID:
        degrees = 0.0
        for coefficient in _K230_CURVE:
            degrees = degrees * (reading & 0xFFF) + coefficient
    return degrees if -40 <= degrees <= 125 else None


def _limit(zone: Any, configured: float) -> float:
    """Hardware that is made to run hotter than the setting says so with a trip point."""
    trips = [
        (number(zone, f"trip_point_{n}_temp") or 0) / 1000 - TRIP_MARGIN_DEGREES
        for n in range(8)
        if text(zone, f"trip_point_{n}_type") == "critical"
    ]
    return max([configured, *trips])


class Temperature(NotificationType):
    id = "temperature"
    trigger = Poll(timedelta(minutes=2), stored=False)
    channel = Channel("important", private=False)
    image = "dialog-warning"
    settings: ClassVar = {"celsius": 85.0}

    def should_fire(self, context: Context) -> bool:
        # Through udev, because psutil skips the zones if there is any other sensor.
        excesses = [
            (degrees - _limit(zone, context.settings["celsius"]), degrees)
            for zone in pyudev.Context().list_devices(subsystem="thermal")
            if (degrees := celsius(text(zone, "type"), number(zone, "temp"))) is not None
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
