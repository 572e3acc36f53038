"""The settings of the module's `existingImage`, run by the real programs beside a polling shell."""

import json
import sys
import tomllib

import pytest

from tools.lab import Broker, wait_for
from tools.lab.docs import CHECKOUT
from tools.lab.shade import Person, Shade
from tools.lab.triggers import Triggers

IMAGE = tomllib.loads((CHECKOUT / "board/existing-image.toml").read_text())
TIMER = """#!/usr/bin/env python3
from k230_notifications.wire.client import Client
Client().emit("Time is up", tag="timer", priority="important", private=False)
"""


def toml(value):
    """A table's lines, with every table inside it written inline."""

    def inline(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {inline(each)}" for key, each in value.items()) + "}"
        return (
            f"[{', '.join(map(inline, value))}]" if isinstance(value, list) else json.dumps(value)
        )

    return "".join(f"{key} = {inline(each)}\n" for key, each in value.items())


@pytest.fixture
def broker(lab, sway, bus):
    pin = {"name": "Timer", "script": str(lab.write("timer.py", TIMER))}
    make_pins = CHECKOUT / "modules/options/make_pins.py"
    pins = json.dumps({"timer": pin | {"interpreter": sys.executable}})
    made = lab.run(sys.executable, make_pins, input=pins).stdout
    config = toml(IMAGE["broker"] | {"dnd_file": str(lab.root / "prefs/do-not-disturb")})
    return Broker(lab, pins=json.loads(made), config=config, dbus=True)


def test_the_timer_is_pinned_and_rings_and_wakes_through_the_quiet_tile(lab, sway, broker):
    Shade(lab, config=toml(IMAGE["shade"]))
    lab.write("prefs/do-not-disturb", "on\n")
    wait_for(lambda: broker.state()["dnd"]["active"], "Do Not Disturb")
    sway.command("output * power off")
    wait_for(lambda: "dark" in broker.state()["away"], "the broker to notice")
    lab.run(sys.executable, lab.root / "timer.py")
    assert broker.history()["preview"]["source"] == "Timer"
    assert broker.state()["preview"]["ringing"]
    wait_for(lambda: sway.query("get_outputs")[0]["power"], "the screen to light")


def test_the_shade_draws_no_banner_and_opens_from_its_launcher_entry(lab, sway, bus, broker):
    person = Person(sway, bus)
    Shade(lab, config=toml(IMAGE["shade"]))
    lab.run("notify-send", "Lunch?")
    lab.run("gio", "launch", CHECKOUT / "share/applications/k230-shade.desktop")
    person.find("Lunch?")
    assert person.banners() == []


def test_the_triggers_leave_the_battery_warning_to_the_image(lab):
    triggers = Triggers(lab, start=False)
    lab.write(".config/k230-notifications/triggers.toml", toml(IMAGE["triggers"]))
    rows = [line.split() for line in triggers.run("list").stdout.splitlines()]
    assert [row[1] for row in rows if row and row[0].startswith("battery-")] == [
        "disabled",
        "disabled",
    ]
