"""Presence and waking, on a real headless Sway."""

import asyncio
import json
import os
import signal
import socket

import pytest

from k230_notifications.broker.sway import session
from k230_notifications.broker.sway.waking import LIT_SECONDS
from k230_notifications.wire.address import shade_path
from tools.lab import Broker, Sway, wait_for
from tools.lab.shade import Shade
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


def await_screen(broker, **wanted):
    wait_for(lambda: wanted.items() <= broker.state()["screen"].items(), f"the screen {wanted}")


def is_ringing(broker):
    return any(banner["ringing"] for banner in broker.state()["banners"])


class ShadeSocket:
    """The shade's end of its control socket, which the test answers when it chooses."""

    def __init__(self, listener):
        self._listener = listener

    def next_request(self):
        line = b""
        while not line:  # the broker also connects only to see whether a shade runs
            self._connection, _ = self._listener.accept()
            line = self._connection.recv(4096)
            if not line:
                self._connection.close()
        return json.loads(line)

    def answer(self):
        with self._connection:
            self._connection.sendall(b"{}\n")


@pytest.fixture
def shade(lab, broker):
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(shade_path(lab.socket))
        listener.listen()
        listener.settimeout(60)
        yield ShadeSocket(listener)


def wake(sway, broker, shade, **fields):
    darken(sway, broker)
    event_id = broker.emit("Wake up", **fields)
    assert shade.next_request() == {"command": "glance", "woken": True}
    shade.answer()
    await_screen(broker, dark=[], woken=True, wants_input=True)
    return event_id


def test_the_owner_is_away_only_while_every_output_is_off(sway, broker):
    sway.command("create_output")
    darken(sway, broker)
    sway.command("output HEADLESS-2 power on")
    await_away(broker)
    await_screen(broker, lit=["HEADLESS-2"], dark=["HEADLESS-1"])


def test_a_watcher_hears_of_the_screen_with_no_request_to_prompt_it(sway, broker):
    states = broker.watch()
    for power, away in (("off", ["dark"]), ("on", [])):
        sway.command(f"output * power {power}")
        assert next(state for state in states if state["away"] == away)


def test_an_old_sways_outputs_are_known_too(lab, pins):
    Sway(lab, old=True)
    await_screen(Broker(lab, pins=pins), lit=["HEADLESS-1"])


def test_a_sway_without_output_events_is_asked_instead(lab, sway, monkeypatch):
    """Imitate Sway 1.7 by a refused subscription. The real 1.7 cannot darken a headless output."""
    subscribe = session.Sway._subscribe
    monkeypatch.setattr(session.Sway, "_subscribe", lambda self, _: subscribe(self, "unheard-of"))
    monkeypatch.setenv("SWAYSOCK", lab.env["SWAYSOCK"])

    async def follow():
        reports = []
        follower = session.Sway(lambda: None, reports.append)
        for power, dark in (("on", False), ("off", True), ("on", False)):
            sway.command(f"output * power {power}")
            while reports[-1:] != [dark]:
                follower.keep_up()
                await asyncio.sleep(0.05)
        follower.ipc.close()
        return reports

    assert asyncio.run(asyncio.wait_for(follow(), 60))[:3] == [False, True, False]


def test_a_dead_sway_does_not_keep_the_owner_away(sway, broker):
    darken(sway, broker)
    sway.kill()
    await_away(broker)


def test_a_card_is_read_only_on_a_lit_screen(sway, broker):
    darken(sway, broker)
    event_id = broker.emit("News")
    broker.request("read", ids=[event_id])
    assert broker.state()["unread"] == 1
    sway.command("output * power on")
    await_away(broker)
    broker.request("read", ids=[event_id])
    assert broker.state()["unread"] == 0


def test_a_polling_shells_banner_is_not_read_under_a_lock_on_an_empty_workspace(lab, sway, pins):
    broker = Broker(lab, pins=pins, config='banner_duration = "1s"')
    lab.spawn("swaylock")
    broker.emit("Public", private=False)
    wait_for(lambda: not ask(broker.path, "history")["preview"], "the banner's end")
    assert broker.state()["unread"] == 1


def test_the_output_lights_only_once_the_glance_is_up(sway, broker, shade):
    darken(sway, broker)
    broker.emit("Hot", priority="critical")
    shade.next_request()
    await_screen(broker, lit=[], woken=True, wants_input=False)
    shade.answer()
    wait_for(lambda: is_lit(sway), "the screen")


def test_a_request_before_the_screen_has_lit_does_not_end_the_waking(sway, broker, shade):
    darken(sway, broker)
    broker.emit("Hot", priority="critical")
    shade.next_request()
    broker.request("hide")
    shade.answer()
    await_screen(broker, dark=[], woken=True, wants_input=True)


def test_a_second_alarm_lights_a_screen_that_went_off_during_the_first_waking(sway, broker):
    darken(sway, broker)
    states = broker.watch()
    broker.emit("First", category="alarm")
    next(state for state in states if state["screen"]["lit"])
    sway.command("output * power off")
    broker.emit("Second", category="alarm")
    next(state for state in states if state["screen"]["dark"])
    await_screen(broker, dark=[], woken=True)


def test_a_woken_screen_goes_off_if_nobody_comes_even_across_a_restart(sway, broker, shade):
    event_id = wake(sway, broker, shade, priority="critical", private=False)
    broker.restart()
    await_screen(broker, dark=[], woken=True)
    broker.request("read", ids=[event_id])
    wait_for(lambda: not is_lit(sway), "the screen to go off", timeout=60)
    await_screen(broker, woken=False, wants_input=False)
    assert (broker.state()["unread"], broker.state()["away"]) == (1, ["dark"])


@pytest.mark.parametrize("with_shade", [True, False])
def test_with_no_idle_manager_a_woken_screen_stays_on_for_somebody_typing(
    lab, sway, broker, with_shade
):
    sway.open_window("editor")
    if with_shade:
        Shade(lab)
    darken(sway, broker)
    broker.emit("Hot", priority="critical")
    await_screen(broker, dark=[], wants_input=True)
    broker.emit("Barrier", ttl=LIT_SECONDS + 1)

    def type_until_the_barrier_ends():
        lab.run("wtype", "-s", "500", "x")
        return "Barrier" not in broker.summaries()

    wait_for(type_until_the_barrier_ends, "the time at which it would go off", timeout=90)
    assert is_lit(sway) and broker.state()["screen"]["woken"] is not with_shade


def test_input_under_a_lock_quiets_the_ring_but_our_own_waking_does_not(sway, broker, shade):
    darken(sway, broker)
    broker.emit("Pills", category="alarm")
    shade.next_request()
    broker.request("activity", locked=True)
    assert is_ringing(broker)
    shade.answer()
    await_screen(broker, wants_input=True)
    broker.request("activity", locked=True)
    state = broker.state()
    assert (is_ringing(broker), state["unread"], state["away"]) == (False, 1, ["dark"])


def test_leaving_the_glance_ends_the_waking_and_not_the_ring(sway, broker, shade):
    wake(sway, broker, shade, category="alarm")
    broker.request("activity", locked=False)
    await_away(broker)
    assert is_ringing(broker) and not broker.state()["screen"]["woken"]


def test_key_bindings_reach_the_broker_and_the_shade(lab, sway, broker, shade):
    sway.command('bindsym F1 "nop k230 dismiss-latest; nop k230 dnd on"')
    sway.command("bindsym F2 nop k230 toggle")
    sway.command("bindsym F3 nop k230 dismis")
    broker.emit("Older")
    broker.emit("Newer")
    await_screen(broker, lit=["HEADLESS-1"])
    lab.run("wtype", "-k", "F3", "-k", "F1", "-k", "F2")
    assert shade.next_request() == {"command": "toggle"}
    shade.answer()
    wait_for(lambda: broker.state()["dnd"]["active"], "the second of two chained commands")
    assert broker.summaries() == ["Older"]
    wait_for(lambda: "`nop k230 dismis` is no command" in lab.log("broker"), "the warning")


def test_bindings_work_when_sway_starts_after_the_broker(lab, pins):
    broker = Broker(lab, pins=pins)
    Sway(lab, config="bindsym F1 nop k230 dnd")
    states = broker.watch()  # as the shade does when it starts
    next(state for state in states if state["screen"]["lit"])
    lab.run("wtype", "-k", "F1")
    assert next(state for state in states if state["dnd"]["active"])


def test_one_connection_to_sway_and_no_thread_serve_everything(sway, broker):
    window = sway.open_window("inbox")
    wait_for(lambda: "error" not in ask(broker.path, "action", id=broker.emit("x", target=window)))
    darken(sway, broker)
    assert os.listdir(f"/proc/{broker.process.pid}/task") == [str(broker.process.pid)]


def test_an_owner_who_comes_is_present(sway, broker):
    darken(sway, broker)
    broker.emit("Pills", category="x-k230.reminder")
    wait_for(lambda: is_lit(sway), "the screen")
    await_screen(broker, dark=[])  # the broker ignores the owner until it knows the screen is lit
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
    # 32 taps wait for Sway. The other 8 get `busy`, so the server was still taking requests.
    assert sum(b'"busy"' in reply for reply in replies) == 8
    assert sum(b'"target-unavailable"' in reply for reply in replies) == 32
