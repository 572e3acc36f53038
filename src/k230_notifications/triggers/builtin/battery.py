"""Battery low and critical: one alert for each level in a discharge, however the charger flaps."""

from datetime import timedelta
from typing import Any, ClassVar, NamedTuple

import pyudev

from ...base.language import _
from .. import Channel, Content, Context, Device, NotificationType
from ..sysfs import number, text

RECOVERY_PERCENT = 5  # a level alerts again only after the charge has risen this far above it
LAST_PERCENT = 2


class Power(NamedTuple):
    percent: int
    draining: bool


def read_power() -> Power | None:
    """Through udev, because psutil knows a battery by its name, and misses `bq27220-0`."""
    found = pyudev.Context().list_devices(subsystem="power_supply")
    supplies = [each for each in found if text(each, "scope") != "Device"]  # not a mouse's
    batteries = [
        each
        for each in supplies
        if text(each, "type") == "Battery" and number(each, "present") != 0
    ]
    charges = [charge for each in batteries if (charge := number(each, "capacity")) is not None]
    if not charges:
        return None
    percent = max(0, min(100, sum(charges) // len(charges)))
    # Chargers first: the board's gauge has said "Full" while discharging.
    chargers = [state for each in supplies if (state := _online(each)) is not None]
    plugged = any(chargers or (text(each, "status") == "Charging" for each in batteries))
    outrun = percent <= LAST_PERCENT and all(_is_discharging(each) for each in batteries)
    return Power(percent, draining=outrun or not plugged)


def _online(supply: Any) -> int | None:
    return None if text(supply, "type") == "Battery" else number(supply, "online")


def _is_discharging(battery: Any) -> bool:
    return (number(battery, "current_now") or 0) < 0 and text(battery, "status") != "Charging"


class _Battery(NotificationType):
    # Some gauges change their capacity without an event.
    trigger = Device("power_supply", recheck=timedelta(minutes=2))

    def _look(self, context: Context) -> Power | None:
        power = read_power()
        self._percent = power.percent if power else 0
        if power and power.percent >= context.settings["percent"] + RECOVERY_PERCENT:
            if context.memory.get("showing"):
                context.resolve()
            context.memory.clear()
        return power


class BatteryLow(_Battery):
    id = "battery-low"
    channel = Channel("important", private=False)
    image = "battery-low"
    settings: ClassVar = {"percent": 15}

    def should_fire(self, context: Context) -> bool:
        power = self._look(context)
        if not power or not power.draining:
            if context.memory.pop("showing", False):
                context.resolve()
            return False
        if power.percent > context.settings["percent"] or context.memory:
            return False
        context.memory.update(alerted=True, showing=True)
        return True

    def content(self, context: Context) -> Content:
        return Content(_("Battery low"), _("{percent}% left.").format(percent=self._percent))


class BatteryCritical(_Battery):
    id = "battery-critical"
    channel = Channel("critical", private=False, ongoing=True)
    image = "battery-caution"
    settings: ClassVar = {"percent": 5}

    def should_fire(self, context: Context) -> bool:
        power, memory, level = self._look(context), context.memory, context.settings["percent"]
        if not power or not power.draining or power.percent >= level + RECOVERY_PERCENT:
            if context.ongoing:
                context.resolve()
            return False
        if context.ongoing:
            is_news = power.percent < memory.get("percent", 101)
        elif memory.get("boot") != context.moment.boot_id:  # a reboot takes the card away
            is_news = power.percent <= level
        else:  # a touch of the charger resolved it, so only the last level is left
            is_news = power.percent <= LAST_PERCENT < memory["percent"]
        if is_news:
            memory.update(percent=power.percent, boot=context.moment.boot_id)
        return bool(is_news)

    def content(self, context: Context) -> Content:
        body = _("{percent}% left. Connect the charger now.").format(percent=self._percent)
        return Content(_("Battery critical"), body, progress=self._percent)
