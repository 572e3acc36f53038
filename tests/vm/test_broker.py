"""The broker under its shipped unit: who it believes, and what it survives."""

import pytest

from . import system
from .handheld import BROKER

NATIVE = "/opt/senders/native"
SCRIPT = "/opt/senders/script"
SCRIPT_TEXT = f"""#!/usr/bin/python3 -IS
import socket, sys
with socket.socket(socket.AF_UNIX) as broker:
    broker.connect("{system.SOCKET}")
    broker.sendall(sys.stdin.buffer.read())
    print(broker.makefile().readline())
"""
PINS = {
    NATIVE: {"id": "native", "name": "Native", "icon": "computer"},
    f"/usr/bin/python3 {SCRIPT}": {"id": "script", "name": "Script", "icon": None},
    "unit:backup.service": {"id": "backup", "name": "Backup", "icon": None},
}


def in_unit(name, *options):
    run = ("systemd-run", "--quiet", "--pipe", "--collect", f"--unit={name}", "--uid=shell")
    return {"user": "root", "via": (*run, *options, "socat")}


def set_pins(vm, pins, native_name):
    vm.configure("trusted.json", system.trust_file(pins))
    vm.systemctl("reload", BROKER)
    vm.wait_for(lambda: vm.request("whoami", via=[NATIVE])["source"] == native_name, "the new pins")


def notify(vm, *arguments):
    return int(vm.run("notify-send", "--print-id", *arguments, user="shell").stdout)


@pytest.fixture(scope="module", autouse=True)
def senders(booted):
    booted.run("install", "-D", "/usr/bin/socat", NATIVE)
    booted.write(SCRIPT, SCRIPT_TEXT, mode=0o755)
    set_pins(booted, PINS, "Native")


def test_the_machine_is_like_the_board(vm):
    assert vm.run("uname", "--machine").stdout == "riscv64\n"
    assert vm.run("nproc").stdout == "1\n"
    (output,) = vm.sway("--type", "get_outputs")
    assert (output["rect"]["width"], output["rect"]["height"]) == (568, 1232)
    assert (
        vm.run("pgrep", "--full", "^(/usr)?/lib/systemd/systemd --user", check=False).stdout == ""
    )


def test_the_broker_is_hardened(vm):
    assert vm.exposure(BROKER) <= 2.0


@pytest.mark.parametrize(
    ("sender", "source", "priority"),
    [
        ({"user": "root"}, "System", "critical"),
        ({"via": [NATIVE]}, "Native", "critical"),
        ({"via": [SCRIPT]}, "Script", "critical"),
        (in_unit("backup"), "Backup", "critical"),
        (in_unit("other"), "Unknown source", "ordinary"),
        ({}, "Unknown source", "ordinary"),
    ],
    ids=["root", "executable", "script", "unit", "other-unit", "unknown"],
)
def test_senders_are_told_apart(vm, sender, source, priority):
    vm.request("emit", summary="Hello", priority="critical", **sender)
    event = vm.event("Hello")
    assert (event["source"], event["priority"]) == (source, priority)


def test_a_pinned_program_is_known_inside_a_login(vm):
    # pam_systemd gives this capability to every process of a local login.
    login = in_unit("login", "--property=AmbientCapabilities=CAP_WAKE_ALARM")
    reply = vm.request("whoami", user="root", via=(*login["via"][:-1], NATIVE))
    assert reply["source"] == "Native"


def test_another_user_is_refused(vm):
    address = f"UNIX-CONNECT:{system.SOCKET}"
    assert "Permission denied" in vm.run("socat", "-", address, user="stranger", check=False).stderr

    # The broker refuses too, when the folder's mode does not.
    past_modes = in_unit(
        "stranger", "--uid=stranger", "--property=AmbientCapabilities=CAP_DAC_OVERRIDE"
    )
    assert vm.request("emit", summary="Intruder", **past_modes)["error"] == "wrong-user"
    assert "Intruder" not in [event["summary"] for event in vm.events()]


def test_a_tap_focuses_a_real_window(vm):
    wanted, other = vm.open_window("wanted"), vm.open_window("other")
    vm.wait_for(lambda: vm.focused() == other, "the newer window to have focus")
    event = vm.request("emit", summary="Look", target=wanted, via=[NATIVE])["id"]

    # Under emulation Sway can miss the broker's deadline, and the reply then asks for a retry.
    vm.wait_for(lambda: vm.request("action", id=event)["state"] == "requested", "the tap")
    assert vm.focused() == wanted

    vm.sway('[app_id="^(wanted|other)$"] kill')
    vm.wait_for(lambda: wanted not in [each["id"] for each in vm.containers()], "it to close")
    assert vm.request("action", id=event)["error"] == "target-unavailable"


def test_notify_send_arrives_unverified(vm):
    notify(vm, "--app-name=Mail", "--urgency=critical", "New message", "<b>Hello</b>")
    event = vm.event("New message")
    assert (event["source"], event["priority"]) == ("Mail (unverified)", "important")
    assert event["body"] == "Hello"


def test_a_button_reaches_notify_send(vm):
    vm.spawn("asker", "notify-send", "--action=archived=Archive", "Question")
    assert vm.request("invoke", id=vm.event("Question")["id"], index=0)["state"] == "invoked"
    vm.wait_for(lambda: "archived" in vm.log("asker").splitlines(), "notify-send's answer")


@pytest.mark.parametrize("folder", ["/tmp", "/run/shell", "/home/shell"])
def test_the_sandbox_lets_an_apps_picture_in(vm, folder):
    picture = f"{folder}/picture.png"
    vm.run("grim", "-g", "0,0 8x8", picture, user="shell")
    notify(vm, f"--hint=string:image-path:{picture}", "Picture")
    assert vm.read(vm.event("Picture")["image"]) == vm.read(picture)


def test_changed_pins_take_effect_without_a_restart(vm):
    before = vm.pid(BROKER)
    set_pins(vm, PINS | {NATIVE: PINS[NATIVE] | {"name": "Renamed"}}, "Renamed")
    set_pins(vm, PINS, "Native")
    assert vm.pid(BROKER) == before


def test_history_survives_kill_9(vm):
    vm.request("emit", summary="Pinned", via=[NATIVE])
    notify(vm, "From an app")
    history, killed = vm.events(), vm.pid(BROKER)

    vm.run("kill", "-9", killed)
    vm.wait_for(
        lambda: (
            vm.pid(BROKER) not in (0, killed)
            and vm.run("systemctl", "is-active", BROKER, check=False).returncode == 0
        ),
        "systemd to restart the broker",
    )
    assert len(history) == 2
    assert vm.events() == history


def test_a_stopped_unit_loses_nothing_and_the_bus_starts_no_other_broker(vm):
    vm.request("emit", summary="Before")
    vm.request("dnd", mode="on")
    vm.systemctl("stop", BROKER)

    call = ("call", "--timeout=600", system.BUS_NAME, "/org/freedesktop/Notifications")
    vm.spawn("early", "busctl", "--user", *call, system.BUS_NAME, "GetServerInformation")
    vm.wait_for(
        lambda: f"Activating service name='{system.BUS_NAME}'" in vm.log("shell-session-bus"),
        "the bus to hold the call",
    )
    vm.systemctl("start", BROKER)

    vm.wait_for(lambda: "ssss" in vm.log("early"), "the held call to be answered")
    assert vm.run("pgrep", "--full", f"{BROKER} serve").stdout.split() == [str(vm.pid(BROKER))]
    state = vm.request("history", full=True)
    vm.request("dnd", mode="off")
    assert [event["summary"] for event in state["events"]] == ["Before"]
    assert state["dnd"]["active"]


def test_the_command_line_finds_the_broker(vm):
    vm.run(BROKER, "emit", "Typed", user="shell")
    assert "Typed" in vm.run(BROKER, "history", user="shell").stdout
