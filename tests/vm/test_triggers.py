"""The trigger manager under its shipped unit, with the real udev, systemd and a reboot."""

import json
from datetime import datetime

import pytest

from .machine import SPARE_DISK_SLOT

UNIT = "k230-triggers"
CAP_WAKE_ALARM = 35
# A plugin that lets the manager rest before a reminder that a test can wait for.
SHORT_RESTS = """
from k230_notifications.triggers import NotificationType, Scheduled, manager

manager.SHORTEST_REST_SECONDS = 35

class Idle(NotificationType):
    id = "idle"
    trigger = Scheduled()

    def next_time(self, context, after): ...
    def content(self, context): ...
"""


@pytest.fixture(scope="module", autouse=True)
def manager(booted):
    booted.systemctl("enable", "--now", UNIT)
    yield
    assert "Traceback" not in booted.log(UNIT)
    booted.systemctl("disable", "--now", UNIT)


def command(vm, *words):
    return json.loads(vm.run(UNIT, *words, "--json", user="shell").stdout)


def rows(vm):
    return {row["id"]: row for row in command(vm, "list")["types"]}


def next_reminder(vm):
    """On a busy host, `list` can stop waiting before the reminders' check has ended."""
    return vm.wait_for(lambda: rows(vm)["reminder"]["next_run"], "the next run")


def await_rest(vm):
    """Only the standby has an eventfd."""
    descriptors = f"/proc/{vm.pid(UNIT)}/fd"

    def is_resting():
        return "eventfd" in vm.run("ls", "-l", descriptors, check=False).stdout

    vm.wait_for(is_resting, "the standby")


def fill_disk(vm):
    vm.run("sh", "-c", "fallocate -l $(($(df -B1 --output=avail / | tail -1) - 50000000)) /filler")


def test_every_check_works_in_the_sandbox(vm):
    def results():
        found = [row["last_result"] for name, row in rows(vm).items() if name != "reminder"]
        return all(found) and found

    assert set(vm.wait_for(results, "the first checks")) <= {"quiet", "fired"}


def test_the_sandbox_lets_it_rest_and_keep_the_right_to_set_a_wake_alarm(vm):
    await_rest(vm)
    capabilities = vm.run("grep", "CapEff", f"/proc/{vm.pid(UNIT)}/status").stdout.split()[1]
    assert int(capabilities, 16) == 1 << CAP_WAKE_ALARM


def test_a_real_udev_event(vm):
    vm.wait_for(lambda: rows(vm)["storage"]["last_result"], "the manager to take stock")
    await_rest(vm)
    vm.run("sh", "-c", f"echo 1 >/sys/bus/pci/devices/0000:00:{SPARE_DISK_SLOT}/remove")
    assert vm.event("Storage removed")["source"] == "Drives"
    vm.run("sh", "-c", "echo 1 >/sys/bus/pci/rescan")
    assert vm.event("Storage connected")["body"] == "vdb, 64 MB"


def test_a_failed_unit_and_a_full_disk_are_told_of_and_taken_back(vm):
    vm.run("systemd-run", "--unit=doomed", "--wait", "false", check=False)
    fill_disk(vm)
    vm.systemctl("restart", UNIT)
    vm.event("doomed.service failed")
    assert vm.event("Storage almost full")["body"].startswith("/ has ")
    vm.systemctl("reset-failed")
    vm.run("rm", "/filler")
    vm.systemctl("restart", UNIT)
    vm.wait_for(lambda: vm.events() == [], "the cards to go")


def test_a_reminder_follows_the_zone_and_the_clock(vm):
    true_time = vm.run("date", "+%s").stdout.strip()
    vm.run("date", "--utc", "--set", "03:00")
    try:
        command(vm, "remind", "--at", "13:00", "Lunch")
        await_rest(vm)
        vm.run("ln", "-sf", "/usr/share/zoneinfo/Asia/Tokyo", "/etc/localtime")
        vm.wait_for(lambda: next_reminder(vm).endswith("T13:00:00+09:00"), "the new zone")
        await_rest(vm)
        vm.run("date", "--set", "13:30")
        assert vm.event("Lunch")["body"] == "Late: this was due at 13:00."
    finally:
        vm.run("date", "--set", f"@{true_time}")
        vm.run("ln", "-sf", "/usr/share/zoneinfo/UTC", "/etc/localtime")


def test_a_reminder_rings_on_time_from_rest_on_a_slow_core(vm):
    plugins = "/etc/k230-notifications/triggers"
    vm.run("install", "--directory", "--mode=755", plugins)
    vm.write(f"{plugins}/short_rests.py", SHORT_RESTS)
    try:
        vm.systemctl("restart", UNIT)
        pid = vm.pid(UNIT)
        [added] = command(vm, "remind", "--in", "2m", "Punctual")
        await_rest(vm)
        card = vm.event("Punctual", timeout=300)
        assert -2 <= card["timestamp"] - datetime.fromisoformat(added["due"]).timestamp() <= 5
        assert (card["source"], vm.pid(UNIT)) == ("Reminder", pid)
    finally:
        vm.run("rm", "-r", plugins)
        vm.systemctl("restart", UNIT)


def test_root_reaches_the_service_and_leaves_its_files_with_their_owner(vm):
    [added] = json.loads(vm.run(UNIT, "remind", "--json", "--in", "1h", "From root").stdout)
    assert added in command(vm, "remind", "--list")
    assert next_reminder(vm) == added["due"]
    vm.run(UNIT, "remind", "--cancel", str(added["id"]))
    assert vm.run("find", "/var/lib/k230-notifications/", "!", "-user", "shell").stdout == ""


def test_after_a_reboot_each_reminder_and_alert_is_there_once(vm):
    fill_disk(vm)
    vm.systemctl("restart", UNIT)
    command(vm, "remind", "--in", "1s", "Rung")
    vm.request("read", ids=[vm.event("Storage almost full")["id"]])
    vm.event("Rung")
    vm.systemctl("stop", UNIT)
    command(vm, "remind", "--in", "5s", "Pending")
    vm.reboot()

    def cards():
        found = sorted((each["summary"], each["source"], each["actions"]) for each in vm.events())
        print(found)
        return found

    expected = [
        ("Pending", "Reminder", ["Snooze", "Stop"]),
        ("Rung", "Reminder", ["Snooze", "Stop"]),
        ("Storage almost full", "Disk space", []),
    ]
    try:
        vm.wait_for(lambda: cards() == expected, "the cards")
    finally:
        vm.run("rm", "/filler")
    assert command(vm, "remind", "--list") == []
    vm.systemctl("stop", UNIT)
    vm.request("invoke", id=vm.event("Rung")["id"], index=0)  # which the broker must keep
    vm.systemctl("start", UNIT)
    [snoozed] = vm.wait_for(lambda: command(vm, "remind", "--list"), "the snooze")
    assert snoozed["text"] == "Rung"
    vm.run(UNIT, "remind", "--cancel", str(snoozed["id"]))
