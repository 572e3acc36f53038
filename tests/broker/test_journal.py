"""Nothing accepted is lost to a crash."""

import itertools
import resource
import shutil
import threading
from pathlib import Path

import cbor2
import pytest

from k230_notifications.broker.model.events import (
    Button,
    Connection,
    Event,
    Message,
    Priority,
    Sender,
    Source,
    Target,
    Trust,
)
from k230_notifications.broker.storage import records
from k230_notifications.broker.storage.journal import Journal
from k230_notifications.wire.errors import BrokerAway
from tests.broker.model.world import MAIL, World
from tests.lab import wait_for

SAMPLES = Path(__file__).with_name("samples")


def written(stem, summaries):
    """A journal with these events, and its live file."""
    journal = Journal(stem, "boot")
    world = World(history=journal.history)
    for summary in summaries:
        world.send(MAIL, summary)
        journal.append(journal.history.take_changes())
    journal.close()
    return next(path for path in stem.parent.iterdir() if any(path.read_bytes()))


def summaries_in(stem, boot="boot"):
    journal = Journal(stem, boot)
    journal.close()
    return [event.message.summary for event in journal.history.events.values()]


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


def test_a_journal_torn_anywhere_keeps_every_whole_record(tmp_path):
    stem = tmp_path / "journal"
    live = written(stem, ["one", "two", "three"])
    content = live.read_bytes().rstrip(b"\0")
    counts = []
    for size, rest in itertools.product(range(0, len(content), 7), (b"", bytes(99), b"\xff" * 99)):
        for path in tmp_path.iterdir():
            path.unlink()
        live.write_bytes(content[:size] + rest)
        found = summaries_in(stem)
        assert found == ["one", "two", "three"][: len(found)]
        counts.append(len(found))
    assert counts == sorted(counts) and set(counts) == {0, 1, 2}


def test_another_boots_journal_is_wiped(tmp_path):
    written(tmp_path / "journal", ["s3cr3t"])
    assert summaries_in(tmp_path / "journal", boot="the next") == []
    assert not any(b"s3cr3t" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_newer_releases_journal_is_set_aside_whole(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(records, "VERSION", records.VERSION + 1)
        live = written(tmp_path / "journal", ["future"])
    content = live.read_bytes()
    assert summaries_in(tmp_path / "journal") == []
    assert Path(f"{live}.newer").read_bytes() == content


def test_the_journal_is_cbor_with_a_version(tmp_path):
    with written(tmp_path / "journal", []).open("rb") as file:
        _, snapshot = cbor2.load(file)
    assert cbor2.loads(snapshot)["version"] == 1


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


VERSION_1_EVENT = Event(
    id=2,
    sender=Sender(Source("mail", "Mail", "mail-unread", Trust.PINNED), "/bin/mail", "mail"),
    message=Message(
        summary="Olá",
        body="two\nlines",
        tag="inbox",
        category="email.arrived",
        priority=Priority.CRITICAL,
        private=False,
        ongoing=True,
        target=Target(7, "run"),
        app_id="org.example.Mail",
        group="Work",
        ttl=60.0,
        progress=40,
        image="photo",
        icon_file="/icon.png",
        buttons=(Button("Archive", "archive"),),
        tap=True,
        transient=False,
        resident=True,
        connection=Connection("bus", ":1.5"),
    ),
    alert=2,
    timestamp=1_800_000_000,
    since_boot=100.0,
    preview_until=105.0,
    expires=160.0,
    breakthrough=True,
    keep=False,
    error="Its app is not running",
)


def test_a_version_1_journal_opens_whole(tmp_path):
    shutil.copy(SAMPLES / "journal-v1.cbor", tmp_path / "journal-0")
    journal = Journal(tmp_path / "journal", "boot")
    journal.close()
    history = journal.history
    assert history.events == {2: VERSION_1_EVENT, 4: VERSION_1_EVENT._replace(id=4)}
    assert (history.last_id, history.keys) == (5, {"mail": {"old": 1, "new": 4}})
