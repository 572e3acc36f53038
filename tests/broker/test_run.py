"""A rule's `run`."""

import asyncio
import os
import signal
from pathlib import Path

import pytest

from k230_notifications.broker import commands
from k230_notifications.broker.model.core import Alert
from k230_notifications.broker.model.events import Event, Message
from k230_notifications.broker.sway.windows import SwayWindows
from tests.broker.model.world import MAIL
from tools.lab import Broker, Sway, wait_for

HOSTILE = "$(touch a) `touch a` '; touch a; ' \" \\ $mod {command} é\n-n"


def start(lab, run):
    return Broker(lab, pins={}, config=f"[[rule]]\nsource = '*'\nrun = {run}")


def lines(lab, name):
    path = lab.root / name
    return path.read_text().splitlines() if path.exists() else []


@pytest.mark.parametrize("with_sway", [False, True])
def test_the_text_arrives_whole_and_only_in_the_environment(lab, with_sway):
    script = lab.write("my hook", "#!/bin/sh\nenv -0 > env; echo $# > count; mv count done")
    script.chmod(0o755)
    broker = start(lab, '["~/my hook", "one argument"]')
    if with_sway:
        Sway(lab, config="set $mod Mod4")
    event_id = broker.emit("Hello", HOSTILE + " https://example.org", category="im")
    assert wait_for(lambda: lines(lab, "done"), "the command") == ["1"]
    given = dict(each.split("=", 1) for each in (lab.root / "env").read_text().split("\0")[:-1])
    expected = {
        "ID": str(event_id),
        "SOURCE": "Unknown source",
        "TRUST": "unknown",
        "SUMMARY": "Hello",
        "BODY": HOSTILE + " https://example.org",
        "CATEGORY": "im",
        "URGENCY": "normal",
        "LINK": "https://example.org",
    }
    assert {name: given[f"NOTIFICATION_{name}"] for name in expected} == expected
    assert ("WAYLAND_DISPLAY" in given) == with_sway
    assert not (lab.root / "a").exists()
    wait_for(lambda: not os.listdir(f"{lab.socket}.run"), "the text to be erased")


def test_few_run_at_once_and_a_flood_drops_the_oldest_that_wait(lab):
    wait = "until [ -e go ]; do sleep 0.1; done"
    broker = start(lab, f"'echo $NOTIFICATION_ID >> began; {wait}; echo >> ended'")
    ids = [broker.emit("Flood") for _ in range(2)]
    wait_for(lambda: len(lines(lab, "began")) == 2, "the first two")
    states = broker.watch()
    next(states)
    ids += [broker.emit("Flood") for _ in range(98)]
    # Commands are queued when watchers are told, which in a flood is some time after the reply.
    next(state for state in states if ids[-1] in (event["id"] for event in state["events"]))
    assert len(os.listdir(f"{lab.socket}.run")) == commands.AT_ONCE
    lab.write("go", "")
    wait_for(lambda: len(lines(lab, "ended")) == 2 + commands.WAITING, "the end")
    assert set(map(int, lines(lab, "began"))) == {*ids[:2], *ids[-commands.WAITING :]}
    assert "were dropped" in lab.log("broker")


def test_a_failure_is_logged_without_the_text(lab):
    start(lab, "'echo $NOTIFICATION_SUMMARY; exit 3'").emit("s3cr3t")
    wait_for(lambda: "status 3" in lab.log("broker"), "the log")
    assert "s3cr3t" not in lab.log("broker")


def test_a_frozen_sway_neither_loses_a_command_nor_doubles_it(lab, sway):
    broker = start(lab, "'echo $NOTIFICATION_SUMMARY >> ran'")
    sway.process.send_signal(signal.SIGSTOP)
    broker.emit("Frozen")
    wait_for(lambda: lines(lab, "ran"), "the command")
    sway.process.send_signal(signal.SIGCONT)
    broker.emit("Thawed")
    wait_for(lambda: "Thawed" in lines(lab, "ran"), "the next")
    assert lines(lab, "ran") == ["Frozen", "Thawed"]


def test_one_that_hangs_is_stopped_with_its_children(lab, sway, monkeypatch, caplog):
    monkeypatch.setattr(commands, "RUN_SECONDS", 3)
    for name in ("SWAYSOCK", "XDG_RUNTIME_DIR", "HOME"):
        monkeypatch.setenv(name, lab.env[name])
    command = ("sh", "-c", "trap '' TERM; sleep 600 & echo $! > child; wait")

    async def run():
        alert = Alert(Event(1, MAIL, Message("x"), 1, 0, 0.0), None, (command,))
        commands.Commands(lab.root / "scripts", SwayWindows(lambda: None)).alerted(alert)
        await asyncio.to_thread(wait_for, lambda: "was stopped" in caplog.text, "the limit")

    asyncio.run(run())
    running = Path(f"/proc/{lines(lab, 'child')[0]}/exe")
    wait_for(lambda: not running.exists(), "the child to end")
    sway.command("nop")
