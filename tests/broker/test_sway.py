"""Focusing the window that a notification names, on a real headless Sway."""

import signal

import pytest

from tools.lab import Broker, Sway, wait_for
from tools.lab.probes import descriptors
from tools.lab.shell import ask

UNAVAILABLE = {"state": "failed", "error": "target-unavailable", "retry": True}


@pytest.fixture
def broker(lab, sway, pins):
    yield Broker(lab, pins=pins)
    assert "Traceback" not in lab.log("broker")


def row(broker):
    return ask(broker.path, "history")["events"][0]


def focus(broker, event_id):
    # A loaded machine can use up the time that the broker allows Sway.
    wait_for(lambda: ask(broker.path, "action", id=event_id) == {"state": "requested"}, "the focus")


def test_action_focuses_the_window_and_keeps_the_event(sway, broker, mailer):
    inbox, editor = sway.open_window("inbox"), sway.open_window("editor")
    sway.command(f"[con_id={inbox}] move to workspace 2")
    event_id = mailer.emit("Mail", target=inbox)
    assert row(broker)["action_available"] and sway.focused() == editor
    focus(broker, event_id)
    assert (sway.focused(), row(broker)["error"]) == (inbox, None)


def test_a_closed_window_leaves_its_event_with_an_error(sway, broker):
    window = sway.open_window("inbox")
    event_id = broker.emit("Mail", target=window)
    states = broker.watch()
    assert next(states)["events"][0]["action_available"]
    sway.command(f"[con_id={window}] kill")
    next(state for state in states if not state["events"][0]["action_available"])
    assert ask(broker.path, "action", id=event_id) == UNAVAILABLE
    assert row(broker)["error"]


def test_an_unknown_sender_cannot_move_the_focus(sway, broker, stranger):
    first, second = sway.open_window("first"), sway.open_window("second")
    reply = ask(broker.path, "action", id=stranger.emit("Look", target=first))
    assert (reply["error"], sway.focused()) == ("target-unavailable", second)


def test_sway_may_start_late(lab, pins):
    broker = Broker(lab, pins=pins)
    event_id = broker.emit("Early", target=9999)
    assert ask(broker.path, "action", id=event_id) == UNAVAILABLE
    wait_for(lambda: not row(broker)["action_available"], "the target to be missed")
    sway = Sway(lab)
    window, _ = sway.open_window("first"), sway.open_window("second")
    focus(broker, broker.emit("Late", target=window))
    assert sway.focused() == window


def test_after_sway_restarts_an_old_id_does_not_focus_a_new_window(sway, broker):
    window = sway.open_window("before")
    old = broker.emit("Old", target=window)
    focus(broker, old)
    sway.kill()
    sway.start()
    assert sway.open_window("after") == window
    other = sway.open_window("other")
    assert (ask(broker.path, "action", id=old), sway.focused()) == (UNAVAILABLE, other)
    focus(broker, broker.emit("New", target=window))
    assert sway.focused() == window
    wait_for(lambda: [e["action_available"] for e in broker.events()] == [True, False])


def test_a_frozen_sway_delays_no_history_and_gets_no_late_command(sway, broker):
    first, second = sway.open_window("first"), sway.open_window("second")
    # The first save opens files that stay open. A durable card makes it happen before the count.
    broker.emit("Saved", durable=True)
    event_id = broker.emit("Mail", target=first)
    before = descriptors(broker.process.pid)
    sway.process.send_signal(signal.SIGSTOP)
    for _ in range(3):
        assert ask(broker.path, "action", id=event_id) == UNAVAILABLE
        assert row(broker)["error"]
    # The broker may take a moment to close the last client's socket.
    wait_for(lambda: descriptors(broker.process.pid) <= before, "no new connection")
    sway.process.send_signal(signal.SIGCONT)
    wait_for(lambda: broker.request("inspect")["sway"], "Sway to answer")
    assert sway.focused() == second
    focus(broker, event_id)
    assert (sway.focused(), row(broker)["error"]) == (first, None)


def test_it_stops_while_sway_is_frozen(sway, broker):
    sway.process.send_signal(signal.SIGSTOP)
    assert ask(broker.path, "action", id=broker.emit("Mail", target=5)) == UNAVAILABLE
    broker.process.terminate()
    assert broker.process.wait(30) == 0


def test_it_finds_one_window_among_two_hundred(lab, sway, broker):
    sway.command("layout tabbed")
    windows = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
windows = [Gtk.Window(title=f"Window {number}") for number in range(200)]
for window in windows:
    window.show()
Gtk.main()
"""
    lab.spawn("/usr/bin/python3", "-c", windows, env={"NO_AT_BRIDGE": "1"})

    def all_open():
        ids = [each["id"] for each in sway.containers() if each.get("app_id")]
        return len(ids) == 200 and ids

    target = wait_for(all_open, "200 windows", timeout=200)[77]
    focus(broker, broker.emit("Needle", target=target))
    assert sway.focused() == target
