"""Telling senders apart, with real processes."""

import json
import os
import shutil
import signal
import sys

import pytest

from k230_notifications.broker.identity.processes import Process, examine, open_pidfd, system_unit
from tools.lab import Broker, PinnedSender, pin, wait_for

WHOAMI = f"""#!{sys.executable}
from k230_notifications.wire.client import Client
print(Client().request("whoami")["source"])
"""


@pytest.fixture
def script(lab):
    path = lab.write("my tools/backup.py", WHOAMI)
    path.chmod(0o755)
    return path


def source_of(lab, *command, **options):
    return lab.run(*command, **options).stdout.strip()


def test_a_pin_names_one_executable(broker, mailer, stranger):
    pinned, unknown = mailer.request("whoami"), stranger.request("whoami")
    assert (pinned["source"], pinned["trust"]) == ("Mail", "pinned")
    assert (unknown["source"], unknown["trust"]) == ("Unknown source", "unknown")
    assert mailer.path in pinned["reason"] and stranger.path in unknown["reason"]


def test_a_pin_follows_symlinks(lab, mailer):
    (lab.root / "link").symlink_to(mailer.path)
    Broker(lab, pins={str(lab.root / "link"): pin("Mail")})
    assert mailer.request("whoami")["source"] == "Mail"


@pytest.mark.parametrize("key", ["{python} {script}", "{script}"])
def test_a_script_pin_names_one_script(lab, script, key):
    Broker(lab, pins={key.format(python=sys.executable, script=script): pin("Backup")})
    assert source_of(lab, script) == "Backup"
    assert source_of(lab, sys.executable, "-u", script.name, cwd=script.parent) == "Backup"

    other = lab.write("other.py", WHOAMI)
    assert source_of(lab, sys.executable, other, script) == "Unknown source"
    assert source_of(lab, sys.executable, "-c", WHOAMI, script) == "Unknown source"


def test_a_pin_sees_through_a_nix_wrapper(lab):
    inner = PinnedSender(lab, ".mailer-wrapped")
    wrapper = lab.write(
        "wrapper", f'#!/bin/bash -e\nexport A=1\nexec -a "$0" "{inner.path}"  "$@" \n'
    )
    wrapper.chmod(0o755)
    Broker(lab, pins={str(wrapper): pin("Mail")})
    inner.path = wrapper
    assert inner.request("whoami")["source"] == "Mail"


def test_a_program_stays_pinned_while_it_is_upgraded(lab):
    python = shutil.copy(os.path.realpath(sys.executable), lab.root / "daemon")
    Broker(lab, pins={str(python): pin("Daemon")})
    code = f"import os, sys; sys.path[:] = {sys.path}; os.unlink('{python}')\n{WHOAMI}"
    assert source_of(lab, python, "-c", code) == "Daemon"


def test_with_no_trust_file_it_pins_the_programs_installed_beside_it(lab):
    pins = Broker(lab).request("inspect")["pins"]
    found = {each["source_id"]: os.path.basename(each["key"]) for each in pins}
    assert found == {"triggers": "k230-triggers", "push": "k230-push-agent"}


def test_a_sender_that_has_exited_is_unknown_but_not_lost(lab, broker, mailer):
    broker.process.send_signal(signal.SIGSTOP)
    line = json.dumps({"operation": "emit", "summary": "Bye"}) + "\n"
    lab.run(mailer.path, "-u", "-", f"UNIX-CONNECT:{lab.socket}", input=line)
    broker.process.send_signal(signal.SIGCONT)
    assert wait_for(broker.events)[0]["source"] == "Unknown source"


def test_a_keyed_event_from_a_sender_that_has_died_is_left_to_its_retry(lab, broker, mailer):
    broker.process.send_signal(signal.SIGSTOP)
    line = json.dumps({"operation": "emit", "summary": "Once", "key": "k"}) + "\n"
    lab.run(mailer.path, "-u", "-", f"UNIX-CONNECT:{lab.socket}", input=line)
    broker.process.send_signal(signal.SIGCONT)
    mailer.emit("Once", key="k")
    assert [event["source"] for event in broker.events()] == ["Mail"]


def test_a_pid_is_believed_only_while_its_pidfd_lives(lab):
    first, second = lab.spawn("sleep", "60"), lab.spawn("sleep", "60")
    pidfd = open_pidfd(first.pid)
    assert examine(first.pid, 1000, pidfd).executable
    first.kill()
    first.wait()
    assert examine(second.pid, 1000, pidfd) == Process(1000)
    os.close(pidfd)


@pytest.mark.parametrize(
    ("cgroups", "unit"),
    [
        ("0::/system.slice/backup.service\n", "backup.service"),
        ("0::/system.slice/system-a.slice/a@1.service/worker\n", "a@1.service"),
        ("2:cpu:/x.service\n1:name=systemd:/system.slice/old.service\n", "old.service"),
        ("0::/system.slice/shell.service/backup.service\n", "shell.service"),
        (
            "0::/user.slice/user-1000.slice/user@1000.service/system.slice/a.service\n",
            "user@1000.service",
        ),
        ("0::/\n", None),
        ("0::/docker/system.slice/backup.service\n", None),
    ],
)
def test_only_the_outermost_unit_counts(cgroups, unit):
    assert system_unit(cgroups, unified=cgroups.startswith("0:")) == unit


def test_where_both_hierarchies_are_mounted_only_systemds_counts():
    cgroups = "1:name=systemd:/system.slice/old.service\n0::/system.slice/new.service\n"
    assert system_unit(cgroups, unified=True) == "new.service"
    assert system_unit(cgroups, unified=False) == "old.service"


def test_two_programs_that_are_not_pinned_each_have_their_own_tags(lab, broker, stranger):
    other = PinnedSender(lab, "other")
    for sender, summary in ((stranger, "First"), (other, "Other"), (stranger, "Second")):
        sender.emit(summary, tag="build")
    assert broker.summaries() == ["Second", "Other"]


EMIT = "k230-notifications emit --tag build $N"


@pytest.mark.parametrize(
    "text",
    [
        f"#!/bin/sh -e\ncd /\n{EMIT}\n",
        f"#!/usr/bin/env -S bash -o pipefail\ncd /\nid=$(timeout 60 {EMIT} | cat)\n",
        f"#!{sys.executable} -u\nimport os\nos.system('{EMIT}; true')\n",
    ],
    ids=["sh", "bash", "python"],
)
def test_a_script_that_runs_emit_is_the_program(lab, broker, text):
    first, second = (lab.write(f"{folder}/build", text) for folder in "ab")
    for script, summary in ((first, "First"), (second, "Other")):
        script.chmod(0o755)
        lab.run("./build", cwd=script.parent, env={"N": summary})
    lab.run(first, env={"N": "Second"})
    assert broker.summaries() == ["Second", "Other"]
