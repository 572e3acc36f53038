"""The examples in "Coming from mako, dunst or swaync"."""

import re

from k230_notifications.cli.user_setup import BINDINGS
from k230_notifications.cli.user_units import SWAY_LINE
from tools.lab import Broker, Sway, wait_for
from tools.lab.app import App
from tools.lab.docs import CHECKOUT, blocks
from tools.lab.shade import Shade

PAGE = "docs/migrating.md"


def test_the_lines_for_sway_are_those_that_setup_prints():
    assert blocks(PAGE, "sway")[0] == f"{SWAY_LINE}\n\n{BINDINGS}\n"
    assert blocks("docs/install.md", "sway") == [f"{SWAY_LINE}\n"]


def test_each_key_works(lab, bus):
    def press(*keys):
        modifiers = [word for key in ("logo", *keys[:-1]) for word in ("-M", key)]
        lab.run("wtype", *modifiers, "-k", keys[-1])

    def summaries():
        return [event["summary"] for event in broker.history()["events"]]

    Sway(lab, config=f"set $mod Mod4\n{BINDINGS}")
    broker = Broker(lab, config=blocks(PAGE, "toml")[0], dbus=True)
    Shade(lab)
    # This keyboard stays, so that the shade does not lose its keyboard between presses.
    lab.spawn("wtype", "-k", "Shift_L", "-s", "2000000")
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
    assert banners == {"Hot": None, "Low": 5}
