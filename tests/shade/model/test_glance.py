import pytest

from k230_notifications.shade.glance.layout import scene_of
from tests.shade.model.test_banners import preview


def scene(*banners):
    return scene_of({"unread": 2, "missed": 1, "banners": list(banners)})


def test_text_that_only_the_owner_allows_on_banners_stays_off_it():
    allowed = preview(1, summary="Ana", body="Call me", kind_label="Incoming call", ringing=True)
    assert "Ana" not in repr(scene(allowed)) and "Call me" not in repr(scene(allowed))
    assert scene(allowed).headline == "Incoming call"
    assert scene(allowed | {"public": True})[:3] == (3, "Ana", "Call me")


def test_what_rings_comes_before_public_text():
    news, alarm = preview(1, public=True), preview(2, kind_label="Alarm", ring_actions=["Off"])
    assert scene(news, alarm).headline == "Alarm"


@pytest.mark.parametrize(
    ("fields", "labels"),
    [
        ({"ringing": True, "ring_actions": ["Stop", "Snooze"]}, ["Stop", "Snooze"]),
        ({"ringing": True}, ["Stop"]),
        ({"public": True, "actions": ["Delete"]}, []),
    ],
)
def test_only_what_rings_has_sliders(fields, labels):
    assert [label for label, _ in scene(preview(1, **fields)).choices] == labels
