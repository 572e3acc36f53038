"""Which lines of an ntfy topic are new, and which cards they become. No process or clock."""

import json

import pytest

from k230_notifications.push.agent.cards import Close
from k230_notifications.push.agent.config import NtfyAddress, Topic
from k230_notifications.push.agent.net.ntfy import Line, parse_line
from k230_notifications.push.agent.topics.cursor import TopicCursor
from k230_notifications.push.agent.topics.messages import changes_of

NOW, HOUR = 1_800_000_000, 3600
ALERTS, NEWS = (Topic(1, name, NtfyAddress(f"https://ntfy.example.org/{name}")) for name in "an")
GAP = "Some messages may be lost"


def message(text, at, topic="a", **fields):
    fields = {"expires": NOW + at + 12 * HOUR} | fields
    return Line("message", text, NOW + at, topic, text.encode(), **fields)


def opened(at):
    return Line("open", "o", NOW + at)


def keepalive(at):
    return Line("keepalive", "k", NOW + at)


class Server:
    def __init__(self, *topics):
        self.topics, self.bookmarks = list(topics or [ALERTS]), {}

    def connect(self, *lines):
        """Connect once, and send the lines that the cursor asks for. Returns the cards' titles."""
        place = TopicCursor(self.topics, self.bookmarks)
        replay = [line for line in lines if line.time >= (place.since or 0)]
        self.changes = changes_of(place.read(replay))
        self.bookmarks |= place.bookmarks
        self.cards = [each for each in self.changes if not isinstance(each, Close)]
        return [content["summary"] for content in self.cards]


def test_a_message_stored_out_of_order_is_not_skipped_and_none_comes_twice():
    server = Server()
    assert server.connect(opened(0), message("later", 102)) == ["later"]
    assert server.connect(opened(200), message("later", 102), message("late", 100)) == ["late"]
    assert server.connect(opened(300), message("late", 100), message("later", 102)) == []


def test_a_topic_that_joins_a_stream_starts_from_now():
    server = Server()
    server.connect(opened(0))
    server.topics.append(NEWS)
    replay = message("wanted", 50), message("before", 60, "n"), message("live", 100, "n")
    assert server.connect(opened(100), *replay) == ["wanted", "live"]


def test_a_replay_has_its_ages_and_one_cue():
    server = Server()
    server.connect(opened(0))
    server.connect(opened(100), message("one", 10), message("two", 20), message("three", 30))
    assert [(each["age"], "quiet" in each) for each in server.cards] == [
        (90, True),
        (80, True),
        (70, False),
    ]


@pytest.mark.parametrize(("hours", "told"), [(11, []), (13, [GAP])])
def test_an_absence_longer_than_the_servers_cache_is_told_once(hours, told):
    server = Server()
    server.connect(opened(0), message("one", 1))
    assert server.connect(opened(hours * HOUR)) == told
    assert server.connect(opened(hours * HOUR + 60)) == []


@pytest.mark.parametrize(("replay", "told"), [([message("one", 1)], []), ([], [GAP])])
def test_a_server_that_lost_its_cache_is_told_once(replay, told):
    server = Server()
    server.connect(opened(0), message("one", 1))
    assert server.connect(opened(100), *replay, keepalive(145)) == told
    assert server.connect(opened(200), *replay, keepalive(245)) == []


def test_a_server_whose_clock_was_put_back_is_still_heard():
    server = Server()
    server.connect(opened(HOUR))
    place = TopicCursor(server.topics, server.bookmarks)
    place.read([opened(0)])
    assert place.read([message("now", 1)]).lines


@pytest.mark.parametrize("ending", ["message_clear", "message_delete"])
def test_a_sequence_is_one_card_and_then_none(ending):
    server = Server()
    first, second = (message(text, 1, sequence_id="s") for text in ("10%", "50%"))
    assert server.connect(opened(0), first, second) == ["10%", "50%"]
    [tag] = {each["tag"] for each in server.cards if each["update"]}
    assert server.connect(opened(2), Line(ending, "x", NOW + 3, "a", sequence_id="s")) == []
    assert server.changes == [Close(tag)]


def test_tags_become_emoji_or_words_and_only_a_web_address_becomes_a_link():
    server = Server()
    tagged = message("Disk", 1, tags=("warning", "floppy_disk", "nas", "space"), click="file:///x")
    assert server.connect(opened(0), tagged) == ["⚠️ 💾 Disk"]
    assert (server.cards[0]["body"], server.cards[0]["links"]) == ("Tags: nas, space", [])


def test_an_odd_field_does_not_block_the_stream():
    odd = {"title": 1, "priority": "high", "tags": [None], "message": "\ud800"}
    line = parse_line(json.dumps({"event": "message", "id": "i", "time": NOW} | odd).encode())
    assert (line.title, line.priority, line.tags, line.content) == ("", 3, ("",), b"?")
    with pytest.raises(ValueError):
        parse_line(b"<html>")
