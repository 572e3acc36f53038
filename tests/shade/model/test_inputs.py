"""The models of what the user types or picks, and of the data that apps send."""

import pytest

from k230_notifications.shade.display.text import next_character
from k230_notifications.shade.model import links
from k230_notifications.shade.model.players import Players
from k230_notifications.shade.model.text_field import TextField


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
    field.edit("Left", next_character, by_word=True)
    field.edit("BackSpace", next_character)
    field.insert("\n")
    assert not field.insert("too long")
    assert (field.text, field.caret) == ("olá mundo", 4)
    field.edit("End", next_character)
    field.edit("BackSpace", next_character, by_word=True)
    assert field.text == "olá "


@pytest.mark.parametrize("character", ["👩\u200d👩\u200d👧", "🇵🇹", "e\u0301", "👍🏽"])
def test_a_character_of_several_code_points_is_deleted_whole(character):
    field = TextField("", most_bytes=200)
    field.insert(character * 3)
    for key in ("Left", "BackSpace", "Delete"):
        field.edit(key, next_character)
    assert field.text == character


def test_only_a_reply_keeps_pasted_line_breaks():
    reply, search = TextField("", 99, multiline=True), TextField("", 99)
    for field in (reply, search):
        field.insert("one\r\ntwo\x1b[31m")
    assert (reply.text, search.text) == ("one\ntwo", "one two")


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
