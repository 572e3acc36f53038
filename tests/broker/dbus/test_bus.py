"""A bus that is late, restarted, frozen, flooded, or held by a rival."""

import os
import shutil
import signal

from jeepney import message_bus

from tests.lab import Broker, Bus, wait_for
from tests.lab.app import NAME, App, notify_call
from tests.lab.docs import CHECKOUT


def test_the_bus_may_start_late_and_restart(lab):
    broker = Broker(lab, pins={}, dbus=True)
    broker.emit("No bus yet")
    bus = Bus(lab)
    bus.wait_for_server()
    lab.run("notify-send", "First bus")
    bus.kill()
    broker.emit("Between")
    bus.start()
    bus.wait_for_server()
    lab.run("notify-send", "Second bus")
    assert broker.summaries() == ["Second bus", "Between", "First bus", "No bus yet"]
    assert "Traceback" not in lab.log("broker")


def test_a_frozen_bus_stops_nothing_and_loses_no_signal(bus, broker, app):
    ids = [app.notify("x", "y") for _ in range(64)]
    bus.process.send_signal(signal.SIGSTOP)
    broker.dismiss_all()
    broker.emit("Meanwhile")
    assert broker.summaries() == ["Meanwhile"]
    bus.process.send_signal(signal.SIGCONT)
    assert app.signals() == [("NotificationClosed", event_id, 2) for event_id in ids]


def test_a_burst_that_does_not_wait_for_replies_is_answered_in_order(broker, app):
    for n in range(2000):
        app.connection.send(notify_call(str(n)))
    assert app.notify("last") == 2001
    assert broker.summaries() == ["last", *map(str, range(1999, 1936, -1))]
    assert len(app.signals()) == 2001 - 64


def test_a_rival_is_named_and_then_succeeded(lab, bus):
    with App(bus) as rival:
        rival.send(message_bus.RequestName(NAME))
        broker = Broker(lab, pins={}, dbus=True)
        broker.emit("The socket works")
        wait_for(lambda: f"(pid {os.getpid()}) owns {NAME}" in lab.log("broker"), "the log")
        assert "pytest" in lab.log("broker")
    wait_for(lambda: broker.request("inspect")["bus"]["owned"], "the name")
    lab.run("notify-send", "Ours now")
    assert broker.summaries() == ["Ours now", "The socket works"]


def test_the_activation_file_starts_the_broker(lab, bus):
    shutil.copy(CHECKOUT / "share/dbus-1/services/k230-notifications.service", bus.services)
    bus.restart()
    lab.run("notify-send", "On demand")
    assert "On demand" in lab.run("k230-notifications", "history").stdout
