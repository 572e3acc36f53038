"""A rule's `run`."""

import os
import signal
import sys
from pathlib import Path

import pytest

from k230_notifications.broker import commands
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


def test_few_run_at_once_and_the_owner_is_told_when_a_flood_drops_some(lab):
    broker = start(lab, "'echo $NOTIFICATION_ID >> began; until [ -e go ]; do sleep 0.1; done'")
    for _ in range(commands.AT_ONCE + commands.WAITING + 1):
        broker.emit("Flood")
    broker.await_event("A rule's command was skipped")
    wait_for(lambda: len(lines(lab, "began")) == commands.AT_ONCE, "the first two")
    broker.kill()
    lab.write("go", "")


def test_a_logging_rule_logs_all_of_a_burst(lab):
    broker = start(lab, "'echo $NOTIFICATION_ID >> log'")
    ids = [broker.emit("Burst") for _ in range(300)]
    wait_for(lambda: len(lines(lab, "log")) == len(ids), "every line", timeout=120)
    assert sorted(map(int, lines(lab, "log"))) == ids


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


def test_one_that_hangs_is_stopped_with_its_children_even_if_the_broker_is_killed(lab, sway):
    hang = """run = "trap '' TERM; sleep 600 & echo $! > child; wait\""""
    config = lab.write("broker.toml", f"[[rule]]\nsource = '*'\n{hang}")
    hurried = (
        "from k230_notifications.broker import commands; commands.RUN_SECONDS = 3;"
        "from k230_notifications.cli import main; main()"
    )
    process = lab.spawn(sys.executable, "-c", hurried, "serve", "--config", config)
    wait_for(Path(lab.socket).exists, "the socket")
    wait_for(lambda: lab.run("k230-notifications", "emit", "x", check=False).returncode == 0)
    [child] = wait_for(lambda: lines(lab, "child"), "the command")
    process.kill()
    wait_for(lambda: not Path(f"/proc/{child}/exe").exists(), "the child to end")
