"""notify-send, gdbus and GLib, none of which we wrote."""

import subprocess
import sys
from xml.etree import ElementTree

from tools.lab import wait_for
from tools.lab.app import GDBUS, gdbus

GLIB_APP = """
from gi.repository import Gio

def activate(app):
    app.hold()
    for name in ("open", "archive"):
        action = Gio.SimpleAction.new(name)
        action.connect("activate", lambda action, _: (print(action.get_name()), app.release()))
        app.add_action(action)
    notification = Gio.Notification.new("From GLib")
    notification.set_body("Two new messages")
    notification.set_default_action("app.open")
    notification.add_button("Archive", "app.archive")
    app.send_notification("inbox", notification)

app = Gio.Application(application_id="org.example.Chat")
app.connect("activate", activate)
app.run()
"""


def only_event(broker):
    [event] = wait_for(broker.events, "the notification")
    return event


def test_notify_send_is_an_unverified_app(lab, broker):
    printed = lab.run("notify-send", "-p", "-a", "Backup", "-i", "drive-harddisk", "Done", "4 GB")
    event = only_event(broker)
    assert event["id"] == int(printed.stdout)
    assert (event["summary"], event["body"]) == ("Done", "4 GB")
    assert (event["source"], event["verified"]) == ("Backup (unverified)", False)
    assert broker.history()["preview"]["summary"] == "New notification"


def test_notify_send_hears_its_button(lab, broker):
    command = ["notify-send", "-A", "yes=Yes", "-A", "no=No", "Delete?"]
    sender = lab.spawn(*command, stdout=subprocess.PIPE, text=True)
    event = only_event(broker)
    assert event["actions"] == ["Yes", "No"]
    broker.invoke(event["id"], 1)
    assert sender.communicate(timeout=30)[0] == "no\n"
    assert broker.events() == []


def test_notify_send_waits_through_a_hidden_banner_until_clear_all(lab, broker):
    sender = lab.spawn("notify-send", "-w", "Waiting")
    only_event(broker)
    broker.request("hide")
    assert broker.summaries() == ["Waiting"] and sender.poll() is None
    broker.dismiss_all()
    assert sender.wait(30) == 0


def test_a_script_that_invents_an_id_gets_one_card(lab, broker):
    ids = {int(lab.run("notify-send", "-p", "-r", 1000, f"Step {n}").stdout) for n in range(100)}
    assert broker.summaries() == ["Step 99"]
    assert len(ids) == 1
    assert int(lab.run("notify-send", "-p", "Another").stdout) not in ids


def test_an_invented_id_that_another_app_holds_is_still_one_card(lab, broker, app):
    taken = app.notify("Not yours")
    for n in range(3):
        lab.run("notify-send", "-r", taken, f"Step {n}")
    assert broker.summaries() == ["Step 2", "Not yours"]


def test_a_script_replaces_by_the_id_it_was_given_even_after_a_restart(lab, bus, broker):
    given = int(lab.run("notify-send", "-p", "First").stdout)
    broker.restart()
    bus.wait_for_server()
    assert int(lab.run("notify-send", "-p", "-r", given, "Second").stdout) == given
    assert broker.summaries() == ["Second"]


def test_gdbus_sends_and_closes(lab, broker):
    reply = gdbus(lab, "Notify", "Script", 0, "", "Hello", "", "[]", "{'value': <40>}", -1)
    event = only_event(broker)
    assert reply == f"(uint32 {event['id']},)\n"
    assert event["progress"] == 40
    gdbus(lab, "CloseNotification", event["id"])
    assert broker.events() == []


def test_gdbus_closes_what_notify_send_sent(lab, broker):
    gdbus(lab, "CloseNotification", lab.run("notify-send", "-p", "Brief").stdout.strip())
    assert broker.events() == []


def test_it_describes_itself(lab, broker):
    assert "'k230-notifications'" in gdbus(lab, "GetServerInformation")
    assert "'1.3'" in gdbus(lab, "GetServerInformation")
    # Chromium draws its own pop-ups, or mangles the body, without these.
    for capability in ("body", "actions", "persistence", "x-kde-origin-name", "body-hyperlinks"):
        assert f"'{capability}'" in gdbus(lab, "GetCapabilities")
    assert "sound" not in gdbus(lab, "GetCapabilities")

    tree = lab.run("gdbus", "introspect", *GDBUS, "--object-path=/", "--recurse").stdout
    assert "node /org/freedesktop/Notifications" in tree
    path = "--object-path=/org/freedesktop/Notifications"
    node = ElementTree.fromstring(lab.run("gdbus", "introspect", *GDBUS, path, "--xml").stdout)
    members = node.find("interface[@name='org.freedesktop.Notifications']")
    assert {member.get("name") for member in members} == {
        *("Notify", "CloseNotification", "GetCapabilities", "GetServerInformation"),
        *("NotificationClosed", "ActionInvoked", "ActivationToken", "NotificationReplied"),
    }


def start_glib_app(lab):
    backend = {"GNOTIFICATION_BACKEND": "freedesktop"}
    script = lab.write("chat.py", GLIB_APP)
    return lab.spawn(sys.executable, script, env=backend, stdout=subprocess.PIPE, text=True)


def test_a_glib_app_has_one_button_and_hears_it(lab, broker):
    chat = start_glib_app(lab)
    event = only_event(broker)
    assert (event["summary"], event["actions"]) == ("From GLib", ["Archive"])
    broker.invoke(event["id"], 0)
    assert chat.communicate(timeout=30)[0] == "archive\n"


def test_a_glib_app_hears_a_tap_on_the_card(lab, broker):
    chat = start_glib_app(lab)
    broker.action(only_event(broker)["id"])
    assert chat.communicate(timeout=30)[0] == "open\n"
