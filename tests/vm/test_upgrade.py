"""The last release under its own units, in use, and then this checkout in its place."""

import json
import os
import runpy
from datetime import datetime
from pathlib import Path

import pytest

from . import system
from .handheld import BROKER

RELEASE = Path(os.environ["K230_FIRST_RELEASE"])
OLD = "/opt/release"
TRIGGERS, AGENT, RELAY = "k230-triggers", "k230-push-agent", "k230-push-relay"
SERVICES = (BROKER, TRIGGERS, AGENT, RELAY)
NTFY_URL, RELAY_URL = "http://127.0.0.1:2586", "http://127.0.0.1:8230"
RELAY_OPTIONS = f"--push-service {NTFY_URL} --allow-endpoint {NTFY_URL}"

pytestmark = pytest.mark.skipif(not RELEASE.is_dir(), reason="run scripts/unpack-release")


def write_units(vm, units, programs):
    texts = {name: units[name].replace("ExecStart=", f"ExecStart={programs}/") for name in SERVICES}
    texts[RELAY] = texts[RELAY].replace("--listen", f"{RELAY_OPTIONS} --listen")
    vm.unpack({f"{system.UNITS}/{name}.service": text for name, text in texts.items()})
    vm.systemctl("daemon-reload")


def stop_and_forget(vm):
    vm.systemctl("stop", "k230-*")
    vm.systemctl("reset-failed")  # or the triggers would tell of other tests' units
    leftovers = "/var/lib/k230-* /run/shell-notifications /etc/systemd/system/k230-*.d"
    vm.run("sh", "-c", f"rm -rf {leftovers} {system.CONFIG}/*.toml")


@pytest.fixture
def released(vm):
    """A device that has only ever run the release."""
    stop_and_forget(vm)
    vm.configure("trusted.json", system.trust_file())

    vm.unpack(system.release(RELEASE, OLD))
    write_units(vm, runpy.run_path(RELEASE / "tests/vm/system.py")["units"](), f"{OLD}/bin")
    vm.write("/etc/ntfy-upgrade.yml", "listen-http: 127.0.0.1:2586\n")
    vm.spawn("upgrade-ntfy", "ntfy", "serve", "--config", "/etc/ntfy-upgrade.yml", user="stranger")
    vm.systemctl("start", *SERVICES)
    yield vm
    vm.systemctl("stop", "upgrade-ntfy")
    stop_and_forget(vm)
    vm.unpack(system.settings())
    vm.systemctl("daemon-reload")
    vm.systemctl("start", BROKER)


def publish(vm, token, text):
    events = f"{RELAY_URL}/api/plugins/mobile-push/events"
    vm.run("curl", "--fail", "-H", f"Authorization: Bearer {token}", "-d", text, events)


def enrol(vm):
    data = ("--data", f"/var/lib/{RELAY}")
    token = vm.run(f"{OLD}/bin/{RELAY}", "user", "add", "owner", "--all", *data).stdout.strip()
    agent = f"{OLD}/bin/{AGENT}"
    vm.run(agent, "enable", RELAY_URL, "--no-wait", input=token, user="shell", check=False)
    vm.wait_for(
        lambda: vm.run(agent, "status", user="shell", check=False).stdout.startswith("Active"),
        "the enrolment",
    )
    return token


def cards(vm):
    fields = ("id", "summary", "body", "source_id", "priority", "timestamp", "actions")
    return {event["summary"]: [event[field] for field in fields] for event in vm.events()}


def pending(vm, program):
    listed = json.loads(vm.run(program, "remind", "--list", "--json", user="shell").stdout)
    return {
        (each["id"], each["text"], each["repeats"]): datetime.fromisoformat(each["due"]).timestamp()
        for each in listed
    }


def test_an_upgrade_loses_nothing(released):
    vm, old_triggers = released, f"{OLD}/bin/{TRIGGERS}"
    assert "unread" not in vm.state()  # this is the release
    token = enrol(vm)
    publish(vm, token, "Pushed before")
    vm.request("emit", summary="Backup done", body="12 GB", priority="important", user="root")
    vm.run("notify-send", "--app-name=Mail", "--expire-time=0", "Olá 你好", user="shell")
    at = "19:00" if vm.time_of_day() < "12:00" else "07:00"  # It must not ring during the test.
    for reminder in ("--in 1s Rung", "--in 3h Tea", f"--at {at} --every mon,thu Bins"):
        vm.run(old_triggers, "remind", *reminder.split(), user="shell")
    vm.event("Pushed before")
    vm.event("Rung")
    vm.request("mute", source_id="app:mail")
    vm.request("dnd", mode="on")
    history, reminders = cards(vm), pending(vm, old_triggers)
    assert (len(history), len(reminders)) == (4, 2)
    exposure = vm.exposure(BROKER)

    vm.systemctl("stop", AGENT)
    publish(vm, token, "Pushed meanwhile")
    write_units(vm, system.units(), "/usr/bin")
    vm.systemctl("restart", *SERVICES)

    vm.event("Pushed meanwhile")
    publish(vm, token, "Pushed after")
    vm.event("Pushed after")
    assert vm.exposure(BROKER) <= exposure
    assert pending(vm, TRIGGERS) == pytest.approx(reminders, abs=2)
    state = vm.state()
    assert history.items() <= cards(vm).items()
    assert len(state["events"]) == len(history) + 2
    assert state["dnd"]["active"]
    assert [muted["source_id"] for muted in state["muted"]] == ["app:mail"]
