"""triggers.cbor: both versions open whole, and damage costs only what was damaged."""

import random
import shutil
from datetime import datetime
from pathlib import Path

import cbor2
import pytest

from k230_notifications.base import stored
from k230_notifications.triggers.api.clock import Moment
from k230_notifications.triggers.reminders import commands
from k230_notifications.triggers.storage.records import FORMAT, records_of
from k230_notifications.triggers.storage.store import Store

pytestmark = pytest.mark.usefixtures("zone")

SAMPLES = Path(__file__).with_name("samples")
DAMAGE = "damage:triggers.cbor"
NOW = Moment(datetime.fromisoformat("2026-12-30T15:00Z").timestamp(), 60, "a later boot")


def store_of(folder, version):
    shutil.copy(SAMPLES / f"triggers-v{version}.cbor", folder / "triggers.cbor")
    return Store(folder)


def reminders(state):
    described = map(commands.described, commands.pending(state, NOW))
    return {each["text"]: (each["due"][:16], each["repeats"]) for each in described}


def test_version_1_opens_whole_and_is_saved_as_version_2(tmp_path):
    with store_of(tmp_path, 1).edit() as state:
        state.toggles["storage"] = False
    assert {each.version for each in stored.frames((tmp_path / "triggers.cbor").read_bytes())} == {
        2
    }
    state = Store(tmp_path).read()
    assert reminders(state) == {
        "Stand up": ("2026-12-31T07:00", "mon,thu"),
        "Chá": ("2026-12-30T00:10", "once"),
        "Passport": ("2031-05-01T09:00", "once"),
    }
    assert list(state.of("battery-critical").ongoing) == [""]
    assert state.toggles == {"memory": True, "storage": False}
    assert state.of("backup").result == "fired"
    assert [card.fields["body"] for card in state.cards.values()] == ["undelivered"]


def test_version_2_opens_whole(tmp_path):
    state = store_of(tmp_path, 2).read()
    assert reminders(state) == {
        "Stand up": ("2026-12-31T07:00", "mon,thu"),
        "Chá": ("2026-12-30T16:30", "once"),
        "Rent": ("2027-01-01T09:00", "every month"),
        "Passport": ("2027-06-01T09:00", "once"),
    }
    assert state.toggles == {"memory": False}
    assert state.of("reminder").presses == (("1", 0),)
    assert state.of("disk-space").recall() == {"alerted": ["/"]}
    [card] = state.cards_of("reminder")
    assert (card.fields["summary"], card.delivered) == ("Rung", True)


def spoil(content, dice):
    """The damaged bytes, and the range of the original that they no longer hold."""
    at = dice.randrange(len(content))
    flipped = content[:at] + bytes([content[at] ^ 1 << dice.randrange(8)]) + content[at + 1 :]
    ways = [(flipped, at, at + 1), (content[:at], at, len(content)), (b"", 0, len(content))]
    return dice.choices(ways, [10, 5, 1])[0]


@pytest.mark.parametrize("seed", range(4))
def test_a_flip_or_a_cut_costs_only_the_records_that_it_touches(tmp_path, seed):
    dice, store = random.Random(seed), store_of(tmp_path, 2)
    path, whole, records = store.path, store.path.read_bytes(), [*records_of(store.read()), None]
    for _ in range(50):
        content, start, end = spoil(whole, dice)
        path.write_bytes(content)
        with Store(tmp_path).edit_anyway():
            pass
        assert path.with_suffix(".cbor.damaged").read_bytes() == content

        state = Store(tmp_path).read()
        assert state.cards.pop(DAMAGE).fields["summary"] == "triggers.cbor was damaged"
        assert not stored.read(path, FORMAT, dict).damage
        kept = [*records_of(state), None]
        for frame, record in zip(stored.frames(whole), records, strict=True):
            assert record in kept or (frame.start < end and start < frame.end)


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_left_of_version_1_can_be_used_and_saved(tmp_path, seed):
    """It has no checksums, so a flip may pass for another value."""
    dice, path = random.Random(seed), store_of(tmp_path, 1).path
    whole = path.read_bytes()
    for _ in range(100):
        path.write_bytes(spoil(whole, dice)[0])
        with Store(tmp_path).edit() as state:
            state.toggles["new"] = True
        assert len(reminders(Store(tmp_path).read())) <= 3 and Store(tmp_path).read().toggles["new"]


@pytest.mark.parametrize("schedule", [[None, "25:00", None, [0], True], [1e300], "soon"])
def test_one_bad_reminder_in_version_1_spares_the_others(tmp_path, schedule):
    store = store_of(tmp_path, 1)
    old = cbor2.loads(store.path.read_bytes())
    memory = cbor2.loads(old["records"]["reminder"]["memory"])
    memory["reminders"][1][1] = schedule
    old["records"]["reminder"]["memory"] = cbor2.dumps(memory)
    store.path.write_bytes(cbor2.dumps(old))
    assert len(reminders(store.read())) == 2 and DAMAGE in store.read().cards


def test_a_newer_file_is_kept_for_the_release_that_wrote_it(tmp_path):
    stored.save(tmp_path / "triggers.cbor", stored.Format(FORMAT.version + 1), [{"new": 1}])
    newer = (tmp_path / "triggers.cbor").read_bytes()
    with Store(tmp_path).edit_anyway() as state:
        assert "newer release" in state.cards[DAMAGE].fields["summary"]
    assert (tmp_path / "triggers.cbor.newer").read_bytes() == newer


def test_a_damaged_file_in_a_read_only_folder_is_set_aside_once_it_can_be(tmp_path):
    store = Store(tmp_path)
    store.path.write_bytes(b"\xa1")
    for mode in (0o500, 0o700):
        tmp_path.chmod(mode)
        with store.edit_anyway():
            pass
        assert bool(store.problem) == (mode == 0o500)
    assert (tmp_path / "triggers.cbor.damaged").read_bytes() == b"\xa1"
