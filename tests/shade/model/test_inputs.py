"""What people type and choose, and what apps claim."""

from datetime import datetime

import pytest

from k230_notifications.shade.model import links
from k230_notifications.shade.model.players import Players
from k230_notifications.shade.model.reminders import ReminderForm
from k230_notifications.shade.model.text_field import TextField

NOW = datetime(2026, 12, 31, 15, 20)


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://bank.example@evil.example/", "evil.example"),
        ("https://evil.example\\@bank.example/", "evil.example"),
        ("https://аpple.example/", "xn--pple-43d.example"),
        ("HTTP://Example.org:8080/a b?c='$(d)'", "example.org"),
        ("https://bank.example." + "x" * 50 + ".evil.example/", "…" + "x" * 35 + ".evil.example"),
    ],
)
def test_a_link_shows_the_host_that_it_leads_to(url, host):
    address = links.address(url)
    assert address.host == host and links.address(address.url) == address
    assert not set(address.url) & set("'\"\\$ ")


@pytest.mark.parametrize("url", ["file:///etc/passwd", "javascript:x", "https://", "http://[", ""])
def test_only_web_addresses_are_links(url):
    assert links.address(url) is None


def test_a_field_edits_at_its_caret_and_keeps_to_its_limit():
    field = TextField("", most_bytes=12)
    field.insert("olá mundo")
    field.edit("Left", by_word=True)
    field.edit("BackSpace")
    field.insert("\n")
    field.insert("too long")
    assert (field.text, field.caret) == ("olá mundo", 4)
    field.edit("End")
    field.edit("BackSpace", by_word=True)
    assert field.text == "olá "


@pytest.mark.parametrize(
    ("steps", "at"),
    [
        ([], "2026-12-31T16:00"),
        ([("hour", -1)], "2027-01-01T15:00"),
        ([("hour", -1), ("minute", -1)], "2026-12-31T15:55"),
        ([("day", 1), ("day", 1), ("day", -1)], "2027-01-01T16:00"),
        ([("day", -1), ("day", -1)], "2026-12-31T16:00"),
    ],
)
def test_a_reminder_is_never_set_in_the_past(steps, at):
    form = ReminderForm(NOW)
    for unit, direction in steps:
        form.step(unit, direction, NOW)
    assert form.command(None, NOW)["at"] == at


def test_the_card_follows_what_plays_and_stays_when_that_pauses():
    players = Players()
    for name, status in (("a", "Paused"), ("b", "Playing"), ("c", "Stopped")):
        players.update(name, {"PlaybackStatus": status})
    assert players.current() == "b"
    players.update("b", {"PlaybackStatus": "Paused"})
    assert players.current() == "b"
    players.remove("b")
    players.remove("a")
    assert players.track() is None


@pytest.mark.parametrize(
    "metadata", [7, {"xesam:title": 7, "xesam:artist": [[]], "mpris:artUrl": "https://x.example/"}]
)
def test_a_careless_player_still_gets_a_card(metadata):
    players = Players()
    players.update(
        "org.mpris.MediaPlayer2.mpv.1", {"PlaybackStatus": "Paused", "Metadata": metadata}
    )
    assert players.track()[:4] == ("mpv", "mpv", "", None)
