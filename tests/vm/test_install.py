"""The package's units and those of `setup`, for an ordinary user under a real `systemd --user`."""

import json

import pytest

from . import system

USER, UID, HOME = "stranger", 1001, "/home/stranger"
RUNTIME = f"/run/user/{UID}"
SWAY = ("WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1")
# The machine also has the board's session, whose broker would be the default for every user.
SOCKET = f"K230_NOTIFICATION_SOCKET={RUNTIME}/shell-notifications/events.sock"


def run(vm, *command, **options):
    session = (f"XDG_RUNTIME_DIR={RUNTIME}", f"DBUS_SESSION_BUS_ADDRESS=unix:path={RUNTIME}/bus")
    return vm.run("env", "-u", "SWAYSOCK", SOCKET, *session, *command, user=USER, **options)


def shade_pid(vm):
    """Zero until it is ready."""
    shown = run(vm, "systemctl", "--user", "show", "-p", "MainPID,ActiveState", "k230-shade").stdout
    state = dict(line.split("=") for line in shown.split())
    return int(state["MainPID"]) * (state["ActiveState"] == "active")


def banners(vm):
    return json.loads(run(vm, "k230-notifications", "history", "--full").stdout)["banners"]


@pytest.fixture
def login(vm):
    vm.systemctl("start", f"user@{UID}")
    run(vm, "systemctl", "--user", "set-environment", SOCKET)
    yield
    print(vm.run("journalctl", "--lines=40", f"_UID={UID}", check=False).stdout)
    vm.systemctl("stop", f"user@{UID}")


def test_setup_and_one_line_for_sway_run_every_part_until_it_is_removed(vm, login):
    told = run(vm, "k230-notifications", "setup").stdout
    line = vm.run("cat", system.SWAY_LINE).stdout
    assert line in told and "systemd is not running" not in told
    vm.write("/etc/sway/login.conf", f"xwayland disable\nswaybg_command -\n{line}")
    sway = ("env", *SWAY, "sway", "--config", "/etc/sway/login.conf")
    run(vm, "systemd-run", "--user", "--unit=sway", *sway)
    pid = vm.wait_for(lambda: shade_pid(vm), "the shade", timeout=400, pause=3)

    run(vm, "notify-send", "--urgency=critical", "Hello")
    assert len(banners(vm)) == 1
    run(vm, "k230-triggers", "remind", "--in", "1s", "Tea")
    vm.wait_for(lambda: any(each["ringing"] for each in banners(vm)), "the reminder to ring")
    vm.run("kill", "-KILL", pid)
    vm.wait_for(lambda: shade_pid(vm) not in (0, pid), "the shade to return", timeout=400, pause=3)
    assert "FAIL" not in run(vm, "k230-notifications", "doctor", check=False).stdout

    run(vm, "k230-notifications", "setup", "--remove")
    assert vm.run("pgrep", "-u", USER, "-f", "k230-", check=False).stdout == ""
    left = vm.run("find", f"{HOME}/.config", f"{HOME}/.local", "-type", "f").stdout.split()
    ours = [path for path in left if "k230" in path]
    assert ours and all(f"{HOME}/.local/state/k230-notifications/" in path for path in ours)


def test_the_packages_own_user_units_are_sound(vm, login):
    units = vm.run("sh", "-c", "ls /usr/lib/systemd/user/k230-*").stdout.split()
    assert len(units) == 6
    assert run(vm, "systemd-analyze", "--user", "verify", *units).stderr == ""
