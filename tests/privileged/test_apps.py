"""Apps whose desktop files only root can change."""

import os
import signal
import sys
import tempfile
from pathlib import Path

import pytest

from k230_notifications.wire.errors import Refused
from tools.lab import Broker, Bus, Lab, Sway, wait_for

OWNER = 65534  # nobody; the bus serves only users that have a name

# With no argument it notifies, and stays. Its desktop file gives it some, which it writes down.
CHAT = f"""#!{sys.executable}
import os, signal, sys
from jeepney import DBusAddress, new_method_call
from jeepney.io.blocking import open_dbus_connection
if sys.argv[1:]:
    with open(os.path.expanduser("~/started"), "a") as file:
        sys.exit(print(os.getcwd(), sys.argv[1:], file=file))
name = "org.freedesktop.Notifications"
hints = {{"urgency": ("y", 2), "desktop-entry": ("s", os.environ["ENTRY"])}}
arguments = "raw", 0, "", "Hello", "", ["default", "", "read", "Read"], hints, -1
server, bus = DBusAddress("/org/freedesktop/Notifications", name, name), open_dbus_connection()
bus.send_and_get_reply(new_method_call(server, "Notify", "susssasa{{sv}}i", arguments))
signal.pause()
"""
ENTRY = r"""[Desktop Entry]
Name=Chat
Icon=chat-icon
Path=/usr
Exec=env A=1 chat "a;b, 'c' \\$mod \\"é\\" [\\\\" %U
"""


class OwnersLab(Lab):
    """The test stays root, and all that it starts is the owner's."""

    def __init__(self):
        super().__init__()
        (self.root / ".local").mkdir()
        for path in (self.root, self.runtime, self.root / ".local"):
            os.chown(path, OWNER, OWNER)

    def spawn(self, *command, **options):
        return super().spawn(*command, user=OWNER, group=OWNER, **options)

    def run(self, *command, **options):
        return super().run(*command, user=OWNER, group=OWNER, **options)


@pytest.fixture
def prefix():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        prefix = Path(folder)
        prefix.chmod(0o755)
        for name, text in {"bin/chat": CHAT, "share/applications/chat.desktop": ENTRY}.items():
            (prefix / name).parent.mkdir(parents=True)
            (prefix / name).write_text(text)
        (prefix / "bin/chat").chmod(0o755)
        yield prefix


@pytest.fixture
def lab(prefix):
    with OwnersLab() as lab:
        lab.env |= {"XDG_DATA_DIRS": str(prefix / "share"), "ENTRY": "chat"}
        yield lab


@pytest.fixture
def broker(lab):
    Bus(lab)
    return Broker(lab, pins={}, dbus=True)


@pytest.mark.parametrize("entry", ["chat", ""])
def test_it_loses_the_mark_and_gains_nothing_else(lab, broker, prefix, entry):
    broker.request("dnd", mode="on")
    lab.spawn(prefix / "bin/chat", env={"ENTRY": entry})
    event = broker.await_event("Hello")
    assert (event["source"], event["icon"]) == ("Chat", "chat-icon")
    assert (event["verified"], event["priority"]) == (False, "important")
    assert (event["preview_level"], broker.state()["preview"]) == ("hidden", None)


def test_another_program_that_claims_its_file_keeps_the_mark(lab, broker, prefix):
    tool = "[Desktop Entry]\nName=Tool\nExec=notify-send Hi"
    (prefix / "share/applications/tool.desktop").write_text(tool)
    for entry in ("chat", "tool"):
        lab.run("notify-send", "-h", f"string:desktop-entry:{entry}", "Hello")
    assert [e["source"] for e in broker.events()] == ["Tool (unverified)", "Chat (unverified)"]


@pytest.mark.parametrize("path", ["bin", "bin/chat", "share/applications/chat.desktop"])
def test_what_the_user_could_change_vouches_for_nothing(lab, broker, prefix, path):
    os.chown(prefix / path, OWNER, OWNER)
    chat = lab.spawn(prefix / "bin/chat")
    assert broker.await_event("Hello")["source"] == "Chat (unverified)"
    chat.kill()
    wait_for(lambda: not broker.events()[0]["action_available"], "its tap to go")


@pytest.mark.parametrize("reboot", [False, True])
def test_a_tap_starts_it_once_it_has_quit(lab, broker, prefix, reboot):
    sway = Sway(lab, config="set $mod Mod4")
    chat = lab.spawn(prefix / "bin/chat")
    event_id = broker.await_event("Hello")["id"]
    if reboot:
        broker.reboot()
    chat.kill()
    wait_for(lambda: not broker.events()[0]["actions"], "its button to go")
    assert broker.events()[0]["action_available"]

    sway.process.send_signal(signal.SIGSTOP)
    with pytest.raises(Refused, match="target-unavailable"):
        broker.action(event_id)
    sway.process.send_signal(signal.SIGCONT)
    wait_for(lambda: broker.request("inspect")["sway"], "Sway to answer")

    broker.action(event_id)
    started = lab.root / "started"
    wait_for(lambda: started.exists() and started.read_text(), "the app")
    arguments = ["a;b, 'c' $mod \"é\" [\\"]
    assert (started.read_text(), broker.events()) == (f"/usr {arguments}\n", [])
