"""What is on the disk, when it gets there, and what comes back."""

import math
import stat
from pathlib import Path

import pytest

from k230_notifications.broker.model.events import (
    UNKNOWN,
    BusName,
    Button,
    Reason,
    Response,
    Sender,
)
from k230_notifications.broker.model.rules import Config, Effects, Rule
from tests.broker.model.world import MAIL, StoredWorld, app, message

TRACE = "A private notification arrived"


@pytest.fixture
def world(tmp_path):
    world = StoredWorld(tmp_path)
    yield world
    world.store.close()


def test_history_and_what_ran_out_come_back_once(world):
    world.send(MAIL, "missed", ttl=1)
    world.read(world.send(MAIL, "read, and expired", ttl=1))
    world.send(app("Chat"), "unread", buttons=(Button("Reply"),), connection=BusName("b", ":1"))
    world.read(world.send(MAIL, "read"))
    last = world.send(MAIL, "dismissed")
    world.reading.dismiss(last, world.now)
    world.wait(30)
    for _ in range(2):
        world.reboot()
        assert world.readable() == ["missed", "read", "read, and expired", "unread"]
        assert (len(world.unread()), len(world.missed())) == (1, 1)
    assert [event["actions"] for event in world.state()["events"]] == [[], []]
    assert (world.preview(), world.cues()) == (None, [])
    assert world.send(MAIL) > last


def test_ages_are_true_once_the_clock_is_and_never_too_small_before(world):
    def ages():
        rows = world.state()["events"] + world.entries()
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
    assert world.state()["events"][0]["timestamp"] == world.entries()[0]["timestamp"] == sent


def test_what_came_on_a_wrong_clock_gets_its_true_time(world):
    true_time = world.now.wall
    world.reboot(wall=0.0)
    world.send(MAIL, ttl=1)
    world.send(MAIL)
    world.wait(60)
    world.now = world.now._replace(wall=true_time + 60)
    world.reboot()
    rows = world.state()["events"] + world.entries()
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


def test_a_power_cut_loses_nothing_older_than_twenty_seconds(world):
    for number in range(60):
        world.send(MAIL, f"{number:02}", ttl=1 if number % 2 else None)
        world.wait(1)
    world.reboot(cleanly=False)
    assert world.readable()[:40] == [f"{number:02}" for number in range(40)]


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
    world.send(
        app("s3cr3t"), "s3cr3t", body="s3cr3t", tag="s3cr3t", key="s3cr3t", ttl=ttl, **fields
    )
    world.wait(60)
    world.crash()
    assert world.readable() == ["s3cr3t"]
    world.reboot()
    assert b"s3cr3t" not in world.on_disk()
    [row] = world.state()["events"] + world.entries()
    assert (row["summary"], row["timestamp"]) == (TRACE, sent)
    world.store.close()


def test_turning_persist_off_takes_what_is_unread_off_the_disk(world):
    world.send(MAIL, "s3cr3t")
    world.wait(20)
    world.model.config = Config(persist=False)
    world.model.reconsider({"mail"}, world.now)
    world.wait(20)
    assert b"s3cr3t" not in world.on_disk()


def test_updates_cannot_put_off_a_write(world):
    for _ in range(5):
        world.send(MAIL, "Backing up", tag="t", progress=1)
        world.wait(5)
    assert b"Backing up" in world.on_disk()
    world.send(MAIL, "Failed", tag="t", progress=2, quietly=True)
    world.wait(20)
    assert b"Failed" in world.on_disk()


def test_a_steady_stream_writes_to_the_disk_once_in_ten_seconds(world):
    states = set()
    for _ in range(120):
        world.send(MAIL)
        world.wait(0.5)
        states.add(world.on_disk())
    assert 6 <= len(states) <= 7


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


def test_what_is_dismissed_at_once_is_never_written(world):
    for _ in range(20):
        world.send(MAIL, "lasting")
        event_id = world.send(MAIL, "fleeting")
        for _ in range(5):
            world.wait(1)
            assert b"fleeting" not in world.on_disk()
        world.reading.dismiss(event_id, world.now)
    world.crash()
    assert world.earlier() == ["fleeting"] * 20


def test_what_is_dismissed_at_once_costs_no_wake_up_but_survives_a_crash(world):
    lasting = world.send(MAIL)
    world.wait(30)
    event_id = world.send(MAIL, "fleeting")
    world.reading.dismiss(event_id, world.now)
    world.settle()
    assert world.store.due == math.inf
    world.crash()
    assert (world.ids(), world.earlier()) == ([lasting], ["fleeting"])


def test_text_is_private_on_the_disk_and_leaves_it_when_dismissed_or_cleared(world):
    unread, _ = world.send(MAIL, "in-history"), world.send(MAIL, "on-the-list", ttl=1)
    world.wait(30)
    assert b"in-history" in world.on_disk() and b"on-the-list" in world.on_disk()
    files = [*world.state_folder.iterdir(), *world.runtime.iterdir()]
    assert {stat.S_IMODE(path.stat().st_mode) for path in files} == {0o600}
    world.reading.clear(list(world.model.earlier))
    world.reading.dismiss(unread, world.now)
    world.wait(1)
    assert b"in-history" not in world.on_disk()
    assert not any(b"on-the-list" in path.read_bytes() for path in files)


def test_an_opened_entry_stays_on_disk_as_read(world):
    event_id = world.send(MAIL, "opened", ttl=1)
    world.wait(3 * 86400)
    world.read(event_id)
    world.reboot()
    world.wait(86000)
    assert (world.earlier(), world.missed()) == (["opened"], [])


def test_a_key_tells_its_sender_what_became_of_its_card(world):
    read, dismissed = (world.send(MAIL, key=key) for key in ("read", "dismissed"))
    world.read(read)
    world.reading.dismiss(dismissed, world.now)
    world.reboot()
    known = [world.model.known("mail", key) for key in ("read", "dismissed", "new")]
    assert known == [(read, "read"), (dismissed, "gone"), None]


def test_a_private_cards_key_names_neither_itself_nor_its_sender_on_disk(world):
    event_id = world.send(MAIL, key="clinic-results", private=True)
    world.reboot()
    assert b"clinic" not in world.on_disk() and b"mail" not in world.on_disk()
    assert world.model.known("mail", "clinic-results") == (event_id, "unread")


def test_a_power_cut_does_not_leave_a_key_without_its_event(world):
    world.send(MAIL)
    world.wait(5)
    world.send(MAIL, "young", key="k")
    world.wait(6)
    world.reboot(cleanly=False)
    assert world.readable() == ["text"] and world.model.known("mail", "k") is None


def test_a_snoozed_card_comes_back_whole_and_on_time(world):
    event_id = world.send(MAIL, buttons=(Button("Pay"),), ttl=30)
    world.reading.snooze(event_id, 600, world.now)
    world.reboot()
    assert world.ids() == []
    world.wait(510)  # the reboot took the other 90 s of the snooze
    assert (world.state()["events"][0]["actions"], len(world.cues())) == (["Pay"], 1)


def test_a_snooze_counts_the_time_switched_off_once_the_clock_is_set(world):
    snoozed_at, ids = world.now.wall, [world.send(MAIL), world.send(MAIL)]
    world.reading.snooze(ids[0], 3600, world.now)
    world.reboot(wall=0.0)
    world.reading.snooze(ids[1], 3600, world.now)
    world.now = world.now._replace(wall=snoozed_at + 8 * 3600)
    world.settle()
    assert world.ids() == ids[:1]
    world.reboot()
    assert world.ids() == ids[:1]


@pytest.mark.parametrize("sender", [MAIL, Sender(UNKNOWN, "", "unknown")])
def test_transient_text_stays_off_the_disk_however_often_it_is_restored(world, sender):
    event_id = world.send(sender, "Your code is 991177", transient=True)
    for _ in range(2):
        world.reading.dismiss(event_id, world.now)
        world.reading.restore(world.now)
    world.wait(30)
    assert b"991177" not in world.on_disk()


def test_a_durable_card_and_its_response_survive_an_immediate_power_cut(world):
    fields = {"durable": True, "buttons": (Button("Yes"),), "reply": "", "context": "q7"}
    event_id = world.send(MAIL, "Deploy?", **fields)
    world.reboot(cleanly=False)
    [card] = world.state()["events"]
    assert (card["summary"], card["actions"], card["reply"]) == ("Deploy?", ["Yes"], "")
    event = world.model.history.get(event_id)
    world.model.tell(event, Response(button=0), world.now)
    world.model.close(event, Reason.DISMISSED, world.now)
    world.reboot(cleanly=False)
    pressed, closed = world.model.history.notices_for("mail").values()
    assert (pressed["index"], pressed["context"], closed["reason"]) == (0, "q7", "dismissed")
    world.model.acknowledge("another", closed["receipt"])
    world.model.acknowledge("mail", pressed["receipt"])
    world.reboot()
    assert (world.ids(), list(world.model.history.notices)) == ([], [closed["receipt"]])


def test_persist_false_holds_for_a_durable_card_and_its_response(tmp_path):
    world = StoredWorld(tmp_path, Config(persist=False))
    event_id = world.send(MAIL, "s3cr3t", durable=True, reply="", context="s3cr3t")
    world.model.tell(world.model.history.get(event_id), Response(text="s3cr3t"), world.now)
    world.wait(30)
    world.crash()
    assert b"s3cr3t" not in world.on_disk() and len(world.model.history.notices) == 1
    world.store.close()


def test_what_a_crash_left_unsaved_is_saved_after_it(world):
    world.send(MAIL, "cleared", ttl=1)
    world.wait(30)
    world.reading.clear(list(world.model.earlier))
    world.send(MAIL, "new")
    world.crash()
    world.reboot(cleanly=False)
    assert world.readable() == ["new"]


def test_saving_resumes_by_itself_when_the_folder_can_be_written_again(world):
    dismissed = world.send(MAIL, "dismissed")
    world.wait(30)
    world.stop()
    for path in world.state_folder.iterdir():
        path.chmod(0o400)
    world.start()
    world.reading.dismiss(dismissed, world.now)
    for number in range(100):
        world.send(MAIL, f"{number:02}")
    world.wait(60)
    assert world.store.saving_fails
    for path in world.state_folder.iterdir():
        path.chmod(0o600)
    world.wait(25)
    assert not world.store.saving_fails
    world.reboot(cleanly=False)
    assert world.readable() == [f"{number:02}" for number in range(100)]


@pytest.mark.parametrize(("size", "most"), [(200, 20_000), (8000, 40_000)])
def test_a_save_writes_little_however_much_is_held(world, size, most):
    def written():
        return int(Path("/proc/thread-self/io").read_text().split("wchar:")[1].split()[0])

    def counted_write(items, write=world.store._disk.write):
        before = written()
        write(items)
        costs.append(written() - before)

    for _ in range(300):
        world.send(app("Chat"), body="x" * size)
    world.wait(30)
    costs, world.store._disk.write = [], counted_write
    world.send(app("Chat"), body="y" * 200)
    world.wait(30)
    for step in range(3):
        world.send(MAIL, f"{step}%", progress=step, tag="t")
        world.wait(30)
    assert len(costs) == 4 and max(costs) < most and costs[-1] < 10_000, costs


@pytest.mark.parametrize("saved", [False, True])
def test_a_search_finds_words_in_any_case_and_takes_them_as_they_are(world, saved):
    texts = ["Água FRIA", "água quente", "100% [ok]*", "Привет"]
    ids = [world.send(app("Chat"), text, body="Body", ttl=1) for text in texts]
    world.wait(30 if saved else 1)
    searches = {"ÁGUA": ids[:2], "fria água": ids[:1], "[ok]*": ids[2:3], "?": [], "ПРИВ": ids[3:]}
    for words, found in (searches | {"chat body": ids, "summary": []}).items():
        assert sorted(world.store.search(words.split())) == found


def test_the_runtime_file_gives_back_what_a_flood_took(world):
    for _ in range(500):
        world.send(app("Chat"), body="x" * 8000)
    world.wait(30)
    assert sum(path.stat().st_size for path in world.runtime.iterdir()) < 1_600_000


def test_a_crash_before_an_eviction_is_written_makes_it_again(world):
    for number in range(65):
        world.model.accept(MAIL, message(f"{number:02}"), world.now)
        world.store.commit(world.now)
    world.crash()
    assert (world.readable(), len(world.missed())) == ([f"{n:02}" for n in range(65)], 1)


@pytest.mark.parametrize("body", ["short", "long " * 1600])
def test_a_crash_loses_nothing_however_full_the_write_buffer_is(world, body):
    sent = []
    for count in (1, 7, 8, 90):
        for _ in range(count):
            sent.append(f"{len(sent):03}")
            world.send(MAIL, sent[-1], body=body, private=True)
        world.crash()
        assert world.readable() == sent


def test_an_entry_is_found_while_it_is_only_in_the_write_buffer(world):
    world.wait(30)
    event_id = world.send(MAIL, "Ótimo", body="Até já")
    world.reading.dismiss(event_id, world.now)
    world.settle()
    assert world.store.search(["óTIMO", "JÁ"]) == {event_id} and world.earlier() == ["Ótimo"]
    assert world.store.search(["ótimo", "amanhã"]) == set()
