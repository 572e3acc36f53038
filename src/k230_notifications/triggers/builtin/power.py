"""Reading the device's batteries from the kernel's power-supply class, as one combined level."""

from typing import NamedTuple

from .sysfs import devices, number, subsystems_above, text

LAST_PERCENT = 2  # at or below this, a battery counts as nearly empty

# Percentages for a battery that reports only a named level. With the default thresholds, "Low" and
# "Critical" raise alerts.
_NAMED_LEVELS = {"Critical": 3, "Low": 10, "Normal": 55, "High": 80, "Full": 100}
_PERIPHERALS_BUSES = ("hid", "input", "bluetooth")  # for drivers that give no `scope`
_MICRO = 10**6


class Power(NamedTuple):
    percent: int
    exact: bool  # False if the percentage is an estimate, not fit to show
    plugged: bool
    draining: bool


class _Battery(NamedTuple):
    percent: float
    exact: bool
    size: float | None  # the capacity when full, in µWh
    status: str | None
    current: int  # negative on discharge

    @property
    def discharges(self) -> bool:
        # A negative current means discharge, whatever the status says. The exception is "Full",
        # since a full battery on the charger can show a small negative current. But some gauges
        # stay at "Full" as they drain, so a nearly empty battery's "Full" is ignored.
        drawn_on = self.current < 0 and (self.status != "Full" or self.percent <= LAST_PERCENT)
        return drawn_on or self.status == "Discharging"

    @property
    def charges(self) -> bool:
        return self.status == "Charging" and not self.discharges


def read_power() -> Power | None:
    """Read all the batteries as one. None if the device has no battery that gives a level."""
    supplies = [each for each in devices("power_supply") if not _is_peripherals(each)]
    batteries = [battery for each in supplies if (battery := _battery(each))]
    if not batteries:
        return None
    sizes = [each.size or 0 for each in batteries]
    weights = sizes if all(sizes) else [1.0] * len(sizes)
    stored = sum(each.percent * weight for each, weight in zip(batteries, weights, strict=True))
    chargers = [number(each, "online") for each in supplies if text(each, "type") != "Battery"]
    charging = any(each.charges for each in batteries)
    discharging = any(each.discharges for each in batteries)
    plugged = any(chargers) or (charging and not discharging)
    draining = discharging if charging != discharging else not plugged
    exact = all(each.exact for each in batteries)
    return Power(round(stored / sum(weights)), exact, plugged, draining)


def _is_peripherals(supply: str) -> bool:
    if (scope := text(supply, "scope")) in ("Device", "System"):
        return scope == "Device"
    return any(each in _PERIPHERALS_BUSES for each in subsystems_above(supply))


def _battery(supply: str) -> _Battery | None:
    if text(supply, "type") != "Battery" or number(supply, "present") == 0:
        return None
    percent = _measured_percent(supply)
    exact = percent is not None
    if percent is None and (percent := _estimated_percent(supply)) is None:
        return None
    current = _first(supply, "current_avg", "current_now") or 0
    return _Battery(
        max(0, min(100, percent)), exact, _size(supply), text(supply, "status"), current
    )


def _measured_percent(supply: str) -> float | None:
    capacity = number(supply, "capacity")
    if capacity and capacity > 0:
        return capacity
    for unit in ("energy", "charge"):
        level = _first(supply, f"{unit}_now", f"{unit}_avg")
        empty = _first(supply, f"{unit}_empty", f"{unit}_empty_design") or 0
        if (percent := _share(level, empty, _full(supply, unit))) is not None:
            return percent
    return 0 if capacity == 0 else None


def _estimated_percent(supply: str) -> float | None:
    return _NAMED_LEVELS.get(text(supply, "capacity_level") or "") or _share(
        _first(supply, "voltage_ocv", "voltage_avg", "voltage_now") or None,
        _first(supply, "voltage_min_design", "voltage_min") or None,
        _first(supply, "voltage_max_design", "voltage_max"),
    )


def _size(supply: str) -> float | None:
    volts = _first(supply, "voltage_max_design", "voltage_min_design", "voltage_now") or 0
    return _full(supply, "energy") or (_full(supply, "charge") or 0) * volts / _MICRO or None


def _full(supply: str, unit: str) -> int | None:
    return _first(supply, f"{unit}_full", f"{unit}_full_design")


def _share(level: int | None, empty: int | None, full: int | None) -> float | None:
    if level is None or level < 0 or empty is None or not full or full <= empty:
        return None
    return 100 * (level - empty) / (full - empty)


def _first(supply: str, *names: str) -> int | None:
    """Return the first non-zero attribute, as drivers give 0 for "unknown". Else 0, or None."""
    values = [value for name in names if (value := number(supply, name)) is not None]
    return next(filter(None, values), 0 if values else None)
