"""What is on the disk, when it gets there, and what comes back."""

import stat

import pytest

from k230_notifications.broker.model.events import Button, Message
from k230_notifications.broker.model.rules import Config, Effects, Rule
from tests.broker.model.world import MAIL, StoredWorld, app

TRACE = "A private notification arrived"


@pytest.fixture
def world(tmp_path):
    world = StoredWorld(tmp_path)
    yield world
    world.store.close()


def test_only_what_is_unread_comes_back_and_once(world):
    world.send(MAIL, "missed", ttl=1)
    world.send(app("Chat"), "unread", buttons=(Button("Reply"),))
    world.reading.shown([world.send(MAIL, "read")])
    last = world.send(MAIL, "dismissed")
    world.reading.dismiss(last, world.now)
    world.wait(1)
    for _ in range(2):
        world.reboot()
        assert world.readable() == ["missed", "unread"]
    assert (world.state()["events"][0]["actions"], world.preview(), world.cues()) == ([], None, [])
    assert world.send(MAIL) > last


def test_ages_are_true_once_the_clock_is_and_never_too_small_before(world):
    def ages():
        rows = world.state()["events"] + world.missed_rows()
        return [round(world.now.boot - row["since_boot"]) for row in rows]

    sent = world.now.wall
    world.send(MAIL, ttl=1)
    world.send(MAIL)
    world.wait(600)
    world.reboot(wall=0.0)
    assert ages() == [630, 630]
    world.now = world.now._replace(wall=sent + 7200)
    world.settle()
    assert ages() == [7200, 7200]
    assert world.state()["events"][0]["timestamp"] == world.missed_rows()[0]["timestamp"] == sent


def test_what_came_on_a_wrong_clock_gets_its_true_time(world):
    true_time = world.now.wall
    world.reboot(wall=0.0)
    world.send(MAIL, ttl=1)
    world.send(MAIL)
    world.wait(60)
    world.now = world.now._replace(wall=true_time + 60)
    world.reboot()
    rows = world.state()["events"] + world.missed_rows()
    assert [row["timestamp"] for row in rows] == [true_time] * 2


@pytest.mark.parametrize("restart", [StoredWorld.crash, StoredWorld.reboot])
def test_the_hour_goes_on_where_it_stopped(world, restart):
    event_id = world.send(MAIL)
    world.wait(3000)
    world.set_dark(True)
    world.wait(7200)
    restart(world)
    world.set_dark(False)
    world.wait(599)
    assert world.ids() == [event_id]
    world.wait(1)
    assert world.missed() == [event_id]


def test_what_is_read_at_once_is_never_written(world):
    for _ in range(20):
        event_id = world.send(MAIL, "fleeting")
        for _ in range(5):
            world.wait(1)
            assert b"fleeting" not in world.on_disk()
        world.reading.shown([event_id])


def test_a_power_cut_loses_nothing_older_than_twenty_seconds(world):
    for number in range(60):
        world.send(MAIL, f"{number:02}", ttl=1 if number % 2 else None)
        world.wait(1)
    world.reboot(cleanly=False)
    assert world.readable()[:40] == [f"{number:02}" for number in range(40)]


def test_text_is_private_on_the_disk_and_leaves_it_when_read_or_cleared(world):
    unread, _ = world.send(MAIL, "in-history"), world.send(MAIL, "on-the-list", ttl=1)
    world.wait(20)
    assert b"in-history" in world.on_disk() and b"on-the-list" in world.on_disk()
    assert {stat.S_IMODE(path.stat().st_mode) for path in world.state_folder.iterdir()} == {0o600}
    world.reading.shown([unread])
    world.reading.clear_missed()
    world.wait(1)
    assert b"in-history" not in world.on_disk() and b"on-the-list" not in world.on_disk()


@pytest.mark.parametrize("ttl", [None, 1])
@pytest.mark.parametrize(
    ("config", "fields"),
    [
        (Config(), {"private": True}),
        (Config(), {"transient": True}),
        (Config(persist=False), {}),
        (Config(rules=(Rule(Effects(persist=False), app="s3cr3t"),)), {}),
        (Config(rules=(Rule(Effects(persist=True), app="s3cr3t"),)), {"private": True}),
    ],
)
def test_private_text_leaves_only_a_trace(tmp_path, config, fields, ttl):
    world = StoredWorld(tmp_path, config)
    sent = world.now.wall
    world.send(app("s3cr3t"), "s3cr3t", body="s3cr3t", tag="s3cr3t", ttl=ttl, **fields)
    world.wait(60)
    world.crash()
    assert world.readable() == ["s3cr3t"]
    world.reboot()
    assert b"s3cr3t" not in world.on_disk()
    [row] = world.state()["events"] + world.missed_rows()
    assert (row["summary"], row["timestamp"]) == (TRACE, sent)
    world.store.close()


def test_turning_persist_off_takes_what_is_unread_off_the_disk(world):
    world.send(MAIL, "s3cr3t")
    world.wait(20)
    world.model.config = Config(persist=False)
    world.model.reconsider({"mail"}, world.now)
    world.wait(20)
    assert b"s3cr3t" not in world.on_disk()


@pytest.mark.parametrize("private", [None, True])
def test_a_sender_that_repeats_its_key_fills_in_its_card(world, private):
    message = Message("Pills", key="k", tag="t", private=private, buttons=(Button("Snooze"),))
    event_id = world.model.accept(MAIL, message, world.now)
    world.reboot()
    assert world.model.repeat(MAIL, message, world.now) == (event_id, "unread")
    [event] = world.state()["events"]
    assert (event["summary"], event["actions"], world.cues()) == ("Pills", ["Snooze"], [])


def test_a_key_tells_its_sender_what_became_of_its_card(world):
    messages = [Message(name, key=name) for name in ("read", "dismissed", "missed")]
    read, dismissed, missed = (world.model.accept(MAIL, each, world.now) for each in messages)
    world.reading.shown([read])
    world.reading.dismiss(dismissed, world.now)
    world.model.update(missed, expires=0)
    world.reboot()
    assert world.ids() == []
    known = [world.model.repeat(MAIL, each, world.now) for each in messages]
    assert known == [(read, "read"), (dismissed, "gone"), (missed, "gone")]
    assert (world.ids(), world.missed()) == ([read], [missed])


def test_a_snooze_outlasts_a_reboot(world):
    event_id = world.send(MAIL)
    world.reading.snooze(event_id, 600, world.now)
    world.reboot()
    assert world.ids() == []
    world.wait(600)
    assert (world.ids(), len(world.cues())) == ([event_id], 1)


def test_what_a_crash_left_unsaved_is_saved_after_it(world):
    world.send(MAIL, ttl=1)
    world.wait(8 * 86400)
    world.reading.clear_missed()
    world.crash()
    world.reboot(cleanly=False)
    assert world.state()["dropped"] == 0


def test_a_power_cut_does_not_leave_a_key_without_its_event(world):
    world.send(MAIL)
    world.wait(5)
    young = Message("young", key="k")
    world.model.accept(MAIL, young, world.now)
    world.wait(6)
    world.reboot(cleanly=False)
    assert world.readable() == ["text"] and world.model.repeat(MAIL, young, world.now) is None


def test_updates_cannot_put_off_a_write(world):
    for _ in range(5):
        world.send(MAIL, "Backing up", tag="t", progress=1)
        world.wait(5)
    assert b"Backing up" in world.on_disk()
    world.model.accept(MAIL, Message("Failed", tag="t", progress=2), world.now, quietly=True)
    world.wait(20)
    assert b"Failed" in world.on_disk()


def test_in_the_dark_it_is_written_before_the_device_can_sleep(world):
    world.set_dark(True)
    world.wait(60)
    world.send(MAIL)
    world.wait(1)
    world.reboot(cleanly=False)
    assert world.readable() == ["text"]


def test_a_senders_limit_runs_while_the_device_is_off(world):
    brief, lasting = world.send(MAIL, ttl=600), world.send(MAIL, ttl=7200)
    world.reboot(off_for=3600)
    assert (world.ids(), world.missed()) == ([lasting], [brief])


@pytest.mark.parametrize("folder_mode", [0o500, 0o700])
def test_read_only_files_can_still_be_read(world, folder_mode):
    world.send(MAIL, "missed", ttl=1)
    world.send(MAIL, "unread")
    world.wait(1)
    world.power_off()
    for path in world.state_folder.iterdir():
        path.chmod(0o400)
    world.state_folder.chmod(folder_mode)
    world.start()
    world.reboot()
    assert world.readable() == ["missed", "unread"]
