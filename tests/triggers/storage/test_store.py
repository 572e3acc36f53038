"""The stored state: each format opens whole, and damage costs only what was damaged."""

import contextlib
import random
import shutil
import sqlite3
from datetime import datetime
from pathlib import Path

import cbor2
import pytest

from k230_notifications.base import stored
from k230_notifications.triggers.clock import Moment
from k230_notifications.triggers.reminders.book import Reminder
from k230_notifications.triggers.reminders.schedule import Schedule
from k230_notifications.triggers.storage import database
from k230_notifications.triggers.storage.store import Store
from tools.lab.triggers import bytes_written

pytestmark = pytest.mark.usefixtures("zone")

SAMPLES = Path(__file__).with_name("samples")
NOW = Moment(datetime.fromisoformat("2026-12-30T15:00Z").timestamp(), 60, "a later boot")
IN_VERSION_2 = {
    "Stand up": ("2026-12-31T07:00", "mon,thu"),
    "Chá": ("2026-12-30T16:30", "once"),
    "Rent": ("2027-01-01T09:00", "every month"),
    "Passport": ("2027-06-01T09:00", "once"),
}


def with_sample(folder, version):
    [sample] = SAMPLES.glob(f"triggers-v{version}.*")
    return Path(shutil.copy(sample, folder / f"triggers{sample.suffix}"))


def opened(folder):
    """Open and save the folder's state as the service does at start. Return it, read afresh."""
    with Store(folder).edit_anyway():
        pass
    return Store(folder).read()


def reminders(state):
    with state.reminders() as book:
        described = [each.described() for each in book.pending(NOW)]
    return {each["text"]: (each["due"][:16], each["repeats"]) for each in described}


def add(store, *texts):
    with store.edit() as state, state.reminders() as book:
        for text in texts:
            book.add(Reminder.new(text, Schedule(seconds=60), NOW, public=False))


def test_version_1_opens_whole(tmp_path):
    old = with_sample(tmp_path, 1)
    state = opened(tmp_path)
    assert not old.exists()
    assert reminders(state) == {
        "Stand up": ("2026-12-31T07:00", "mon,thu"),
        "Chá": ("2026-12-30T00:10", "once"),
        "Passport": ("2031-05-01T09:00", "once"),
    }
    assert list(state.of("battery-critical").ongoing) == [""]
    assert state.toggles == {"memory": True}
    assert state.of("backup").result == "fired"
    assert [card.fields["body"] for card in state.outbox.values()] == ["undelivered"]


@pytest.mark.parametrize("version", [2, 3])
def test_later_versions_open_whole(tmp_path, version):
    with_sample(tmp_path, version)
    state = opened(tmp_path)
    assert reminders(state) == IN_VERSION_2
    assert state.toggles == {"memory": False}
    assert state.of("reminder").presses == (("1", 0),)
    assert state.of("disk-space").recall() == {"alerted": ["/"]}
    [card] = state.outbox.values()
    assert (card.fields["summary"], card.fields["quiet"]) == ("Rung", True)


def test_saving_one_reminder_among_5000_writes_at_most_40_kb(tmp_path):
    store = Store(tmp_path)
    with store.edit() as state, state.reminders() as book:
        book.add(reminder := Reminder.new("Task", Schedule(seconds=60), NOW, public=False))
        for number in range(2, 4981):
            book.put(number, reminder)
    for number in range(20):  # enough rows to make SQLite split a page
        before = bytes_written("self")
        add(store, f"{number:500}")
        assert 0 < bytes_written("self") - before <= 40_000
    assert len(database.reminders_in(database.read(store.path).rows)) == 5000


def test_each_store_sees_what_another_has_just_written(tmp_path):
    stores = Store(tmp_path), Store(tmp_path)
    for number in range(20):
        add(stores[number % 2], str(number))
    assert list(reminders(stores[0].read())) == [str(number) for number in range(20)]


def spoil(content, dice):
    at = dice.randrange(len(content))
    flipped = content[:at] + bytes([content[at] ^ 1 << dice.randrange(8)]) + content[at + 1 :]
    return dice.choices([flipped, content[:at], b""], [10, 5, 1])[0]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_whatever_a_flip_or_a_cut_leaves_can_be_used_and_saved(tmp_path, version):
    dice, path = random.Random(version), with_sample(tmp_path, version)
    whole = path.read_bytes()
    for _ in range(100):
        (tmp_path / database.FILE).unlink(missing_ok=True)
        path.write_bytes(spoil(whole, dice))
        opened(tmp_path)
        add(Store(tmp_path), "New")
        left = reminders(Store(tmp_path).read())
        assert left.pop("New")
        # Format 1 has no checksums, so a damaged value there may be read as a valid, different one.
        assert version == 1 or left.items() <= IN_VERSION_2.items()


@pytest.mark.parametrize("damage", ["a changed letter", "a blank page", "a lost end"])
def test_damage_costs_only_the_reminders_that_it_touches_and_is_told(tmp_path, damage):
    add(store := Store(tmp_path), *(f"Task {number}" for number in range(200)))
    content = store.path.read_bytes()
    page = content.index(b"Task 150") // 1024 * 1024
    spoiled = {
        "a changed letter": content.replace(b"Task 150", b"Task 750"),
        "a blank page": content[:page] + bytes(1024) + content[page + 1024 :],
        "a lost end": content[: content.index(b"Task 195")],
    }[damage]
    store.path.write_bytes(spoiled)
    state = opened(tmp_path)
    assert 185 <= len(reminders(state)) < 200 and "Task 750" not in reminders(state)
    assert [each.fields["summary"] for each in state.outbox.values()] == [
        "triggers.sqlite3 was damaged"
    ]
    assert (tmp_path / "triggers.sqlite3.damaged").read_bytes() == spoiled
    assert database.read(store.path).is_whole


@pytest.mark.parametrize("schedule", [[None, "25:00", None, [0], True], [1e300], "soon"])
def test_one_bad_reminder_in_version_1_spares_the_others(tmp_path, schedule):
    path = with_sample(tmp_path, 1)
    old = cbor2.loads(path.read_bytes())
    memory = cbor2.loads(old["records"]["reminder"]["memory"])
    memory["reminders"][1][1] = schedule
    old["records"]["reminder"]["memory"] = cbor2.dumps(memory)
    path.write_bytes(cbor2.dumps(old))
    state = opened(tmp_path)
    assert len(reminders(state)) == 2 and stored.Damage(path).tag in state.outbox


def test_a_newer_file_is_kept_for_the_release_that_wrote_it(tmp_path):
    path = with_sample(tmp_path, 3)
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {database.VERSION + 1}")
    newer = path.read_bytes()
    [card] = opened(tmp_path).outbox.values()
    assert "newer release" in card.fields["summary"]
    assert (tmp_path / "triggers.sqlite3.newer").read_bytes() == newer


def test_a_damaged_file_in_a_read_only_folder_is_set_aside_once_it_can_be(tmp_path):
    store = Store(tmp_path)
    store.path.write_bytes(b"\xa1")
    for mode in (0o500, 0o700):
        tmp_path.chmod(mode)
        with store.edit_anyway():
            pass
        assert bool(store.problem) == (mode == 0o500)
    assert (tmp_path / "triggers.sqlite3.damaged").read_bytes() == b"\xa1"
