"""A bus that is late, restarted, frozen, flooded, or held by a rival."""

import asyncio
import contextlib
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from dbus_fast import Message
from dbus_fast.aio import MessageBus
from jeepney import MatchRule, message_bus

from k230_notifications.broker.dbus.queues import QUESTIONS, WAITING_MESSAGES, SendQueue
from k230_notifications.broker.dbus.service import Service
from tests.broker.model.world import World
from tools.lab import Broker, Bus, wait_for
from tools.lab.app import NAME, App, notify_call
from tools.lab.docs import CHECKOUT
from tools.lab.shell import ask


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


def test_more_new_callers_than_open_questions_are_all_answered_in_order(bus, broker):
    with contextlib.ExitStack() as stack:
        apps = [stack.enter_context(App(bus)) for _ in range(3 * QUESTIONS)]
        broker.process.send_signal(signal.SIGSTOP)
        for number, app in enumerate(apps):
            app.connection.send(notify_call(str(number)))
            app.send(message_bus.GetId())  # by its reply, the bus has passed the call on
        broker.process.send_signal(signal.SIGCONT)
        assert apps[-1].notify("last") == len(apps) + 1
    assert broker.summaries() == ["last", *map(str, reversed(range(len(apps))))]


def test_a_rival_is_named_and_then_succeeded(lab, bus):
    with App(bus) as rival:
        rival.send(message_bus.RequestName(NAME))
        broker = Broker(lab, pins={}, dbus=True)
        broker.emit("The socket works")
        wait_for(lambda: f"(pid {os.getpid()}) owns {NAME}" in lab.log("broker"), "the log")
        wait_for(lambda: f"(pid {os.getpid()}) owns" in lab.log("broker"), "the warning")
    wait_for(lambda: broker.request("inspect")["bus"]["owned"], "the name")
    lab.run("notify-send", "Ours now")
    assert broker.summaries() == ["Ours now", "The socket works"]


def test_the_activation_file_starts_the_broker(lab, bus):
    shutil.copy(CHECKOUT / "share/dbus-1/services/k230-notifications.service", bus.services)
    bus.restart()
    lab.run("notify-send", "On demand")
    assert "On demand" in lab.run("k230-notifications", "history").stdout


def test_with_the_bus_frozen_taps_fail_and_others_are_served(bus, broker, app):
    event_id = app.notify("Ana", actions=["default", ""])
    bus.process.send_signal(signal.SIGSTOP)
    with ThreadPoolExecutor(24) as pool:
        taps = [pool.submit(ask, broker.path, "action", id=event_id) for _ in range(24)]
        broker.emit("Meanwhile")
        assert {tap.result()["error"] for tap in taps} == {"app-unavailable"}
    assert broker.summaries() == ["Meanwhile", "Ana"]
    bus.process.send_signal(signal.SIGCONT)
    broker.action(event_id)
    assert [signal[0] for signal in app.signals()] == ["ActionInvoked", "NotificationClosed"]


def test_signals_for_a_bus_that_does_not_read_have_a_bound(bus, app):
    """It also fails if dbus-fast changes the private names that the queue writes through."""
    sent = 3 * WAITING_MESSAGES

    async def flood():
        connection, queue = await MessageBus(bus.address).connect(), SendQueue()
        queue.open(connection)
        bus.process.send_signal(signal.SIGSTOP)
        for n in range(sent):
            queue.signal(Message.new_signal("/", "org.example.Flood", "Number", "u", [n]))
        bus.process.send_signal(signal.SIGCONT)
        while not numbers or numbers[-1] < sent - 1:
            heard = await asyncio.to_thread(app.connection.receive, timeout=30)
            numbers.extend(each for each in heard.body if isinstance(each, int))

    numbers = []
    app.send(message_bus.AddMatch(MatchRule(interface="org.example.Flood")))
    asyncio.run(flood())
    assert WAITING_MESSAGES <= len(numbers) < 2 * WAITING_MESSAGES and numbers == sorted(numbers)


def test_calls_that_wait_for_the_bus_have_a_bound():
    async def flood():
        bus, replies = Service(SimpleNamespace(model=World().model)).bus, []
        bus.send_queue.send = replies.append
        bus.identify = lambda name, found: None  # as if the bus were frozen
        body = ["App", 0, "", "x" * 2**20, "", [], {}, -1]
        for serial in range(1, 101):
            fields = {"signature": "susssasa{sv}i", "sender": f":1.{serial}", "serial": serial}
            bus.on_call(Message(path="/", member="Notify", body=body, **fields))
        for task in asyncio.all_tasks() - {asyncio.current_task()}:
            task.cancel()
        return [reply.error_name for reply in replies]

    assert asyncio.run(flood()) == ["org.freedesktop.DBus.Error.LimitsExceeded"] * (100 - 16)
