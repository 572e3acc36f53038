"""`watch` and `listen`."""

import json
import socket

import pytest

from k230_notifications.wire.errors import BrokerAway, Refused
from tools.lab import wait_for
from tools.lab.probes import descriptors, private_mb
from tools.lab.shell import ask


def until(states, condition):
    return next(state for state in states if condition(state))


def test_a_watcher_gets_the_state_at_once_and_after_each_change(broker):
    broker.emit("First")
    states = broker.watch()
    assert next(states)["count"] == 1
    second = broker.emit("Second", "two\nlines")
    assert until(states, lambda s: s["count"] == 2)["events"][0]["body"] == "two\nlines"
    broker.dismiss(second)
    until(states, lambda s: s["count"] == 1)
    broker.request("dnd", mode="on")
    until(states, lambda s: s["dnd"]["active"])


def test_a_watcher_hears_of_expiry_with_no_request_to_prompt_it(broker):
    states = broker.watch()
    next(states)
    broker.emit("Lasting")
    broker.emit("Brief", ttl=1)
    final = until(states, lambda state: state["preview"] is None and state["count"])
    assert [event["summary"] for event in final["events"]] == ["Lasting"]


def test_a_watcher_without_events_never_receives_private_text(broker):
    broker.emit("s3cr3t", "s3cr3t", priority="critical", ongoing=True, actions=["s3cr3t"])
    state = next(broker.watch(events=False))
    assert state["preview"]["private"] and "s3cr3t" not in json.dumps(state)


def test_stuck_watchers_cost_bounded_memory_and_then_catch_up(broker):
    stuck = [broker.watch() for _ in range(15)]
    for states in stuck:
        next(states)

    def flood():
        for number in range(600):
            broker.emit(f"Flood {number}", "x" * 3000)

    flood()
    filled = private_mb(broker.process.pid)
    flood()
    last = broker.emit("Last")
    assert private_mb(broker.process.pid) < filled + 4
    assert next(broker.watch())["events"][0]["id"] == last
    lines = 1
    while next(stuck[0])["events"][0]["id"] != last:
        lines += 1
    assert lines < 100


def test_watchers_have_their_own_limit_and_give_their_places_back(broker):
    before = descriptors(broker.process.pid)
    watchers = [broker.watch() for _ in range(16)]
    for states in watchers:
        next(states)
    with pytest.raises(Refused, match="too-many-streams"):
        next(broker.watch())
    assert ask(broker.path, "history")["count"] == 0
    watchers.clear()
    del states
    wait_for(lambda: descriptors(broker.process.pid) <= before, "the descriptors to close")
    assert next(broker.watch())["count"] == 0


def test_a_watcher_may_close_its_sending_half(broker):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(broker.path)
        connection.sendall(b'{"operation":"watch"}\n')
        connection.shutdown(socket.SHUT_WR)
        states = map(json.loads, connection.makefile("rb"))
        next(states)
        broker.emit("Later")
        assert next(states)["count"] == 1


@pytest.fixture
def watcher(broker):
    """A `watch` connection that has had its first state, and the states that follow."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(30)
        connection.connect(broker.path)
        connection.sendall(b'{"operation":"watch"}\n')
        with connection.makefile("rb") as lines:
            next(lines)
            yield connection, map(json.loads, lines)


def read_line(*ids):
    return json.dumps({"operation": "read", "ids": ids}).encode() + b"\n"


def test_a_watcher_marks_events_read_and_gets_no_reply(broker, watcher):
    connection, states = watcher
    first, second, third = (broker.emit(name, quiet=True) for name in "abc")
    until(states, lambda state: state["unread"] == 3)
    lines = read_line(first) + read_line(second, 999)
    connection.sendall(lines[:-9])
    until(states, lambda state: state["unread"] == 2)
    connection.sendall(lines[-9:])
    state = until(states, lambda state: state["unread"] == 1)
    assert [event["id"] for event in state["events"] if event["unread"]] == [third]


def test_what_a_watcher_marks_just_before_it_expires_is_not_missed(broker, watcher):
    connection, states = watcher
    connection.sendall(read_line(broker.emit("Brief", ttl=0.4)))
    assert until(states, lambda state: state["earlier"] and not state["missed"])["count"] == 0


def test_what_a_watcher_marks_while_the_owner_is_away_stays_unread(broker, watcher):
    connection, _states = watcher
    event_id = broker.emit("News")
    broker.request("away")
    connection.sendall(read_line(event_id))
    assert broker.state()["unread"] == 1
    broker.request("back")
    assert broker.state()["unread"] == 1


@pytest.mark.parametrize(
    "junk",
    [b"\n", b'{"operation":"dismiss-all"}\n', b'{"operation":"read","ids":"1"}\n', b"x" * 9000],
)
def test_a_watcher_that_writes_anything_else_is_no_longer_read_but_still_served(
    broker, watcher, junk
):
    connection, states = watcher
    event_id = broker.emit("News")
    connection.sendall(junk + read_line(event_id))
    broker.emit("Later")
    assert until(states, lambda state: state["count"] == 2)["unread"] == 2
    assert "Traceback" not in broker.lab.log("broker")


def test_a_source_hears_which_button_was_pressed(broker, mailer):
    notices = broker.listen()
    mailer.request("dismiss", id=mailer.emit("Another source's"))
    event_id = broker.emit("Alarm", tag="wake", actions=["Snooze", "Stop"])
    reply = ask(broker.path, "invoke", id=event_id, index=1, activation_token="t")
    assert reply == {"state": "invoked"}
    about = {"id": event_id, "tag": "wake"}
    assert next(notices) == {"notice": "invoked", "index": 1, "activation_token": "t", **about}
    assert next(notices) == {"notice": "closed", "reason": "dismissed", **about}


def test_a_source_hears_a_typed_reply(broker):
    notices = broker.listen()
    event_id = broker.emit("Coming?", reply=True, placeholder="Say")
    assert broker.events()[0]["reply"] == "Say"
    with pytest.raises(Refused, match="no-such-action"):
        broker.request("reply", id=broker.emit("Plain"), text="x")
    broker.request("reply", id=event_id, text="Já vou")
    heard = {"notice": "replied", "id": event_id, "tag": None, "text": "Já vou"}
    assert (next(notices), next(notices)["notice"]) == (heard, "closed")


def test_only_a_source_that_asks_hears_what_is_read(broker):
    curious, plain = broker.listen(reads=True), broker.listen()
    event_id = broker.emit("News")
    broker.request("read", ids=[event_id])
    broker.dismiss(event_id)
    assert (next(curious)["notice"], next(plain)["notice"]) == ("read", "closed")


def test_a_resident_event_outlives_its_button(broker):
    notices = broker.listen()
    broker.invoke(broker.emit("Player", resident=True, actions=["Next"]), 0)
    assert (next(notices)["index"], broker.state()["unread"], len(broker.events())) == (0, 0, 1)


def test_a_tap_that_nobody_hears_keeps_the_card_for_a_retry(broker):
    event_id = broker.emit("Reply ready", tap=True)
    failure = {"state": "failed", "error": "app-unavailable", "retry": True}
    assert ask(broker.path, "action", id=event_id) == failure
    assert broker.events()[0]["error"]
    notices = broker.listen()
    broker.action(event_id)
    assert next(notices)["index"] is None
    assert broker.events() == []


def test_an_ongoing_event_outlives_its_button(broker):
    notices = broker.listen()
    broker.invoke(broker.emit("Call", priority="critical", ongoing=True, actions=["Mute"]), 0)
    assert (next(notices)["index"], broker.summaries()) == (0, ["Call"])


def test_an_unknown_sender_cannot_listen(broker, stranger):
    assert stranger.request("listen")["error"] == "not-trusted"


def test_a_listener_is_dropped_with_its_pin(lab, broker):
    notices = broker.listen()
    lab.write("trusted.json", "{}")
    broker.reload()
    with pytest.raises(BrokerAway):
        next(notices)
