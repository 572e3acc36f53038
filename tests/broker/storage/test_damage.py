"""Damage to any stored file costs only what it touched."""

import random
import shutil

import pytest

from k230_notifications.base import stored
from k230_notifications.broker.model.controls import Controls, Mute
from tests.broker.model.world import MAIL, StoredWorld

EACH = 6
MUTED = {f"app:{number}": Mute(str(number)) for number in range(EACH)}
LASTING = ["unread.cbor", "missed.cbor", "controls.cbor"]


def flip(content, at):
    return content[:at] + bytes([content[at] ^ 1 << at % 8]) + content[at + 1 :]


HARMS = {"flip": flip, "cut": lambda content, at: content[:at], "empty": lambda content, at: b""}


def filled(folder):
    world = StoredWorld(folder)
    for number in range(EACH):
        world.send(MAIL, f"unread {number}")
        world.send(MAIL, f"missed {number}", ttl=1)
        world.send(MAIL, f"hidden {number}", ttl=1, private=True)
    world.wait(30)
    world.store.save_controls(Controls(muted=MUTED))
    return world


def contents(world):
    return {*world.readable(), *world.model.controls.muted}


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("name", [*LASTING, "journal", "events.sock.missed"])
def test_each_file_flipped_cut_and_emptied(tmp_path, name, harm):
    chance, folder = random.Random(name + harm), tmp_path / "device"
    for _ in range(1 if harm == "empty" else 15):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        world = filled(folder)
        if name in LASTING:
            world.reboot()
        before, last_id = contents(world), world.model.history.last_id
        world.power_off() if name in LASTING else world.stop(cleanly=False)
        path = next(each for each in folder.glob(f"*/*{name}*") if any(each.read_bytes()))
        whole = path.read_bytes()
        at = chance.randrange(len(whole.rstrip(b"\0")))
        path.write_bytes(harmed := HARMS[harm](whole, at))

        world.start()
        [damage] = world.store.damages
        assert (damage.path, damage.aside.read_bytes()) == (path, harmed)
        lost = before - contents(world)
        intact = {each for each in before if each.encode() in harmed[: at - 400]}
        assert len(lost) <= 1 if harm == "flip" else at < 400 or not lost & intact
        assert name != "journal" or not lost, "what is unread is in the state folder too"
        assert name in LASTING or world.send(MAIL) > last_id

        mended = contents(world)
        world.crash()
        assert (world.store.damages, contents(world)) == ([], mended)
        world.store.close()


@pytest.mark.parametrize("name", [*LASTING, "events.sock.journal-0"])
def test_a_newer_releases_file_is_set_aside_whole(tmp_path, name):
    path = tmp_path / ("state" if name in LASTING else "run") / name
    stored.save(path, stored.Format(99), [{"from": "the future"}])
    content = path.read_bytes()
    world = StoredWorld(tmp_path)
    world.store.close()
    [damage] = world.store.damages
    assert damage.newer and damage.aside.read_bytes() == content


def test_another_boots_journal_is_wiped(tmp_path):
    world = StoredWorld(tmp_path)
    world.send(MAIL, "s3cr3t", private=True)
    world.stop()
    world.boots += 1
    world.start()
    world.store.close()
    assert not any(b"s3cr3t" in path.read_bytes() for path in tmp_path.glob("*/*"))
