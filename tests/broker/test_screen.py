"""Presence and waking, on a real headless Sway."""

import asyncio
import itertools
import signal
import socket

import pytest

from k230_notifications.broker.sway import screen
from k230_notifications.broker.sway.connection import ANSWER_SECONDS, Connection
from tools.lab import Broker, Sway, wait_for
from tools.lab.shell import ask


@pytest.fixture
def sway(lab):
    return Sway(lab)


@pytest.fixture
def broker(lab, sway, pins):
    yield Broker(lab, pins=pins, config='banner_duration = "3s"')
    assert "Traceback" not in lab.log("broker")


def is_lit(sway):
    return all(output["power"] for output in sway.query("get_outputs"))


def await_away(broker, *reasons):
    wait_for(lambda: broker.state()["away"] == list(reasons), f"away to be {reasons}")


def darken(sway, broker):
    sway.command("output * power off")
    await_away(broker, "dark")


def poll_through_banner(broker):
    broker.emit("Public", private=False)
    wait_for(lambda: not ask(broker.path, "history")["preview"], "the banner's end")


def test_the_owner_is_away_only_while_every_output_is_off(sway, broker):
    sway.command("create_output")
    darken(sway, broker)
    sway.command("output HEADLESS-2 power on")
    await_away(broker)


def test_a_watcher_hears_of_the_screen_with_no_request_to_prompt_it(sway, broker):
    states = broker.watch()
    for power, away in (("off", ["dark"]), ("on", [])):
        sway.command(f"output * power {power}")
        assert next(state for state in states if state["away"] == away)


def test_a_sway_without_output_events_is_asked_instead(lab, sway, monkeypatch):
    monkeypatch.setattr(screen, "OUTPUT_EVENTS_SINCE", (99, 0))
    monkeypatch.setenv("SWAYSOCK", lab.env["SWAYSOCK"])

    async def follow():
        reports = []
        follower = screen.Screen(reports.append, lambda: True)
        for power, dark in (("on", False), ("off", True), ("on", False)):
            sway.command(f"output * power {power}")
            while reports[-1:] != [dark]:
                follower.keep_up()
                await asyncio.sleep(0.05)
        return [dark for dark, _ in itertools.groupby(reports)]

    assert asyncio.run(asyncio.wait_for(follow(), 60)) == [False, True, False]


def test_a_dead_sway_does_not_keep_the_owner_away(sway, broker):
    darken(sway, broker)
    sway.kill()
    await_away(broker)


def test_a_card_is_read_only_on_a_lit_screen_however_quick_the_report(sway, broker):
    darken(sway, broker)
    event_id = broker.emit("News")
    for power, unread in (("on", 0), ("off", 1)):
        sway.command(f"output * dpms {power}")
        broker.request("read", ids=[event_id])
        assert broker.state()["unread"] == unread
        event_id = broker.emit("More news")
        broker.dismiss(event_id - 1)


def test_a_polling_shells_banner_is_read_only_on_a_lit_and_unlocked_screen(lab, sway, broker):
    darken(sway, broker)
    poll_through_banner(broker)
    sway.command("output * power on")
    await_away(broker)
    poll_through_banner(broker)
    wait_for(lambda: broker.state()["unread"] == 1, "the second to be read")
    sway.open_window("any")
    lab.spawn("swaylock")
    wait_for(lambda: not sway.query("get_seats")[0]["focus"], "the lock")
    poll_through_banner(broker)
    assert [event["unread"] for event in broker.events()] == [True, False, True]


def test_a_critical_event_lights_the_screen_until_nobody_has_come(sway, broker):
    darken(sway, broker)
    event_id = broker.emit("Hot", priority="critical", private=False)
    wait_for(lambda: is_lit(sway), "the screen")
    broker.request("read", ids=[event_id])
    wait_for(lambda: not is_lit(sway), "the screen to go off", timeout=60)
    assert (broker.state()["unread"], broker.state()["away"]) == (1, ["dark"])


def test_an_owner_who_comes_is_present(sway, broker):
    darken(sway, broker)
    broker.emit("Pills", category="x-k230.reminder")
    wait_for(lambda: is_lit(sway), "the screen")
    assert broker.state()["away"] == ["dark"]
    broker.request("silence")
    await_away(broker)
    assert is_lit(sway)


def test_swayidle_lights_the_screen_and_times_it_out_again(lab, sway, broker):
    off, on = "swaymsg 'output * power off'", "swaymsg 'output * power on'; echo resumed"
    lab.spawn("swayidle", "-w", "timeout", "3", off, "resume", on)
    await_away(broker, "dark")
    broker.emit("Calling", category="call.incoming")
    wait_for(lambda: "resumed" in lab.log("swayidle"), "swayidle to resume")
    wait_for(lambda: not is_lit(sway), "the screen to go off")
    assert broker.state()["away"] == ["dark"]


def test_an_ordinary_event_leaves_the_screen_dark(lab, sway, broker):
    darken(sway, broker)
    broker.emit("Important", priority="important")
    broker.emit("Barrier", ttl=3)
    wait_for(lambda: broker.state()["missed"], "time enough to wake")
    assert not is_lit(sway)


def test_requests_that_wait_for_a_frozen_sway_hold_up_nobody(sway, broker):
    event_id = broker.emit("Mail", target=sway.open_window("inbox"))
    sway.process.send_signal(signal.SIGSTOP)
    broker.process.send_signal(signal.SIGSTOP)
    taps = [socket.socket(socket.AF_UNIX) for _ in range(40)]
    for tap in taps:
        tap.connect(broker.path)
        tap.sendall(b'{"operation":"action","id":%d}\n' % event_id)
    broker.process.send_signal(signal.SIGCONT)
    replies = [tap.recv(4096) for tap in taps]
    for tap in taps:
        tap.close()
    # Only if the first 32 gave up their places can the rest have found them still waiting.
    assert sum(b'"busy"' in reply for reply in replies) == 8
    assert sum(b'"target-unavailable"' in reply for reply in replies) == 32


def test_i3ipc_still_has_the_private_names_that_we_use(lab, sway):
    connection = Connection(lab.env["SWAYSOCK"])
    assert connection._cmd_socket.gettimeout() == ANSWER_SECONDS
    assert connection.get_version().major == 1
    ours, sways = socket.socketpair()
    connection.close()
    connection._cmd_socket = ours
    with ours, sways, pytest.raises(ConnectionResetError):
        sways.sendall(b"i3-ipc\xff\0\0\0\7\0\0\0{")
        sways.shutdown(socket.SHUT_WR)
        connection.get_version()
