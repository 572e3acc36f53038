"""The missed list, reboots and presence reports, against the real daemon."""

import json
import signal
import socket
import subprocess

import pytest

from k230_notifications.wire import operations
from k230_notifications.wire.errors import Refused
from k230_notifications.wire.framing import encode_request
from tools.lab import Broker, wait_for
from tools.lab.shell import ask


def readable(broker):
    return sorted(each["summary"] for each in broker.events() + broker.missed()["events"])


@pytest.mark.parametrize("option", ["--expire-time=100", "--transient"])
def test_what_notify_send_times_out_can_still_be_read(lab, bus, option):
    broker = Broker(lab, dbus=True, config='banner_duration = "1s"')
    lab.run("notify-send", "--wait", option, "Backup failed", "No space")
    [missed] = broker.missed()["events"]
    assert (missed["summary"], missed["body"], broker.events()) == ("Backup failed", "No space", [])


def test_the_missed_list_pages_newest_first(broker):
    ids = [broker.emit(f"Message {number}") for number in range(64 + 120)][:120]
    first = broker.call(operations.MISSED({"limit": 7}))
    assert (first["count"], len(first["events"])) == (120, 7)
    assert [event["id"] for event in broker.missed()["events"]] == ids[::-1]
    broker.dismiss(ids[0])
    broker.request("read", ids=[ids[1]])
    assert broker.state()["missed"] == 118
    with pytest.raises(Refused, match="limit must be from 1 to 50"):
        broker.call(operations.MISSED({"limit": 51}))


def test_a_watcher_hears_that_the_missed_list_shrank(broker):
    event_id = broker.emit("Brief", ttl=0.01)
    states = broker.watch(events=False)
    next(state for state in states if state["missed"])
    broker.dismiss(event_id)
    assert next(state for state in states if not state["missed"])


def test_a_shutdown_saves_at_once_all_but_private_text(lab, broker):
    broker.emit("Unread")
    broker.emit("Missed", ttl=0.01)
    broker.emit("s3cr3t", private=True)
    broker.request("read", ids=[broker.emit("Read")])
    wait_for(lambda: broker.state()["missed"], "the miss")
    broker.reboot()
    assert readable(broker) == ["A private notification arrived", "Missed", "Read", "Unread"]
    state = lab.root / ".local/state/k230-notifications"
    assert not any(b"s3cr3t" in path.read_bytes() for path in state.iterdir())


def test_it_saves_by_itself_and_erases_what_is_then_dismissed(lab, broker):
    saved = lab.root / ".local/state/k230-notifications/notifications.sqlite3"
    event_id = broker.emit("Lasting")
    wait_for(lambda: saved.exists() and b"Lasting" in saved.read_bytes(), "the save", timeout=60)
    broker.dismiss(event_id)
    wait_for(lambda: b"Lasting" not in saved.read_bytes(), "the text to go")


@pytest.mark.parametrize("written", [False, True])
def test_turning_persist_off_reaches_the_missed_list(lab, pins, written):
    broker = Broker(lab, pins=pins, config="")
    broker.emit("s3cr3t", ttl=0.01)
    wait_for(lambda: broker.state()["missed"], "the miss")
    if written:
        broker.reboot()
    lab.write("broker.toml", "persist = false")
    broker.reload()
    assert readable(broker) == ["s3cr3t"]
    broker.reboot()
    assert readable(broker) == ["A private notification arrived"]


def test_polling_reads_nothing(lab, pins):
    broker = Broker(lab, pins=pins, config='banner_duration = "1s"')
    broker.emit("Public", private=False)
    wait_for(lambda: not ask(broker.path, "history")["preview"], "the banner's end")
    assert broker.state()["unread"] == 1


def test_the_owner_is_told_once_when_saving_fails_and_when_it_works_again(lab, pins):
    (lab.root / ".local").touch()
    broker = Broker(lab, pins=pins)
    for _ in range(2):
        with pytest.raises(Refused, match="not-saved"):
            broker.emit("Hello", durable=True, key="k")
    broker.await_event("Notifications cannot be saved")
    assert len(broker.events()) == 2 and not broker.request("inspect")["saved"]
    (lab.root / ".local").unlink()
    broker.emit("Hello", durable=True, key="k")
    broker.await_event("Notifications are being saved again")
    assert broker.summaries() == ["Notifications are being saved again", "Hello"]


def test_a_second_broker_leaves_the_firsts_unread_alone(lab, broker):
    broker.emit("First's")
    broker.reboot()
    other = str(lab.runtime / "other/events.sock")
    lab.spawn("k230-notifications", "serve", "--socket", other, log="other")
    wait_for(lambda: "listening" in lab.log("other"), "the second broker")
    assert "with 0 events" in lab.log("other")


def test_each_reason_for_being_away_ends_apart(lab, broker):
    for words in ("away --reason idle", "away --reason locked", "away", "back --reason idle"):
        lab.run("k230-notifications", *words.split())
    broker.restart()
    assert broker.state()["away"] == ["locked", "away"]
    broker.request("read", ids=[broker.emit("Unseen")])
    lab.run("k230-notifications", "back")
    assert (broker.state()["away"], broker.state()["unread"]) == ([], 1)


def test_an_away_outlasts_the_broker_and_ends_when_its_reporter_dies(lab, broker):
    command = ["k230-notifications", "away", "--reason=locked", "--", "cat"]
    reporter = lab.spawn(*command, stdin=subprocess.PIPE)
    wait_for(lambda: broker.state()["away"], "the report")
    broker.restart()
    states = broker.watch()
    next(state for state in states if state["away"] == ["locked"])
    reporter.kill()
    assert next(state for state in states if not state["away"])
    reporter.stdin.close()


def test_a_lock_screen_starts_even_with_no_broker(lab):
    result = lab.run("k230-notifications", "away", "--", "sh", "-c", "exit 7", check=False)
    assert result.returncode == 7


def test_an_emit_whose_sender_gave_up_is_not_delivered(broker):
    broker.process.send_signal(signal.SIGSTOP)
    with socket.socket(socket.AF_UNIX) as impatient:
        impatient.connect(broker.path)
        impatient.sendall(encode_request("emit", {"summary": "Timed out"}))
    broker.process.send_signal(signal.SIGCONT)
    broker.emit("Later")
    assert broker.summaries() == ["Later"]


def test_what_the_owner_sees_is_in_their_language(lab, pins):
    lab.env["LANGUAGE"] = "pt"
    broker = Broker(lab, pins=pins, config='banner_duration = "5m"')
    with pytest.raises(Refused):
        broker.action(broker.emit("Olá", tap=True))
    state = broker.state()
    assert state["preview"]["summary"] == "Nova notificação"
    assert state["events"][0]["error"] == "A aplicação não está aberta"
    status = json.loads(lab.run("k230-notifications", "status").stdout)
    assert status["tooltip"] == "1 notificação."
