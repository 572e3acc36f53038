"""A damaged store is set aside, and what can be read of it is kept."""

import contextlib
import random
import shutil
import sqlite3

import pytest

from k230_notifications.broker.model.controls import Controls, Mute
from tests.broker.model.world import MAIL, StoredWorld

EACH = 10
STORE, RUNTIME, CONTROLS = "notifications.sqlite3", "events.sock.sqlite3", "controls.cbor"
BUFFER = "events.sock.buffer"


def flip(content, at):
    return content[:at] + bytes([content[at] ^ 1 << at % 8]) + content[at + 1 :]


HARMS = {"flip": flip, "cut": lambda content, at: content[:at], "empty": lambda content, at: b""}


def contents(world):
    return {*world.readable(), *world.model.controls.muted}


def filled(folder):
    world = StoredWorld(folder)
    for number in range(EACH):
        world.send(MAIL, f"unread {number}", key=str(number))
        world.send(MAIL, f"missed {number}", ttl=1)
    world.wait(30)
    world.model.controls = Controls(muted={f"app:{n}": Mute(str(n)) for n in range(EACH)})
    world.store.save_controls(world.model.controls)
    return world


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("name", [STORE, RUNTIME, CONTROLS])
def test_each_file_flipped_cut_and_emptied(tmp_path, name, harm):
    chance, whole, folder = random.Random(name + harm), tmp_path / "whole", tmp_path / "device"
    whole.mkdir()
    world = filled(whole)
    before = contents(world)
    world.stop() if name == RUNTIME else world.power_off()
    for _ in range(1 if harm == "empty" else 20):
        shutil.rmtree(folder, ignore_errors=True)
        [path] = shutil.copytree(whole, folder).glob(f"*/{name}")
        content = path.read_bytes()
        used = [at for at, byte in enumerate(content) if byte]
        path.write_bytes(harmed := HARMS[harm](content, chance.choice(used)))

        world = StoredWorld(folder)
        mended = contents(world)
        for damage in world.store.damages:
            assert (damage.path, damage.aside.exists()) == (path, True)
            assert name == RUNTIME or damage.aside.read_bytes() == harmed
        assert mended == before or world.store.damages
        assert name != RUNTIME or mended == before, "the disk has it all"
        assert mended <= before
        world.crash()
        assert (world.store.damages, contents(world)) == ([], mended)
        world.store.close()


def test_a_changed_letter_costs_only_its_own_notification(tmp_path):
    world = filled(tmp_path)
    before = contents(world)
    world.power_off()
    path = world.state_folder / STORE
    path.write_bytes(path.read_bytes().replace(b"missed 3", b"missed 9"))
    world.start()
    assert (before - contents(world), len(world.store.damages)) == ({"missed 3"}, 1)
    world.store.close()


def test_a_store_that_was_cut_keeps_what_lies_before_the_cut(tmp_path):
    world = filled(tmp_path)
    world.power_off()
    path = world.state_folder / STORE
    path.write_bytes(path.read_bytes()[:-1500])
    world.start()
    assert len(world.readable()) >= EACH
    world.store.close()


def test_a_newer_releases_store_is_set_aside_whole(tmp_path):
    (path := tmp_path / "state" / STORE).parent.mkdir()
    with contextlib.closing(sqlite3.connect(path)) as future:
        future.executescript("PRAGMA user_version = 99; CREATE TABLE future (x);")
    content = path.read_bytes()
    world = StoredWorld(tmp_path)
    world.store.close()
    [damage] = world.store.damages
    assert damage.newer and damage.aside.read_bytes() == content


@pytest.mark.parametrize(
    ("harm", "kept", "is_damage"),
    [
        (lambda content: content.replace(b"middle", b"m1ddle"), ["first", "third"], True),
        (lambda content: content[: content.index(b"third")], ["first", "middle"], False),
    ],
    ids=["a changed letter", "a write that a crash cut short"],
)
def test_a_bad_line_of_the_write_buffer_costs_only_its_own_change(tmp_path, harm, kept, is_damage):
    world = StoredWorld(tmp_path)
    for summary in ("first", "middle", "third"):
        world.send(MAIL, summary)
    [path] = tmp_path.glob(f"*/{BUFFER}")
    path.write_bytes(harm(path.read_bytes()))
    world.crash()
    assert (world.readable(), bool(world.store.damages)) == (kept, is_damage)
    world.send(MAIL, "z")
    world.crash()
    assert (world.readable(), world.store.damages) == ([*kept, "z"], [])
    world.store.close()


@pytest.mark.parametrize("is_saved", [False, True])
def test_another_boots_runtime_files_are_wiped(tmp_path, is_saved):
    world = StoredWorld(tmp_path)
    world.send(MAIL, "s3cr3t", private=True)
    world.stop() if is_saved else world.store.close()
    world.boots += 1
    world.start()
    world.store.close()
    assert not any(b"s3cr3t" in path.read_bytes() for path in tmp_path.glob("*/*"))
