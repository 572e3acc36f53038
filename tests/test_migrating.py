"""The examples in "Coming from mako, dunst or swaync"."""

import os
import re
import signal

from k230_notifications.wire.client import Client
from tools.lab import Broker, Sway, wait_for
from tools.lab.app import NAME, App
from tools.lab.docs import CHECKOUT, blocks

PAGE = "docs/migrating.md"


def test_the_sway_configuration_starts_both_and_each_key_works(lab, bus, request):
    def press(*keys):
        modifiers = [word for key in ("logo", *keys[:-1]) for word in ("-M", key)]
        lab.run("wtype", *modifiers, "-k", keys[-1])

    def summaries():
        return [event["summary"] for event in broker.history()["events"]]

    lab.write(".config/k230-notifications/broker.toml", blocks(PAGE, "toml")[0])
    Sway(lab, config=f"set $mod Mod4\n{blocks(PAGE, 'sway')[0]}")
    bus.wait_for_server()
    pid = bus.pid_of(NAME)  # Sway detaches what it starts, so the lab would not end it
    request.addfinalizer(lambda: os.kill(pid, signal.SIGKILL))
    broker = Client(lab.socket)
    wait_for(lambda: lab.run("k230-shade", "close", check=False).returncode == 0, "the shade")
    with App(bus) as app:
        ids = [app.notify(name, actions=["default", ""]) for name in "abcd"]
        press("period")
        assert wait_for(app.signals, "the tap")[0] == ("ActionInvoked", ids[-1], "default")
    press("comma")
    wait_for(lambda: summaries() == ["b", "a"], "the dismissal")
    press("ctrl", "period")
    wait_for(lambda: summaries() == ["c", "b", "a"], "the restoring")
    press("ctrl", "comma")
    wait_for(lambda: summaries() == [], "the clearing")
    press("ctrl", "n")
    wait_for(lambda: broker.state()["dnd"]["active"], "Do Not Disturb")

    broker.request("dnd", mode="off")
    lab.run("notify-send", "-a", "Spotify", "Muted, so only the open shade can read it")
    press("n")
    wait_for(lambda: broker.state()["unread"] == 0, "the shade to open")


def test_each_command_in_the_table_succeeds(lab, bus):
    broker = Broker(lab, pins={}, dbus=True)
    commands = re.findall(
        r"^\| `(k230-notifications .*?)`", (CHECKOUT / PAGE).read_text(), re.MULTILINE
    )
    assert len(commands) > 10
    with App(bus) as app:
        for command in commands:
            event_id = app.notify("Hello", actions=["default", "", "ok", "OK"])
            assert not lab.run(*command.replace("ID", str(event_id)).split()).stderr
    assert broker.state()["reloads"] == 1


def test_the_settings_show_every_banner_but_the_muted_apps(lab, bus):
    broker = Broker(lab, pins={}, config=blocks(PAGE, "toml")[0], dbus=True)
    lab.run("notify-send", "-a", "Spotify", "Song")
    lab.run("notify-send", "-u", "critical", "Hot")
    lab.run("notify-send", "-u", "low", "Low")
    banners = {each["summary"]: each["seconds"] for each in broker.state()["banners"]}
    assert banners == {"Hot": 600, "Low": 5}
