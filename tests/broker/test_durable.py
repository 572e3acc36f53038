"""Durable cards (which the broker keeps for their senders), updates, withdrawals and upgrades."""

import json
import socket
from pathlib import Path

import pytest

from k230_notifications.wire.errors import Refused
from k230_notifications.wire.framing import encode
from k230_notifications.wire.limits import MISSED_ROW
from tools.lab import THIS_PROCESS, Broker, pin, wait_for
from tools.lab.release import ReleasedLab
from tools.lab.shell import ask

QUESTION = {"durable": True, "actions": ["Yes", "No"], "tag": "q", "key": "k", "context": "7"}


def earlier(broker):
    return [entry["summary"] for entry in broker.earlier()["events"]]


def test_a_press_while_the_sender_is_down_is_repeated_until_acknowledged(broker):
    event_id = broker.emit("Deploy?", "x" * 8000, **QUESTION)
    broker.reboot()
    broker.invoke(event_id, 1)
    assert broker.events() == []
    for _ in range(2):
        broker.restart()
        pressed = next(broker.listen())
        assert {"id": event_id, "index": 1, "key": "k", "context": "7"}.items() <= pressed.items()
    broker.ack(pressed["receipt"])
    assert next(broker.listen())["reason"] == "dismissed"
    assert broker.request("emit", summary="Deploy?", **QUESTION)["known"] == "gone"


def test_a_listener_can_ask_for_receipts_only(broker):
    notices = broker.stream(("listen", {"receipts_only": True}))
    next(notices)
    broker.dismiss(broker.emit("Plain"))
    broker.dismiss(durable := broker.emit("Durable", durable=True))
    assert next(notices)["id"] == durable


def test_only_a_pinned_sender_has_durable_cards(broker, stranger):
    reply = stranger.request("emit", summary="x", resolved=True, **QUESTION)
    assert {"durable", "context", "resolved"} <= set(reply["ignored"])
    broker.dismiss(reply["id"])
    assert stranger.request("ack", receipt=1)["error"] == "not-trusted"


def test_a_sender_withdraws_a_part_a_category_or_all_wherever_they_are(broker, mailer):
    for part in ("home", "work", "club"):
        fields = {"subsource": {"id": part, "name": part}, "category": part, "durable": True}
        broker.emit(part, **fields)
        broker.dismiss(broker.emit(part, **fields))
        broker.request("snooze", id=broker.emit(part, **fields), seconds=600)
    mailer.emit("Another's")

    def left():
        state = broker.state()
        cards = state["events"] + state["snoozed"] + broker.earlier()["events"]
        return sorted(card["summary"] for card in cards)

    broker.request("withdraw", part="home")
    assert left() == ["Another's", *["club"] * 3, *["work"] * 3]
    broker.request("withdraw", category="work")
    assert left() == ["Another's", *["club"] * 3]
    broker.request("withdraw", all=True)
    assert left() == ["Another's"]


def test_a_withdrawal_can_keep_the_text(broker):
    broker.emit("Answered elsewhere", tag="t")
    broker.request("withdraw", tag="t", to_earlier=True)
    broker.emit("Erased", tag="u")
    broker.request("withdraw", tag="u", keep=True)  # `keep` keeps the connection, not the text
    assert (earlier(broker), broker.state()["missed"]) == (["Answered elsewhere"], 0)


def test_an_update_is_quiet_unless_its_priority_rose(broker):
    event_id = broker.emit("92%", tag="t")
    broker.request("read", ids=[event_id])
    broker.request("hide")
    assert broker.emit("99%", tag="t", update=True) == event_id
    state = broker.state()
    assert (broker.summaries(), state["unread"], state["preview"]) == (["99%"], 0, None)
    broker.emit("Full", tag="t", update=True, priority="important")
    assert broker.state()["unread"] == 1


def test_a_picture_and_labelled_links_join_the_text(lab, broker):
    links = [{"url": f"https://example.org/{n}", "label": str(n)} for n in range(3)]
    bad = {"url": "javascript:alert(1)"}
    reply = broker.request("emit", summary="Doorbell", tag="t", links=[*links, bad])
    broker.request("hide")
    broker.request("attach", tag="t", image=str(lab.write("door.png", b"pixels")))
    [card] = broker.events()
    assert (card["links"], reply["ignored"], broker.state()["preview"]) == (links, ["links"], None)
    assert Path(card["image"]).read_bytes() == b"pixels"
    broker.dismiss(card["id"])
    with pytest.raises(Refused, match="event-gone"):
        broker.request("attach", tag="t", image="folder")


def test_an_unverified_part_has_a_source_under_its_sender(broker):
    broker.emit("x", on_behalf_of="Alerts", subsource={"id": "alerts", "name": "Alerts"})
    [card] = broker.events()
    assert (card["source_id"], card["source"]) == ("tests/alerts", "Alerts (unverified)")


def test_clearing_acts_only_on_what_is_named(broker):
    ids = [broker.emit(summary) for summary in ("a", "b", "c", "d")]
    assert broker.request("dismiss-all", ids=ids[:3])["remaining"] == 1
    newest = broker.earlier()["newest"]
    broker.dismiss(ids[3])
    assert broker.request("clear-earlier", ids=ids[:1])["count"] == 1
    broker.request("clear-earlier", all=True, through=newest)
    assert earlier(broker) == ["d"]
    with pytest.raises(Refused, match="either ids or all"):
        broker.request("clear-earlier")


def test_a_tap_on_a_polling_shells_missed_row_brings_them_back(broker):
    broker.emit("Brief", ttl=0.01)
    wait_for(lambda: broker.state()["missed"], "the miss")
    [row] = ask(broker.path, "history")["events"]
    assert (row["id"], row["summary"], broker.history()["count"]) == (MISSED_ROW, "1 missed", 0)
    assert ask(broker.path, "action", id=MISSED_ROW) == {"state": "requested"}
    assert [row["summary"] for row in ask(broker.path, "history")["events"]] == ["Brief"]


def test_a_kept_connection_answers_in_order_and_holds_no_place(broker):
    asked = [{"operation": "dismiss", "id": 99}, {"operation": "emit", "summary": "x"}]
    kept = [socket.socket(socket.AF_UNIX) for _ in range(10)]
    for connection in kept:
        connection.settimeout(30)
        connection.connect(broker.path)
        connection.sendall(b"".join(encode(each | {"keep": True}) for each in asked))
    for connection in kept:
        with connection.makefile() as lines:
            assert [json.loads(next(lines))["state"] for _ in asked] == ["failed", "accepted"]
    for connection in kept:
        with connection, connection.makefile() as lines:
            connection.sendall(encode({"operation": "whoami"}))
            assert [json.loads(line)["state"] for line in lines] == ["identified"]


@pytest.mark.parametrize("reboot", [False, True])
def test_the_releases_open_cards_come_back_whole_and_once(reboot):
    """After an upgrade, the triggers and the push agent resend their open cards as `durable`."""
    cards = {name: {"tag": name, "key": name, "actions": ["OK"]} for name in "abcde"}
    cards["e"]["private"] = True
    with ReleasedLab() as lab:
        broker = Broker(lab, pins={THIS_PROCESS: pin("Push")})
        ids = {name: broker.emit(name, **fields) for name, fields in cards.items() if name != "d"}
        broker.emit("d", ttl=0.01, **cards["d"])
        broker.emit("Missed", ttl=0.01)
        broker.request("read", ids=[ids["b"]])
        broker.dismiss(ids["c"])
        wait_for(lambda: broker.state()["missed"] == 2, "the misses")
        del lab.env["PYTHONPATH"]
        broker.reboot() if reboot else broker.restart()
        for name, fields in cards.items():
            broker.emit(name, durable=True, update=True, quiet=True, **fields)
        shown = sorted((card["summary"], card["actions"]) for card in broker.events())
        assert (shown, earlier(broker)) == ([(name, ["OK"]) for name in "abde"], ["Missed"])
