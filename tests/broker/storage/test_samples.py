"""Files that a release wrote open whole. Add a folder to samples/ for each new format."""

import math
import shutil
from pathlib import Path

import pytest

from k230_notifications.broker.model.controls import ALWAYS, Controls, Mute, Period
from k230_notifications.broker.model.events import (
    Button,
    Connection,
    Link,
    Message,
    PreviewLevel,
    Priority,
    Target,
    Urgency,
)
from tests.broker.model.world import MAIL, StoredWorld

SAMPLES = Path(__file__).with_name("samples")

MESSAGE_1 = Message(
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
    resident=True,
    connection=Connection("bus", ":1.5"),
    urgency=Urgency.CRITICAL,
)
MESSAGE_2 = MESSAGE_1._replace(
    key="k", links=(Link("https://example.org", "Example"),), reply="Say", sound="bell", ttl=None
)
CONTROLS_1 = Controls(ALWAYS, Period(1.0, 2.0), {"app:chat": Mute("Chat")})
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
        assert history.keys == {"mail": {"old": 1, "new": 4}}
        for event in history.events.values():
            assert (event.sender, event.message, event.unread) == (MAIL, MESSAGE_1, True)
            assert (event.timestamp, event.since_boot, event.expires) == (1_800_000_000, 100, 160)
            assert (event.preview, event.preview_until) == (PreviewLevel.TEXT, 105)
            assert (event.breakthrough, event.error) == (True, "Its app is not running")
        assert world.model.controls == CONTROLS_1
        world.crash()


def test_version_2(opened):
    world = opened("2")
    event = world.model.history.events[1]
    assert (event.sender, event.message, world.model.controls) == (MAIL, MESSAGE_2, CONTROLS_2)
    assert world.readable() == ["Missed", "Olá", "Private"]
    world.reboot()
    assert world.readable() == ["A private notification arrived", "Missed", "Olá"]


def test_version_2_without_its_runtime_folder(opened, tmp_path):
    world = opened("2")
    world.power_off()
    shutil.copytree(SAMPLES / "2/state", tmp_path / "state", dirs_exist_ok=True)
    world.start()
    assert world.readable() == ["A private notification arrived", "Missed", "Olá"]
    assert world.model.history.keys == {"mail": {"k": 1}}
