"""Alerts for a low and a critical battery. A loose charger does not make them ring repeatedly."""

from datetime import timedelta
from typing import ClassVar

from ...base.language import _
from ..api import Channel, Content, Context, Device, NotificationType
from .power import LAST_PERCENT, Power, read_power

RECOVERY_PERCENT = 5  # an alert can repeat only after the charge rises this far above its threshold


class _Battery(NotificationType):
    # Some battery gauges send no udev event when the level changes, hence `recheck`.
    trigger = Device("power_supply", recheck=timedelta(minutes=2))
    ranges: ClassVar = {"percent": (0, 100)}

    _power = Power(0, exact=False, plugged=False, draining=False)

    def _look(self, context: Context) -> Power | None:
        """Read the battery. None if absent, or if recharged, which also resets the alert."""
        if not (power := read_power()):
            return None
        self._power = power
        if power.percent >= context.settings["percent"] + RECOVERY_PERCENT:
            if context.memory.get("showing"):
                context.resolve()
            context.memory.clear()
            return None
        return power._replace(draining=_is_draining(power, context))

    def _body(self, advice: str = "") -> str:
        power = self._power
        left = _("{percent}% left.").format(percent=power.percent) if power.exact else ""
        advice = _("The charger is not keeping up.") if power.plugged else advice
        return f"{left} {advice}".strip()


def _is_draining(power: Power, context: Context) -> bool:
    """Whether the battery is losing charge.

    On a weak charger, drivers may say "Charging" while the level falls. So while plugged in, trust
    the direction in which the level last moved. A reboot or a change in the drivers' report
    discards that direction.
    """
    conditions = [context.moment.boot_id, power.plugged, power.draining]
    last, falls = context.memory.get("trend"), None
    if last and last["conditions"] == conditions and power.plugged:
        falls = (
            last["falls"] if power.percent == last["percent"] else power.percent < last["percent"]
        )
    if power.plugged:
        context.memory["trend"] = {
            "conditions": conditions,
            "percent": power.percent,
            "falls": falls,
        }
    else:
        context.memory.pop("trend", None)
    return power.draining if falls is None else bool(falls)


class BatteryLow(_Battery):
    id = "battery-low"
    source_name = _("Low battery")
    channel = Channel("important", private=False)
    image = "battery-low"
    settings: ClassVar = {"percent": 15}

    def should_fire(self, context: Context) -> bool:
        power = self._look(context)
        if not power or not power.draining:
            if context.memory.pop("showing", False):
                context.resolve()
            return False
        if power.percent > context.settings["percent"] or context.memory.get("alerted"):
            return False
        context.memory.update(alerted=True, showing=True)
        return True

    def content(self, context: Context) -> Content:
        return Content(_("Battery low"), self._body())


class BatteryCritical(_Battery):
    id = "battery-critical"
    source_name = _("Critical battery")
    channel = Channel("critical", private=False, ongoing=True)
    image = "battery-caution"
    settings: ClassVar = {"percent": 5}

    def should_fire(self, context: Context) -> bool:
        power, memory = self._look(context), context.memory
        if not power or not power.draining:
            if context.ongoing:
                context.resolve()
            return False
        if context.ongoing:
            is_news = power.percent < memory.get("percent", 101)
        elif memory.get("boot") != context.moment.boot_id:  # no warning yet in this boot
            is_news = power.percent <= context.settings["percent"]
        else:  # brief charging withdrew the card, so warn once more when nearly empty
            is_news = power.percent <= LAST_PERCENT < memory["percent"]
        if is_news:
            memory.update(percent=power.percent, boot=context.moment.boot_id)
        return bool(is_news)

    def content(self, context: Context) -> Content:
        body = self._body(_("Connect the charger now."))
        return Content(_("Battery critical"), body, progress=self._power.percent)
