"""The triggers at rest, and each way in which the manager comes back."""

import json
import signal
import socket
import sys
from pathlib import Path

import pytest

from tests.triggers.builtin.board import Board
from tools.lab import wait_for
from tools.lab.probes import descriptors, private_mb
from tools.lab.triggers import SENSORS, Triggers

# Plugins run inside the manager, so one can shorten its times to what a test can wait for.
HURRIED = """
from datetime import timedelta
from k230_notifications.triggers import *
from k230_notifications.triggers import manager

manager.LINGER_SECONDS = manager.EDITING_SECONDS = 0.2
manager.SHORTEST_REST_SECONDS, manager.LEAD_SECONDS = 2, 1

class Counter(NotificationType):
    id = "counter"
    trigger = {trigger}

    def should_fire(self, context):
        context.memory["count"] = context.memory.get("count", 0) + 1
        return {fires}

    def content(self, context):
        return Content(f"Count {{context.memory['count']}}")
"""
HOURLY = "Poll(timedelta(hours=1), stored=False)"

STOPPED_AT_THE_LAST_MOMENT = """
import os, signal
from k230_notifications.triggers import standby

def hand_over(handover, really=standby.hand_over):
    os.kill(os.getpid(), signal.SIGTERM)
    really(handover)

standby.hand_over = hand_over
"""

# Its next time takes a moment to work out, as any type's does on a slow core.
SLOW_SCHEDULE = """
import time
from datetime import timedelta
from k230_notifications.triggers import *

class Slow(NotificationType):
    id = "slow"
    trigger = Scheduled()

    def next_time(self, context, after):
        time.sleep(0.2)
        return after + timedelta(days=2)

    def content(self, context):
        return Content("Slow")
"""

WITH_A_TIME = """
from datetime import time, timedelta
from k230_notifications.triggers import *

class Opening(NotificationType):
    id = "opening"
    trigger = Poll(timedelta(hours=1))
    settings = {"at": time(9)}

    def should_fire(self, context):
        return False

    def content(self, context):
        return Content(f"Opens at {context.settings['at']:%H:%M}")
"""


def hurried(triggers, trigger=HOURLY, fires=False):
    triggers.plugin("hurried", HURRIED.format(trigger=trigger, fires=fires))
    triggers.start()
    return triggers


@pytest.fixture
def triggers(lab, broker):
    return hurried(Triggers(lab, start=False))


def test_at_rest_it_holds_under_half_of_the_managers_memory(lab, broker):
    triggers = Triggers(lab, sensors=SENSORS)
    triggers.settle()
    awake = private_mb(triggers.process.pid)
    triggers.rest()
    assert triggers.ask("next-reminder") == {"due": None}
    assert private_mb(triggers.process.pid) < 0.5 * awake


def test_it_reads_reminders_out_by_itself_and_fetches_the_manager_for_the_rest(lab, triggers):
    [tea] = triggers.remind("--in", "1h", "Tea")
    triggers.rest()
    open_files = descriptors(triggers.process.pid)
    assert triggers.remind("--list") == [tea]
    assert triggers.ask("next-reminder") == {"due": tea["due"]}
    assert "already running" in triggers.run("run", check=False).stderr
    assert triggers.is_resting()
    # Nor does the manager read the file again, which the owner may be in the middle of editing.
    lab.write(".config/k230-notifications/triggers.toml", "[check.")
    for count in (1, 2, 3):
        assert triggers.ask("list-reminders", limit=100)["pending"] == count
        triggers.rest()
        assert triggers.ask("add-reminder", text="More", seconds=7200)["pending"] == count + 1
        triggers.rest()
    assert triggers.result("counter") == "quiet"
    triggers.rest()
    # The first count may lack the connection to the broker, which a thread opens. A leak would add
    # a descriptor in each round.
    wait_for(lambda: descriptors(triggers.process.pid) <= open_files + 1, "nothing to be left open")
    assert triggers.log().count("running") == 1 and "Traceback" not in triggers.log()


def test_a_list_from_rest_gives_the_next_runs(triggers):
    [tea] = triggers.remind("--in", "1h", "Tea")
    triggers.plugin("slow_schedule", SLOW_SCHEDULE)
    triggers.restart()
    triggers.rest()
    rows = {row["id"]: row for row in json.loads(triggers.run("list", "--json").stdout)["types"]}
    assert (rows["reminder"]["state"], rows["reminder"]["next_run"]) == ("enabled", tea["due"])
    assert rows["slow"]["state"] == "enabled" and rows["slow"]["next_run"] > tea["due"]


def test_a_reminder_rings_from_rest_as_the_pinned_sender_and_a_press_is_heard(broker, triggers):
    triggers.ask("add-reminder", text="Tea", seconds=6)
    triggers.rest()
    card = broker.await_event("Tea")
    assert (card["source"], card["verified"], card["body"]) == ("Reminder", True, "")
    triggers.rest()
    broker.restart()
    triggers.rest()
    broker.invoke(card["id"], 0)
    wait_for(lambda: triggers.ask("next-reminder")["due"], "the snooze")
    triggers.rest()
    assert triggers.ask("list-reminders")["pending"] == 1


def test_a_plugin_keeps_its_throttle_and_its_memory_through_a_rest(lab, broker):
    trigger = "Poll(timedelta(seconds=5), stored=False)"
    triggers = hurried(Triggers(lab, start=False), trigger, fires=True)
    first = broker.await_event("Count 1")
    triggers.rest()
    triggers.status()  # which brings the manager back before the check is due
    assert broker.await_event("Count 2")["timestamp"] - first["timestamp"] >= 4


def test_a_sigterm_just_before_the_rest_still_stops_it(lab, broker):
    triggers = Triggers(lab, start=False)
    triggers.plugin("stopped", STOPPED_AT_THE_LAST_MOMENT)
    triggers.plugin("hurried", HURRIED.format(trigger=HOURLY, fires=False))
    # `start` would wait for an answer, but the manager may stop before it is asked.
    assert lab.spawn("k230-triggers", "run", log="triggers").wait(30) == -signal.SIGTERM


def test_a_bad_command_gets_its_reason_at_rest_too(triggers, monkeypatch):
    triggers.rest()
    monkeypatch.chdir(triggers.folder)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(30)
        connection.connect("triggers.sock")
        connection.sendall(b"[]\n")
        assert "one JSON object" in json.loads(connection.recv(4096))["failure"]


def test_the_sensors_are_watched_from_rest(lab, broker):
    board = Board(lab)
    board.add_power(40)
    env = {"UMOCKDEV_DIR": board.call("get_root_dir")}
    triggers = hurried(
        Triggers(
            lab,
            sensors=["battery-low", "storage"],
            prefix=["umockdev-wrapper"],
            env=env,
            start=False,
        )
    )
    triggers.rest()
    board.set(board.gauge, capacity=10)
    assert broker.await_event("Battery low")["body"] == "10% left."
    triggers.rest()
    board.set(board.charger, online=1)
    wait_for(lambda: broker.events() == [], "the card to go")
    triggers.rest()
    board.add("block", "sda", ["DEVTYPE", "disk", "ID_MODEL", "Cruzer"], size=62_500_000)
    assert broker.await_event("Storage connected")["body"] == "Cruzer, 32 GB"


def test_listing_reminders_loads_nothing_that_only_the_manager_needs(lab):
    triggers = Triggers(lab, start=False)
    triggers.remind("--in", "1h", "Tea")
    program = Path(sys.executable).with_name("k230-triggers")
    listed = lab.run(sys.executable, "-X", "importtime", program, "remind", "--list")
    loaded = {line.split()[-1] for line in listed.stderr.splitlines()}
    assert "Tea" in listed.stdout and "sqlite3" in loaded
    assert not loaded & {"asyncio", "cbor2", "dataclasses", "logging", "pyudev", "socket"}


def test_a_plugins_setting_keeps_its_type_through_a_rest(lab, broker):
    triggers = Triggers(lab, "[type.opening]\nat = 07:30:00\n", start=False)
    triggers.plugin("opening", WITH_A_TIME)
    hurried(triggers).rest()
    triggers.run("test", "opening")
    broker.await_event("Opens at 07:30")
