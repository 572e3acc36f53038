"""Where text goes when it leaves history, and which events stay until the owner answers."""

import json

import pytest

from k230_notifications.broker.model.events import Button, Reason, Response
from k230_notifications.broker.model.rules import Config, Effects, Rule
from k230_notifications.broker.model.windows import Windows
from k230_notifications.wire.errors import Refused
from tests.broker.model.world import MAIL, REMINDER, ROOT, World, app, message
from tools.lab.shell import checked_history

HOUR, DAY = 3600, 86400
STOP = {"buttons": (Button("Stop"),), "public_buttons": True}
QUESTION = {"durable": True, "buttons": (Button("Yes"), Button("No"))}


@pytest.fixture
def world():
    return World()


def press(world, event_id):
    world.reading.opened(event_id, world.now, by_button=True)
    world.reading.answered(event_id, world.now)


def polled(world):
    return checked_history(world.views.history(Windows(), world.now, missed_row=True))


def test_a_read_entry_stays_a_day_and_an_unread_one_a_week(world):
    world.read(world.send(MAIL, "read", body="line\n" * 16, ttl=1))
    world.send(MAIL, "unread", ttl=1)
    world.wait(DAY)
    assert [entry["body"].count("\n") for entry in world.entries()] == [16, 0]
    world.wait(1)
    assert (world.earlier(), world.state()["dropped"]) == (["unread"], 0)


def test_a_read_entry_never_pushes_out_an_unread_one(world, monkeypatch):
    monkeypatch.setattr("k230_notifications.broker.model.earlier.EARLIER", 3)
    world.reading.dismiss(world.send(MAIL, "read"), world.now)
    for summary in "abc":
        world.send(MAIL, summary, ttl=1)
    world.wait(1)
    world.reading.dismiss(world.send(MAIL, "read"), world.now)
    assert (world.earlier(), world.state()["dropped"]) == (["a", "b", "c"], 2)


def test_only_the_last_step_of_a_bar_is_kept(world):
    for percent in (10, 50, 90):
        world.send(MAIL, f"{percent}%", tag="t", progress=percent)
    world.send(MAIL, "Done", tag="t")
    world.send(MAIL, "Done", tag="t")
    assert (world.earlier(), world.missed()) == (["90%"], [])


def test_a_block_erases_only_the_words_that_it_matches():
    world = World(Config(rules=(Rule(Effects(block=True), summary="spam"),)))
    world.send(MAIL, "ham", tag="t")
    world.send(MAIL, "spam", tag="t")
    assert world.readable() == ["ham"]


@pytest.mark.parametrize("by_id", [False, True])
def test_a_withdrawal_erases_a_cards_older_words_too(world, by_id):
    world.send(MAIL, "other", ttl=1)
    world.send(MAIL, "old", tag="t")
    event_id = world.send(MAIL, "new", tag="t")
    assert world.model.withdraw("mail", event_id if by_id else "t", world.now)
    assert world.readable() == ["other"]


@pytest.mark.parametrize(("private", "is_missed"), [(None, True), (False, False)])
def test_a_ring_stopped_behind_a_hidden_banner_is_missed(world, private, is_missed):
    press(world, world.send(MAIL, "Pills", private=private, **REMINDER, **STOP))
    assert [(each["summary"], each["unread"]) for each in world.entries()] == [("Pills", is_missed)]


def test_a_ring_that_was_read_or_a_plain_card_is_not_missed_when_answered(world):
    world.read(ring := world.send(MAIL, **REMINDER, **STOP))
    press(world, ring)
    press(world, world.send(MAIL, buttons=(Button("Archive"),)))
    assert (len(world.earlier()), world.missed()) == (2, [])


def test_resolving_leaves_the_last_words_in_earlier(world):
    world.send(MAIL, "Firing", tag="unseen")
    world.read(world.send(MAIL, "Firing", tag="seen"))
    world.cues()
    for tag in ("unseen", "seen", "never here"):
        world.model.resolve(MAIL, message(f"Resolved {tag}", tag=tag), world.now)
    missed = [entry["summary"] for entry in world.entries() if entry["unread"]]
    assert missed == ["Resolved unseen", "Resolved never here"]
    assert (world.ids(), world.cues(), len(world.earlier())) == ([], [], 5)


def test_what_waits_outlasts_a_flood_and_the_hour_whole(world):
    question, ring = world.send(MAIL, **QUESTION), world.send(MAIL, **REMINDER, **STOP)
    snoozed = world.send(MAIL, ttl=5, **STOP)
    world.read(question)
    world.reading.snooze(snoozed, 3 * HOUR, world.now)
    flood = [world.send(MAIL) for _ in range(200)]
    assert set(world.ids()) == {question, ring, *flood[-64:]}
    assert {row["id"] for row in polled(world)["events"]} == set(flood[-64:])
    world.wait(3 * HOUR)
    rows = {row["id"]: row["actions"] for row in polled(world)["events"] if row["actions"]}
    assert rows == {question: ["Yes", "No"], ring: ["Stop"], snoozed: ["Stop"]}
    assert snoozed in [banner["id"] for banner in world.state()["banners"]]


def test_waiting_has_a_bound_that_spares_what_is_snoozed(world):
    world.reading.snooze(snoozed := world.send(MAIL), HOUR, world.now)
    questions = [world.send(MAIL, **QUESTION) for _ in range(70)]
    assert (world.missed(), world.state()["snoozed"][0]["id"]) == (questions[:7], snoozed)
    for event_id in questions[7:]:
        world.reading.snooze(event_id, HOUR, world.now)
    with pytest.raises(Refused, match="snoozed already"):
        world.reading.snooze(world.send(MAIL), HOUR, world.now)


def test_a_snoozed_card_comes_back_even_if_its_app_closes_it(world):
    event_id = world.send(app("Chat"), **STOP)
    world.reading.snooze(event_id, 600, world.now)
    world.model.close(world.model.history.get(event_id), Reason.WITHDRAWN, world.now)
    assert world.state()["snoozed"][0]["until"] == world.now.wall + 600
    world.wait(600)
    assert (world.preview()["id"], world.state()["events"][0]["actions"]) == (event_id, [])


def test_unsnoozing_is_quiet(world):
    event_id = world.send(MAIL)
    world.cues()
    world.reading.snooze(event_id, 600, world.now)
    world.reading.unsnooze(event_id, world.now)
    world.wait(601)
    assert (world.ids(), world.preview(), world.cues()) == ([event_id], None, [])


def test_kept_notices_have_a_bound_that_spares_answers(world):
    first = world.model.history.get(world.send(MAIL, **QUESTION))
    world.model.tell(first, Response(button=1), world.now)
    for _ in range(300):
        world.reading.dismiss(world.send(MAIL, durable=True), world.now)
    notices = list(world.model.history.notices_for("mail").values())
    assert (len(notices), notices[0]["notice"]) == (256, "invoked")


def test_a_polling_shell_can_reach_what_it_missed(world):
    ids = [world.send(ROOT, str(number)) for number in range(70)]
    assert "missed" not in json.dumps(polled(world))
    world.reading.dismiss_all(world.now)
    assert [row["summary"] for row in polled(world)["events"]] == ["6 missed"]
    world.reading.restore_missed(world.now)
    assert [row["id"] for row in polled(world)["events"]] == ids[5::-1]


@pytest.mark.parametrize("program", ["/bin/app", "/bin/other"])
def test_an_entry_that_comes_amid_a_flood_costs_its_own_source_nothing(world, monkeypatch, program):
    monkeypatch.setattr("k230_notifications.broker.model.earlier.EARLIER", 100)
    others = [world.send(app("Chat", program), ttl=1) for _ in range(20)]
    for number in range(200):
        world.send(app("Noisy"), ttl=0.01)
        if number % 20 == 19:
            others.append(world.send(app("Chat", program), ttl=0.01))
        world.wait(0.1)
    assert set(others) < set(world.missed())
