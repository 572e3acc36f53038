"""Files that a release wrote open whole. Add a folder to samples/ for each new format."""

import math
import shutil
from pathlib import Path

import pytest

from k230_notifications.broker.model.controls import ALWAYS, Controls, Mute, Period
from k230_notifications.broker.model.events import (
    BusName,
    Button,
    Link,
    PreviewLevel,
    Priority,
    Target,
    Urgency,
)
from tests.broker.model.world import MAIL, StoredWorld, message

SAMPLES = Path(__file__).with_name("samples")

FIELDS_1 = {
    "summary": "Olá",
    "body": "two\nlines",
    "tag": "inbox",
    "category": "email.arrived",
    "priority": Priority.CRITICAL,
    "private": False,
    "ongoing": True,
    "target": Target(7, "run"),
    "app_id": "org.example.Mail",
    "group": "Work",
    "ttl": 60.0,
    "progress": 40,
    "image": "photo",
    "icon_file": "/icon.png",
    "buttons": (Button("Archive", "archive"),),
    "tap": True,
    "resident": True,
    "connection": BusName("bus", ":1.5"),
    "urgency": Urgency.CRITICAL,
}
FIELDS_2 = FIELDS_1 | {
    "key": "k",
    "links": (Link("https://example.org", "Example"),),
    "reply": "Say",
    "sound": "bell",
    "ttl": None,
}
MESSAGE_1, MESSAGE_2 = message(**FIELDS_1), message(**FIELDS_2)
CONTROLS_1 = Controls(ALWAYS, Period(1.0, 2.0), muted={"app:chat": Mute("Chat")})
CONTROLS_2 = CONTROLS_1._replace(
    muted={"mail": Mute("Mail", Period(1.0, math.inf))}, previews={"app:chat": PreviewLevel.SOURCE}
)


@pytest.fixture
def opened(tmp_path):
    def open_sample(version):
        shutil.copytree(SAMPLES / version, tmp_path, dirs_exist_ok=True)
        worlds.append(StoredWorld(tmp_path))
        assert worlds[0].store.damages == []
        return worlds[0]

    worlds = []
    yield open_sample
    worlds[0].store.close()


def test_version_1(opened):
    world = opened("1")
    for _ in range(2):
        history = world.model.history
        assert (list(history.events), history.last_id) == ([2, 4], 5)
        assert world.model.known("mail", "old") == (1, "gone")
        for event in history.events.values():
            assert (event.sender, event.message, event.unread) == (MAIL, MESSAGE_1, True)
            assert (event.timestamp, event.since_boot, event.expires) == (1_800_000_000, 100, 160)
            assert (event.terms.preview, event.banner.until) == (PreviewLevel.TEXT, 105)
            assert (event.terms.breakthrough, event.error) == (True, "Its app is not running")
        assert world.model.controls == CONTROLS_1
        world.crash()


def test_version_2(opened):
    world = opened("2")
    event = world.model.history.events[1]
    assert (event.sender, event.message, world.model.controls) == (MAIL, MESSAGE_2, CONTROLS_2)
    assert world.readable() == ["Missed", "Olá", "Private"]
    world.reboot()
    assert world.readable() == ["A private notification arrived", "Missed", "Olá"]


def test_version_2_without_its_runtime_folder(tmp_path):
    shutil.copytree(SAMPLES / "2/state", tmp_path / "state")
    world = StoredWorld(tmp_path)
    assert not [*tmp_path.glob("state/unread*"), *tmp_path.glob("state/missed*")]
    for _ in range(2):
        assert world.readable() == ["A private notification arrived", "Missed", "Olá"]
        world.reboot()
    world.store.close()


def test_old_files_that_a_crash_left_behind_are_taken_in_once(opened, tmp_path):
    world = opened("2")
    shutil.copytree(SAMPLES / "2", tmp_path, dirs_exist_ok=True)
    world.crash()
    assert world.readable() == ["Missed", "Olá", "Private"]


def test_what_the_old_release_stored_after_a_rollback_is_added(tmp_path):
    world = StoredWorld(tmp_path)
    world.send(MAIL, "Before the rollback")
    world.power_off()
    shutil.copytree(SAMPLES / "2/state", tmp_path / "state", dirs_exist_ok=True)
    world.start()
    assert {"Before the rollback", "Missed", "Olá"} < set(world.readable())
    world.store.close()


def test_a_damaged_old_file_is_set_aside_and_the_rest_taken_in(tmp_path):
    shutil.copytree(SAMPLES / "2/state", tmp_path / "state")
    path = tmp_path / "state/missed.cbor"
    path.write_bytes(harmed := path.read_bytes()[:-20])
    world = StoredWorld(tmp_path)
    [damage] = world.store.damages
    assert damage.aside.read_bytes() == harmed and "Olá" in world.readable()
    world.store.close()
