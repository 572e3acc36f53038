"""The device is hot."""

from datetime import timedelta
from typing import ClassVar

from ...base.language import _
from .. import Channel, Content, Context, NotificationType, Poll
from ..system.thermal import Zone, read_zones

USUAL_DEGREES = 85.0
COOLING_DEGREES = 10
TRIP_MARGIN_DEGREES = 5


def _limit(zone: Zone, configured: float) -> float:
    """A trip point says what the hardware is made for. The owner may ask to hear sooner."""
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
    standing = True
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
