"""Device alerts through the real libudev, under umockdev, with the board's device names."""

import pytest

from tools.lab import wait_for
from tools.lab.triggers import SENSORS, Triggers

BATTERY = ["battery-low", "battery-critical"]


def shows(broker, *summaries):
    wait_for(lambda: broker.summaries() == list(summaries), f"the cards {summaries}")
    return broker.events()


def test_a_low_battery_alerts_once_in_a_discharge_however_the_charger_flaps(board, broker):
    board.add_power(40)
    board.start(BATTERY)
    board.power(10)
    [card] = shows(broker, "Battery low")
    assert (card["body"], card["category"]) == ("10% left.", "x-k230.battery-low")
    board.power(flaps=42)
    for online in (1, 0, 1, 0):
        board.power(online=online)
    board.triggers.restart()
    board.power(9)
    assert broker.emit("Next") == card["id"] + 1
    broker.dismiss_all()

    board.power(25, online=1)
    board.power(14, online=0)
    shows(broker, "Battery low")


def test_a_critical_battery_is_ongoing_until_charged_even_across_a_restart(board, broker):
    board.add_power(5)
    board.start(["battery-critical"])
    [card] = shows(broker, "Battery critical")
    assert card["ongoing"] and broker.history()["preview"]["summary"] == "Battery critical"
    alert = broker.history(full=True)["preview"]["alert"]
    board.power(4)
    wait_for(lambda: broker.events()[0]["progress"] == 4, "the update")
    assert broker.history(full=True)["preview"]["alert"] == alert

    board.triggers.kill()
    board.call("set_attribute", board.charger, "online", "1")
    board.triggers.start()
    shows(broker)

    board.power(online=0)
    board.power(3, flaps=5)
    assert broker.events() == []
    board.power(2)
    shows(broker, "Battery critical")


@pytest.mark.parametrize(
    ("supplies", "summary", "body"),
    [
        (
            [{"type": "Mains", "online": 1}, {"status": "Discharging", "capacity": 4}],
            "Battery critical",
            "4% left. The charger is not keeping up.",
        ),
        (
            [
                {"capacity": 40, "energy_now": 8_000_000, "energy_full": 20_000_000},
                {"capacity": 2, "energy_now": 1_400_000, "energy_full": 70_000_000},
            ],
            "Battery low",
            "10% left.",
        ),
        (
            [{"charge_now": 120_000, "charge_full": 4_000_000}],
            "Battery critical",
            "3% left. Connect the charger now.",
        ),
        ([{"capacity_level": "Critical"}], "Battery critical", "Connect the charger now."),
    ],
)
def test_the_alert_follows_what_the_batteries_do(board, broker, supplies, summary, body):
    for number, attributes in enumerate(supplies):
        board.add("power_supply", f"supply{number}", **{"type": "Battery"} | attributes)
    board.start(BATTERY)
    assert broker.await_event(summary)["body"] == body


def test_a_level_that_falls_outranks_a_driver_that_says_charging(board, broker):
    board.add_power(12)
    board.set(board.gauge, status="Charging", current_now=0)
    board.set(board.charger, online=1)
    board.start(BATTERY)
    assert broker.events() == []
    board.power(11)
    assert shows(broker, "Battery low")[0]["body"] == "11% left. The charger is not keeping up."
    board.power(12)
    shows(broker)


def test_top_ups_and_a_mouse_say_nothing(board, broker):
    board.add_power(100)
    board.add("power_supply", "hid-mouse", type="Battery", scope="Device", capacity=1)
    board.start(BATTERY)
    for percent in (97, 100):
        board.power(percent, online=1)
    assert broker.events() == []


def test_each_is_quiet_where_its_hardware_is_absent(board, broker):
    sensors = [*BATTERY, "temperature", "storage"]
    board.start(sensors)
    assert [board.triggers.result(name) for name in sensors] == ["quiet"] * 4
    assert broker.events() == []


def test_no_built_in_type_fails_on_this_machine(lab, broker):
    triggers = Triggers(lab, sensors=SENSORS)
    assert {triggers.result(name) for name in SENSORS} <= {"quiet", "fired"}


@pytest.mark.parametrize(("hot", "cool"), [(93000, 52000), (0x1000 + 3250, 0x1000 + 3110)])
def test_heat_alerts_once_and_a_silent_sensor_resolves_nothing(board, broker, hot, cool):
    zone = board.add("thermal", "thermal_zone0", type="canaan_thermal_zone", temp=hot)
    board.start(["temperature"])
    [card] = shows(broker, "The device is hot")
    assert "93 °C" in card["body"]
    for reading, left in ((0, [card]), (hot, [card]), (cool, [])):
        board.set(zone, temp=reading)
        board.triggers.restart()
        assert board.triggers.result("temperature")
        wait_for(lambda left=left: broker.events() == left, "the card to match")


@pytest.mark.parametrize(
    ("degrees", "trip", "config", "alerts"),
    [
        (79, 80, "", True),
        (74, 80, "", False),
        (90, 105, "", False),
        (90, 210, "", True),
        (71, 105, "celsius = 70", True),
        (79, 80, "celsius = 95", True),
    ],
)
def test_heat_alerts_before_the_kernel_acts(board, broker, degrees, trip, config, alerts):
    point = {"trip_point_0_type": "critical", "trip_point_0_temp": trip * 1000}
    board.add("thermal", "thermal_zone0", type="acpitz", temp=degrees * 1000, **point)
    board.start(["temperature"], f"[type.temperature]\n{config}")
    assert broker.summaries() == ["The device is hot"] * alerts


def test_storage_that_is_plugged_in_and_removed(board, broker):
    disk = ["DEVTYPE", "disk", "ID_MODEL", "Cruzer_Blade"]
    boot_card = board.add("block", "mmcblk0", ["DEVTYPE", "disk"], size=10**8)
    board.start(["storage"])
    board.call("uevent", boot_card, "add")
    stick = board.add("block", "sda", disk, size=62_500_000)
    board.add("block", "sda1", ["DEVTYPE", "partition"], size=62_000_000)
    assert shows(broker, "Storage connected")[0]["body"] == "Cruzer Blade, 32 GB"
    board.call("uevent", stick, "remove")
    board.call("remove_device", stick)
    assert shows(broker, "Storage removed")[0]["body"] == "Cruzer Blade, 32 GB"


def test_low_memory_names_an_app_and_clears_on_recovery(lab, broker):
    triggers = Triggers(lab, "[type.memory]\navailable_percent = 100", sensors=["memory"])
    assert "The largest is " in shows(broker, "Memory is low")[0]["body"]
    triggers.kill()
    Triggers(lab, "[type.memory]\navailable_percent = 0", sensors=["memory"])
    shows(broker)
