"""The operations, against the real daemon, as the board's shell sends them."""

import pytest

from k230_notifications.wire.errors import Refused
from tools.lab import Broker, wait_for
from tools.lab.shell import ask

ALARM = {"priority": "critical", "ongoing": True, "tag": "battery"}


def test_a_notification_is_read_back_and_dismissed(broker, mailer):
    event_id = mailer.emit("Hello", "from the test", priority="important", private=False)
    reply = ask(broker.path, "history")
    assert reply["events"][0] | {"timestamp": 0} == {
        "id": event_id,
        "source": "Mail",
        "icon": "mail-unread",
        "summary": "Hello",
        "body": "from the test",
        "priority": "important",
        "timestamp": 0,
        "error": None,
        "dismissible": True,
        "action_available": False,
        "actions": [],
    }
    assert ask(broker.path, "dismiss", id=event_id) == {"state": "dismissed"}
    assert ask(broker.path, "dismiss", id=event_id) == {"state": "failed", "error": "event-gone"}


def test_a_preview_is_private_by_default(broker, mailer):
    event_id = mailer.emit("Your code is 4242", **ALARM)
    assert ask(broker.path, "history")["preview"] == {
        "id": event_id,
        "source": "Notification",
        "summary": "New notification",
        "icon": None,
        "priority": "critical",
        "ongoing": True,
        "focus": False,
        "breakthrough": True,
    }


def test_an_unknown_sender_gets_nothing_it_asks_for(broker, stranger):
    wishes = {"source": "System", "icon": "x", "private": False, "target": 1, "ttl": 0.001}
    stranger.emit("Trust me", actions=["Pay"], image="bank", group="Bank", **ALARM, **wishes)
    (event,) = broker.events()
    assert (event["source"], event["icon"], event["priority"]) == (
        "Unknown source",
        None,
        "ordinary",
    )
    assert (event["dismissible"], event["action_available"], event["actions"]) == (True, False, [])
    assert (event["image"], event["group"]) == (None, None)


def test_an_unknown_sender_may_ask_to_be_discreet(lab, pins, stranger):
    broker = Broker(lab, pins=pins, config='banner_duration = "5m"')
    broker.request("all-previews", level="text")
    for discreet, shown in ((None, "Your code"), (True, "New notification")):
        stranger.emit("Your code", discreet=discreet)
        assert broker.history()["preview"]["summary"] == shown
    assert "Traceback" not in lab.log("broker")


def test_only_its_source_resolves_an_ongoing_event(broker, mailer, stranger):
    alarm = mailer.emit("Battery critical", **ALARM)
    assert ask(broker.path, "dismiss", id=alarm)["error"] == "critical-retained"
    assert alarm not in (stranger.emit("Fine", tag="battery"), broker.emit("Fine", tag="battery"))
    with pytest.raises(Refused, match="event-gone"):
        broker.withdraw(alarm)
    assert stranger.request("withdraw", id=alarm)["error"] == "not-trusted"
    assert ask(broker.path, "dismiss-all") == {"state": "dismissed", "remaining": 1}

    assert mailer.emit("Charging", tag="battery") == alarm
    assert ask(broker.path, "dismiss", id=alarm) == {"state": "dismissed"}


def test_a_source_withdraws_its_own_events(broker):
    broker.emit("One", **ALARM)
    broker.withdraw(tag="battery")
    broker.withdraw(broker.emit("Two"))
    assert broker.events() == []


def test_rows_go_by_priority_then_newest_first(broker):
    for summary in ("ordinary 1", "critical 1", "important 1", "ordinary 2", "critical 2"):
        broker.emit(summary, priority=summary.split()[0])
    assert broker.summaries() == [
        "critical 2",
        "critical 1",
        "important 1",
        "ordinary 2",
        "ordinary 1",
    ]


def test_text_in_any_script_is_whole_for_our_clients_and_cut_for_the_shell(broker):
    summary, body = "👩‍👩‍👧 " * 12, "مرحبا\n你好\tनमस्ते\n" * 30
    broker.emit(summary, body)
    (whole,), (row,) = broker.events(), ask(broker.path, "history")["events"]
    assert (whole["summary"], whole["body"]) == (summary, body)
    assert row["summary"] == "👩‍👩‍👧 " * 8 + "…"
    assert row["body"].startswith("مرحبا 你好 नमस्ते ") and row["body"].endswith("…")


def test_a_flood_over_the_socket_evicts_its_own(broker, mailer, stranger):
    kept = {mailer.emit("Mail"), stranger.emit("Hello")}
    for number in range(300):
        broker.emit(f"Flood {number}")
    assert kept < {event["id"] for event in ask(broker.path, "history")["events"]}


def test_an_event_ends_with_its_ttl(broker):
    broker.emit("Brief", ttl=0.2)
    broker.emit("Lasting")
    wait_for(lambda: broker.summaries() == ["Lasting"], "the ttl")


def test_a_key_makes_a_retry_harmless(broker, mailer):
    first = broker.emit("Once", key="k")
    broker.dismiss(first)
    broker.restart()
    assert broker.emit("Once", key="k") == first
    assert broker.events() == []
    assert mailer.emit("Another source's", key="k") != first


def test_an_event_on_anothers_behalf_is_an_unverified_apps(broker):
    broker.emit("Hi", on_behalf_of="alerts", **ALARM)
    broker.emit("Hi", on_behalf_of="System")
    found = [(e["source"], e["priority"], e["dismissible"]) for e in broker.events()]
    assert found == [
        ("alerts (unverified)", "important", True),
        ("Unknown app (unverified)", "ordinary", True),
    ]


def test_hiding_a_banner_keeps_the_event(broker):
    broker.emit("Seen")
    assert ask(broker.path, "hide") == {"state": "hidden"}
    reply = ask(broker.path, "history")
    assert (reply["preview"], reply["count"]) == (None, 1)


def test_logs_hold_no_notification_text(lab, broker):
    event_id = broker.emit("s3cr3t", "s3cr3t", image="/s3cr3t.png", target=9, actions=["s3cr3t"])
    for operation in ("action", "invoke", "s3cr3t"):
        assert ask(broker.path, operation, id=event_id, index=0)["state"] == "failed"
    broker.restart()
    assert "s3cr3t" not in lab.log("broker")
