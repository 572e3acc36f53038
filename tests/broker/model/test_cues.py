"""Which events sound, ring and light the screen."""

import pytest

from k230_notifications.broker.model.controls import Mute
from k230_notifications.broker.model.cues import Cue, CueKind
from k230_notifications.broker.model.events import Priority, Urgency
from k230_notifications.broker.model.rules import Config, Effects, Rule
from tests.broker.model.world import MAIL, REMINDER, ROOT, STRANGER, World, app

CALL = {"category": "call.incoming"}


@pytest.fixture
def world():
    return World()


@pytest.mark.parametrize(
    ("fields", "kind", "ring_seconds", "wake"),
    [
        ({}, CueKind.NOTIFICATION, 0, False),
        ({"priority": Priority.IMPORTANT}, CueKind.NOTIFICATION, 0, False),
        ({"category": "im.received"}, CueKind.MESSAGE, 0, False),
        ({"category": "call.ended"}, CueKind.NOTIFICATION, 0, False),
        ({"priority": Priority.CRITICAL}, CueKind.CRITICAL, 0, True),
        (REMINDER, CueKind.REMINDER, 30, True),
        ({"category": "alarm"}, CueKind.ALARM, 120, True),
        (CALL, CueKind.CALL, 60, True),
    ],
)
def test_each_kind_of_event_has_its_cue(world, fields, kind, ring_seconds, wake):
    world.send(MAIL, **fields)
    assert world.cues() == [Cue(kind, True, None, ring_seconds, wake)]


def test_low_urgency_has_neither_sound_nor_banner(world):
    world.send(app("News"), urgency=Urgency.LOW)
    assert (world.cues(), world.preview(), world.state()["unread"]) == ([], None, 1)


def test_only_what_passes_do_not_disturb_cues_and_nothing_passes_a_mute(world):
    world.silence()
    world.send(MAIL)
    world.send(app("Phone"), priority=Priority.CRITICAL, **CALL)
    assert world.cues() == []
    world.send(MAIL, priority=Priority.IMPORTANT)
    assert len(world.cues()) == 1
    world.model.controls = world.model.controls._replace(muted={"mail": Mute("Mail")})
    world.send(MAIL, priority=Priority.CRITICAL, **CALL)
    assert world.cues() == []


def test_a_flood_makes_one_sound_and_drowns_neither_others_nor_what_is_urgent(world):
    for number in range(100):
        world.send(app(f"App {number}"))
        world.wait(0.5)
    assert len(world.cues()) == 1
    world.send(MAIL)
    world.send(app("App"), urgency=Urgency.CRITICAL)
    assert [cue.audible for cue in world.cues()] == [True, True]


def test_a_progress_update_makes_no_sound(world):
    for percent in (10, 50, 20):
        world.send(MAIL, tag="copy", progress=percent)
        world.wait(60)
    assert len(world.cues()) == 1


def test_a_rule_outweighs_the_senders_sound():
    rules = (
        Rule(Effects(sound="bell", wake=True), category="door"),
        Rule(Effects(sound=False, wake=False), category="alarm"),
    )
    world = World(Config(rules=rules))
    for fields in ({"sound": "ding"}, {"category": "door", "silent": True}, {"category": "alarm"}):
        world.send(MAIL, **fields)
        world.wait(10)
    found = [(cue.audible, cue.sound, cue.wake) for cue in world.cues()]
    assert found == [(True, "ding", False), (True, "bell", True), (False, None, False)]


def test_an_unanswered_reminder_rings_a_few_times_and_then_rests(world):
    world.send(MAIL, **REMINDER)
    world.wait(29)
    assert world.preview()["ringing"]
    world.wait(1)
    assert world.preview() is None
    world.wait(3000)
    assert [cue.ring_seconds for cue in world.cues()] == [30] * 4


@pytest.mark.parametrize(
    "answer",
    [
        lambda world, event_id: world.reading.silence(world.now),
        lambda world, event_id: world.reading.hide(None, world.now),
        lambda world, event_id: world.reading.opened(event_id),
        lambda world, event_id: world.reading.dismiss(event_id, world.now),
    ],
)
def test_an_answer_ends_the_ring_for_good(world, answer):
    answer(world, world.send(MAIL, **REMINDER))
    assert world.model.ringing(world.now) == []
    world.wait(3000)
    assert len(world.cues()) == 1


def test_what_rings_takes_the_banner(world):
    world.send(ROOT, priority=Priority.CRITICAL, ongoing=True)
    call = world.send(app("Phone"), **CALL)
    assert world.preview()["id"] == call


@pytest.mark.parametrize("sender", [lambda n: app(f"App {n}", f"/bin/{n}"), lambda n: STRANGER])
def test_an_unverified_ring_is_short_and_rare(world, sender):
    for number in range(12):
        world.send(sender(number), category="alarm")
        world.wait(10)
    world.wait(3000)
    assert [cue.ring_seconds for cue in world.cues() if cue.wake or cue.ring_seconds] == [15, 15]


def test_a_private_ring_shows_none_of_its_words(world):
    world.send(MAIL, "s3cr3t", **CALL)
    assert "s3cr3t" not in str(world.preview()) and world.preview()["source"] == "Notification"
