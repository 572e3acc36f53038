"""What our banner and the glance (the cover of a woken screen) may show, and for how long."""

import json

import pytest

from k230_notifications.broker.model import views
from k230_notifications.broker.model.controls import Controls
from k230_notifications.broker.model.events import Button, PreviewLevel, Urgency
from k230_notifications.broker.model.rules import Config
from k230_notifications.broker.model.windows import Windows
from k230_notifications.wire.errors import Refused
from tests.broker.model.world import MAIL, REMINDER, World, app

BUTTONS = {"buttons": (Button("One"), Button("Two"), Button("Three"))}


@pytest.fixture
def world():
    return World()


@pytest.fixture
def with_text():
    return World(Config(show_previews=PreviewLevel.TEXT))


def polled_preview(world):
    return json.loads(world.views.history(Windows(), world.now))["preview"]


@pytest.mark.parametrize(
    ("category", "label", "has_buttons"),
    [
        ("call.incoming", "Incoming call", True),
        ("alarm", "Alarm", False),
        ("x-k230.reminder", "Reminder", False),
        ("im.received", "New notification", False),
    ],
)
def test_a_private_banner_names_only_the_kind(world, category, label, has_buttons):
    fields = {"body": "s3cr3t", "reply": "s3cr3t", "image": "s3cr3t", **BUTTONS}
    event_id = world.send(app("s3cr3t"), "s3cr3t", category=category, **fields)
    assert (world.preview()["summary"], bool(world.preview()["actions"])) == (label, has_buttons)
    assert "s3cr3t" not in json.dumps(world.preview())
    private = {"source": "Notification", "summary": "New notification", "icon": None}
    rest = {"priority": "ordinary", "ongoing": False, "focus": False}
    assert polled_preview(world) == {
        "id": event_id,
        **private,
        **rest,
        "breakthrough": category == "alarm",
    }


def test_a_banner_with_text_has_its_lines_and_its_reply(with_text):
    with_text.send(app("Pairing"), body="one\ntwo\n123456", reply="Say")
    shown = with_text.preview()
    assert (shown["body"], shown["body_cut"], shown["reply"]) == ("one\ntwo\n123456", False, "Say")
    with_text.send(app("Log"), body="x" * 5000)
    assert with_text.preview()["body_cut"]


@pytest.mark.parametrize("fields", [{"urgency": Urgency.CRITICAL}, {"category": "call.incoming"}])
def test_a_critical_one_or_a_call_stays_on_our_banner_alone(with_text, fields):
    world = with_text
    event_id = world.send(app("App"), **fields)
    world.wait(600)
    world.read(event_id)
    assert (world.preview()["id"], world.preview()["seconds"]) == (event_id, None)
    assert polled_preview(world) is None
    newer = world.send(MAIL)
    assert [banner["id"] for banner in world.state()["banners"]] == [newer, event_id]
    world.reading.hide(None, world.now)
    assert world.preview() is None


def test_a_reveal_gives_time_to_read_and_changes_nothing_that_others_see(world):
    event_id = world.send(app("Chat"), "Hello", **BUTTONS)
    world.wait(4)
    shown = views.preview(
        world.reading.reveal(event_id, world.now), False, world.now, revealed=True
    )
    assert (shown["summary"], len(shown["actions"]), shown["public"]) == ("Hello", 3, False)
    world.wait(9)
    assert (world.preview()["summary"], world.unread()) == ("New notification", [event_id])
    world.wait(1)
    with pytest.raises(Refused, match="not on the banner"):
        world.reading.reveal(event_id, world.now)


def test_the_glance_gets_only_what_the_sender_made_public(with_text):
    for sender, private in ((app("Chat"), False), (MAIL, None), (MAIL, False)):
        with_text.send(sender, private=private)
    assert [banner["public"] for banner in with_text.state()["banners"]] == [True, False, False]
    with_text.send(MAIL, **REMINDER, **BUTTONS)
    assert [banner["ring_actions"] for banner in with_text.state()["banners"][:2]] == [
        ["One", "Two"],
        [],
    ]


def test_a_restored_banner_follows_the_settings_now_in_force(with_text):
    world = with_text
    world.reading.dismiss(world.send(app("Chat"), "s3cr3t"), world.now)
    world.model.controls = Controls(previews={"app:chat": PreviewLevel.HIDDEN})
    world.reading.restore(world.now)
    assert world.preview()["summary"] == polled_preview(world)["summary"] == "New notification"


def test_a_quieted_ring_stays_unread_and_rings_again(world):
    event_id = world.send(MAIL, **REMINDER)
    world.reading.quiet(world.now)
    assert (world.preview()["ringing"], world.unread()) == (False, [event_id])
    world.wait(300)
    assert world.preview()["ringing"]
