"""Under the broker's hardened unit, what it has Sway start is outside its sandbox."""

import pytest

from .handheld import BROKER

RULE = """[[rule]]
summary = "Hook"
run = 'echo "$NOTIFICATION_BODY" > ~/hook; cat /proc/self/cgroup >> ~/hook; mv ~/hook ~/hooked'
"""
CHAT = """#!/usr/bin/python3
import asyncio, os, sys
from dbus_fast import Message
from dbus_fast.aio import MessageBus

async def notify(name="org.freedesktop.Notifications"):
    body, path = ["raw", 0, "", "Hello", "", ["ok", "OK"], {}, -1], "/" + name.replace(".", "/")
    bus = await MessageBus().connect()
    await bus.call(Message(name, path, name, "Notify", signature="susssasa{sv}i", body=body))

if sys.argv[1:] == ["notify"]:
    asyncio.run(notify())
else:
    os.execlp("foot", "foot", "--app-id=chat", "sleep", "infinity")
"""
FILES = ("/usr/bin/chat", "/usr/share/applications/chat.desktop")


@pytest.fixture
def configured(vm):
    vm.configure("broker.toml", RULE)
    vm.request("reload")
    yield
    vm.configure("broker.toml", "")
    vm.request("reload")


def test_a_rules_command_can_write_in_the_owners_home(vm, configured):
    def written():
        return vm.run("cat", "/home/shell/hooked", check=False).stdout

    vm.request("emit", summary="Hook", body="it's $HOME")
    body, cgroup = vm.wait_for(written, "the command").splitlines()
    assert body == "it's $HOME" and BROKER not in cgroup


def test_a_tap_starts_an_installed_app_that_has_quit(vm):
    def windows():
        return [each for each in vm.containers() if each.get("app_id") == "chat"]

    vm.write(FILES[0], CHAT, mode=0o755)
    vm.write(FILES[1], "[Desktop Entry]\nName=Chat\nExec=chat %U\n")
    vm.run("chat", "notify", user="shell")
    vm.wait_for(lambda: not vm.event("Hello")["actions"], "its dead button to go")
    event = vm.event("Hello")
    assert (event["source"], event["action_available"]) == ("Chat", True)
    vm.wait_for(lambda: vm.request("action", id=event["id"])["state"] == "requested", "the tap")
    [window] = vm.wait_for(windows, "its window")
    assert BROKER not in vm.run("cat", f"/proc/{window['pid']}/cgroup").stdout
    vm.sway(f"[con_id={window['id']}] kill")
    vm.run("rm", *FILES)
