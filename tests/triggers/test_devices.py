"""Device alerts through the real libudev, under umockdev, with the board's device names."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from k230_notifications.triggers.builtin.temperature import celsius
from tests.lab import wait_for
from tests.lab.triggers import SENSORS, Triggers

BATTERY = ["battery-low", "battery-critical"]
# It tells the test when the manager has looked at the power supplies.
WITNESS = """
from pathlib import Path
from k230_notifications.triggers import Content, Device, NotificationType

class Witness(NotificationType):
    id = "witness"
    trigger = Device("power_supply")

    def should_fire(self, context):
        with open(Path.home() / "looks", "a") as looks:
            looks.write(".")

    def content(self, context): ...
"""


class Board:
    def __init__(self, lab):
        self.lab = lab
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        script = Path(__file__).with_name("testbed.py")
        self._testbed = lab.spawn(
            "umockdev-wrapper", sys.executable, script, env={"TMPDIR": str(lab.root)}, **pipes
        )
        self._looks = lab.write("looks", "")

    def call(self, *words):
        print(json.dumps(words), file=self._testbed.stdin, flush=True)
        return json.loads(self._testbed.stdout.readline())

    def add(self, subsystem, name, properties=(), **attributes):
        flat = [str(word) for pair in attributes.items() for word in pair]
        return self.call("add_device", subsystem, name, None, flat, list(properties))

    def start(self, sensors):
        env = {"UMOCKDEV_DIR": self.call("get_root_dir")}
        self.triggers = Triggers(
            self.lab, sensors=sensors, prefix=["umockdev-wrapper"], env=env, start=False
        )
        self.triggers.plugin("witness", WITNESS)
        self.triggers.start()
        self._settle(0)

    def add_power(self, percent):
        gauge = {"type": "Battery", "present": 1, "status": "Full", "current_now": -200000}
        self.gauge = self.add("power_supply", "bq27220-0", capacity=percent, **gauge)
        self.charger = self.add("power_supply", "bq25890-charger-0", type="USB", online=0)

    def power(self, percent=None, online=None, flaps=0):
        looks = self._looks.stat().st_size
        if percent is not None:
            self.set(self.gauge, capacity=percent)
        for state in [*[1, 0] * flaps, *([] if online is None else [online])]:
            self.set(self.charger, online=state)
        self._settle(looks)

    def set(self, device, **attributes):
        for name, value in attributes.items():
            self.call("set_attribute", device, name, str(value))
        self.call("uevent", device, "change")

    def _settle(self, looks):
        wait_for(lambda: self._looks.stat().st_size > looks, "the manager to look")
        wait_for(lambda: "checking" not in str(self.triggers.status()), "the checks to end")
        time.sleep(0.2)  # for the courier, so that a card that should not come has its chance


@pytest.fixture
def board(lab):
    return Board(lab)


def shows(broker, *summaries):
    wait_for(lambda: broker.summaries() == list(summaries), f"the cards {summaries}")
    return broker.events()


def test_a_low_battery_alerts_once_in_a_discharge_however_the_charger_flaps(board, broker):
    board.add_power(40)
    board.start(BATTERY)
    board.power(10)
    [card] = shows(broker, "Battery low")
    assert (card["body"], card["source"]) == ("10% left.", "Device")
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
