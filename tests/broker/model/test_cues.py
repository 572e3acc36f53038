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
        lambda world, event_id: world.reading.opened(event_id, world.now),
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


def test_an_apps_call_rings_as_long_as_a_pinned_senders_even_if_it_updates_its_card(world):
    world.send(app("Phone"), tag="call", **CALL)
    world.wait(20)
    world.send(app("Phone"), tag="call", **CALL)
    world.wait(39)
    assert world.preview()["ringing"]
    world.wait(1)
    assert world.model.ringing(world.now) == []


def switch(world, **switches):
    world.model.controls = world.model.controls._replace(**switches)


def rings(world):
    return [cue.ring_seconds for cue in world.cues()]


def test_an_alarm_rings_through_do_not_disturb_and_an_apps_stays_short_and_rare(world):
    world.silence()
    for sender in (MAIL, app("Clock"), app("Other")):
        world.send(sender, category="alarm")
        world.wait(5)
    assert rings(world) == [120, 15]


@pytest.mark.parametrize("off", [{"alarms": False}, {"muted": {"app:clock": Mute("Clock")}}])
def test_a_switch_or_a_mute_keeps_an_alarm_silent(world, off):
    world.silence()
    switch(world, **off)
    world.send(app("Clock"), category="alarm")
    assert (world.cues(), world.preview()) == ([], None)


@pytest.mark.parametrize(
    ("who", "summary", "minutes", "switched_on", "rung"),
    [
        ("Phone", "Ana", 14, True, [15]),
        ("Phone", "Ana", 16, True, []),
        ("Phone", "Bo", 1, True, []),
        ("Other", "Ana", 1, True, []),
        ("Phone", "Ana", 1, False, []),
    ],
)
def test_a_second_call_rings_through_do_not_disturb(
    world, who, summary, minutes, switched_on, rung
):
    world.silence()
    switch(world, second_calls=switched_on)
    world.send(app("Phone"), "Ana", **CALL)
    world.wait(60 * minutes)
    world.send(app(who), summary, **CALL)
    assert rings(world) == rung


def test_an_update_of_a_call_is_no_second_call(world):
    world.silence()
    for _ in range(5):
        world.send(app("Phone"), "Ana", tag="call", **CALL)
        world.wait(20)
    assert world.cues() == []


def test_a_level_shows_in_silence_under_do_not_disturb(world):
    world.silence()
    volume = world.send(app("Mixer"), level=True, progress=40, sound="audio-volume-change")
    assert (world.preview()["id"], world.cues()) == (volume, [])


def test_a_sources_switches_outrank_the_rules():
    world = World(Config(rules=(Rule(Effects(sound=False, breakthrough=False), app="*"),)))
    world.silence()
    switch(world, sounds={"app:chat": True}, breakthroughs={"app:chat": True})
    world.send(app("Other"))
    world.send(app("Chat"))
    assert [cue.audible for cue in world.cues()] == [True]


def test_a_rule_makes_a_timer_ring_and_wake_as_an_alarm():
    world = World(Config(rules=(Rule(Effects(ring=True), source="mail"),)))
    world.send(MAIL, tag="timer", priority=Priority.IMPORTANT, private=False)
    assert world.cues() == [Cue(CueKind.ALARM, True, None, 120, True)]


def test_input_under_a_lock_ends_only_the_present_ring(world):
    world.send(MAIL, **REMINDER)
    world.reading.quiet(world.now)
    assert world.model.ringing(world.now) == []
    world.wait(301)
    assert world.preview()["ringing"] and world.state()["unread"] == 1


def test_a_private_ring_shows_none_of_its_words(world):
    world.send(MAIL, "s3cr3t", **CALL)
    assert "s3cr3t" not in str(world.preview()) and world.preview()["source"] == "Notification"
