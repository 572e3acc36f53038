"""A crash of the broker loses no notification that it has accepted."""

import resource
import threading
from pathlib import Path

import pytest

from k230_notifications.wire.errors import BrokerAway
from tools.lab import wait_for


def test_history_comes_back_after_a_kill(lab, broker, mailer):
    picture = lab.write("photo.png", b"pixels")
    broker.emit("Rich", "a\nb", group="G", progress=5, actions=["OK"], image=str(picture), ttl=9999)
    alarm = mailer.emit("Alarm", priority="critical", ongoing=True, tag="t")
    dismissed = broker.emit("Dismissed")
    broker.dismiss(dismissed)
    before = broker.events()
    for _ in range(2):
        broker.restart()
        assert broker.events() == before
    assert Path(before[1]["image"]).read_bytes() == b"pixels"
    assert broker.emit("Next") > dismissed
    assert mailer.emit("Resolved", tag="t") == alarm


def test_a_kill_in_a_flood_loses_nothing_that_was_accepted(broker):
    accepted = []

    def flood():
        with pytest.raises(BrokerAway):
            while True:
                accepted.append(broker.emit("Flood", "x" * 2000))

    for enough in (150, 400, 700):
        sender = threading.Thread(target=flood)
        sender.start()
        wait_for(lambda: len(accepted) > enough, timeout=120)  # noqa: B023
        broker.kill()
        sender.join()
        broker.start()
        assert set(accepted[-63:]) <= {event["id"] for event in broker.events()}
    assert accepted == sorted(set(accepted))


@pytest.mark.parametrize("restart", [True, False])
def test_an_ongoing_event_whose_pin_is_removed_becomes_dismissible(lab, broker, mailer, restart):
    alarm = mailer.emit("Alarm", priority="critical", ongoing=True)
    lab.write("trusted.json", "{}")
    broker.restart() if restart else broker.reload()
    broker.dismiss(alarm)
    assert broker.events() == []


def test_it_serves_from_memory_while_it_cannot_write(lab, broker):
    def limit_file_size(size):
        resource.prlimit(broker.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit_file_size(0)
    broker.emit("While full")
    assert not broker.request("inspect")["journal"]
    limit_file_size(resource.RLIM_INFINITY)
    broker.emit("Afterwards")
    broker.restart()
    assert broker.summaries() == ["Afterwards", "While full"]
