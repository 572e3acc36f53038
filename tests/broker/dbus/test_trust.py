"""What an app that is not pinned cannot do."""

import pytest
from jeepney import DBusErrorResponse

from tools.lab import THIS_PROCESS, Broker, pin
from tools.lab.app import App

CRITICAL = ("y", 2)
LONG_BANNERS = 'banner_duration = "5m"\n'  # so that a stalled test still finds its banner


def test_it_cannot_pose_as_the_system_or_a_pinned_source(broker, app):
    claims = [
        "System",
        "sYsTem ",
        "Ｓｙｓｔｅｍ",
        "Mail",
        "m-a-i-l",
        "Unknown source",
        "Sys\u200btem",
    ]
    for claim in claims:
        app.notify("Update your password", app=claim, icon="mail-unread")
    shown = [(event["source"], event["icon"]) for event in broker.events()]
    assert shown == [("Unknown app (unverified)", None)] * len(claims)


def test_critical_is_neither_undismissable_nor_let_through_do_not_disturb(lab, broker):
    broker.request("dnd", mode="on")
    lab.run("notify-send", "-u", "critical", "-t", 0, "Ping")
    reply = broker.history()
    [event] = reply["events"]
    assert (event["priority"], event["dismissible"], reply["preview"]) == ("important", True, None)


def test_it_cannot_replace_or_close_anothers(lab, broker, mailer, app):
    over_the_socket = mailer.emit("Mail")
    over_the_bus = int(lab.run("notify-send", "-p", "-a", "App", "Script").stdout)
    with pytest.raises(DBusErrorResponse, match="AccessDenied"):
        app.close(over_the_bus)
    app.close(over_the_socket)
    for event_id in (over_the_socket, over_the_bus):
        assert app.notify("Mine", app="App", replaces=event_id) != event_id
    assert broker.summaries() == ["Mine", "Mine", "Script", "Mail"]


def test_a_stack_tag_is_each_apps_own(lab, broker, app):
    lab.run("notify-send", "-a", "App", "-h", "string:x-dunst-stack-tag:volume", "Theirs")
    app.notify("Mine", app="App", x_dunst_stack_tag=("s", "volume"))
    assert broker.summaries() == ["Mine", "Theirs"]


def test_a_pin_holds_on_the_bus_too(lab, bus):
    broker = Broker(
        lab, pins={THIS_PROCESS: pin("Alarms", "alarm")}, config=LONG_BANNERS, dbus=True
    )
    broker.request("dnd", mode="on")
    with App(bus) as app:
        app.notify("Wake up", app="Anything", urgency=CRITICAL)
    reply = broker.history()
    [event] = reply["events"]
    assert (event["source"], event["icon"], event["priority"]) == ("Alarms", "alarm", "critical")
    assert reply["preview"]["breakthrough"] is True


def test_a_connected_app_loses_its_trust_with_its_pin(lab, bus):
    broker = Broker(lab, pins={THIS_PROCESS: pin("Alarms")}, dbus=True)
    with App(bus) as app:
        app.notify("Before", app="Clock")
        lab.write("trusted.json", "{}")
        broker.reload()
        app.notify("After", app="Clock")
    assert [event["source"] for event in broker.events()] == ["Clock (unverified)", "Alarms"]


def test_one_line_shows_previews_for_all(lab, bus):
    broker = Broker(lab, pins={}, config=LONG_BANNERS + "show_previews = true", dbus=True)
    lab.run("notify-send", "-a", "Chat", "Lunch?")
    preview = broker.history()["preview"]
    assert (preview["source"], preview["summary"]) == ("Chat (unverified)", "Lunch?")


def test_a_rule_lets_a_program_through_do_not_disturb_but_not_its_name(lab, bus):
    rule = f'[[rule]]\napp = "Clock"\nprogram = "{THIS_PROCESS}"\nbreakthrough = true'
    broker = Broker(lab, pins={}, config=LONG_BANNERS + rule, dbus=True)
    broker.request("dnd", mode="on")
    lab.run("notify-send", "-a", "Clock", "Impostor")
    assert broker.history()["preview"] is None
    with App(bus) as app:
        event_id = app.notify("Wake up", app="Clock")
    assert broker.history()["preview"]["id"] == event_id
