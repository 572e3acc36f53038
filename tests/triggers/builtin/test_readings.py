"""Each way in which the kernel reports a battery or a temperature."""

import pytest

from k230_notifications.triggers.builtin.power import Power
from k230_notifications.triggers.builtin.temperature import celsius

MAINS = {"type": "Mains", "online": 1}
VOLTS = {"voltage_min_design": 3_200_000, "voltage_max_design": 4_200_000}


def power_of(board, supplies):
    for number, attributes in enumerate(supplies):
        board.add("power_supply", f"supply{number}", **{"type": "Battery"} | attributes)
    reading = board.call("read_power")
    return reading and Power(*reading)


@pytest.mark.parametrize(
    ("supplies", "percent", "exact"),
    [
        ([{"capacity": 0}], 0, True),
        ([{"capacity": 104}], 100, True),
        ([{"capacity": 0, "energy_now": 30, "energy_full": 60}], 50, True),
        ([{"energy_avg": 15, "energy_full": 0, "energy_full_design": 60}], 25, True),
        ([{"charge_now": 30, "charge_empty": 20, "charge_full": 120}], 10, True),
        ([{"capacity": -1, "capacity_level": "Low"}], 10, False),
        ([{"capacity_level": "Unknown", "voltage_now": 3_300_000, **VOLTS}], 10, False),
        ([{"capacity": 80}, {"capacity": 20}], 50, True),
        ([{"capacity": 80}, {"capacity": 0, "present": 0}], 80, True),
        (
            [
                {"capacity": 100, "energy_full": 4_200_000},
                {"capacity": 0, "charge_full": 3_000_000, **VOLTS},
            ],
            25,
            True,
        ),
    ],
)
def test_the_level(board, supplies, percent, exact):
    assert power_of(board, supplies)[:2] == (percent, exact)


@pytest.mark.parametrize(
    ("supplies", "draining"),
    [
        ([{"status": "Unknown"}], True),
        ([{"status": "Charging"}], False),
        ([{"status": "Not charging"}, MAINS], False),
        ([{"status": "Charging", "current_now": -90_000}, MAINS], True),
        ([{"status": "Full", "current_now": -90_000}, MAINS], False),
        ([{"status": "Full"}, MAINS | {"online": 0}], True),
        ([{"status": "Charging"}, {"status": "Discharging"}], True),
        ([{"status": "Charging"}, {"status": "Discharging"}, MAINS], False),
        ([{"status": "Unknown"}, MAINS | {"scope": "Device"}], True),
    ],
)
def test_whether_it_drains(board, supplies, draining):
    assert power_of(board, [{"capacity": 9} | each for each in supplies]).draining is draining


def test_neither_a_peripheral_nor_a_silent_gauge_is_the_devices_battery(board):
    pad = board.add("hid", "pad")
    board.call("add_device", "power_supply", "old", pad, ["type", "Battery", "capacity", "1"], [])
    assert power_of(board, [{"scope": "Device", "capacity": 1}, {"status": "Unknown"}]) is None


@pytest.mark.parametrize(
    ("trips", "lowest"),
    [
        ([("passive", 60), ("critical", 105), ("hot", 95), ("active", 50)], 95),
        ([("hot", -273), ("critical", 0), ("critical", 100)], 100),
        ([("critical", 210)], None),
    ],
)
def test_the_trip_point_that_matters(board, trips, lowest):
    points = {}
    for n, (kind, degrees) in enumerate(trips):
        points |= {f"trip_point_{n}_type": kind, f"trip_point_{n}_temp": degrees * 1000}
    board.add("thermal", "thermal_zone0", type="acpitz", temp=40000, **points)
    board.add("thermal", "cooling_device0", type="Fan")
    assert board.call("read_zones") == [[40, lowest]]


@pytest.mark.parametrize(
    ("zone_type", "reading", "degrees"),
    [
        ("canaan_thermal_zone", 52000, 52),
        ("canaan_thermal_zone", 0x1000 + 3200, 78),
        ("canaan_thermal_zone", 0, None),
        ("canaan_thermal_zone", 0x1000, None),
        ("acpitz", 0x1000 + 3200, 7),
    ],
)
def test_a_reading_is_millidegrees_or_the_vendors_register(zone_type, reading, degrees):
    assert celsius(zone_type, reading) == (degrees and pytest.approx(degrees, abs=0.5))
