"""Which cards a relay's event becomes, tested with no process or clock."""

from dataclasses import replace

import pytest

from k230_notifications.push import api
from k230_notifications.push.agent.cards import Backlog, CardContext, Close
from k230_notifications.push.agent.config import load_config
from k230_notifications.push.agent.relay import events
from k230_notifications.push.agent.relay.replies import CheckedEvent
from k230_notifications.push.agent.state.enrolment import Enrolment, RelayLogin
from k230_notifications.wire.framing import encode_request
from k230_notifications.wire.limits import CONTEXT_BYTES, DURABLE_REQUEST_BYTES

NOW = 1_800_000_000
ENROLMENT = Enrolment(RelayLogin("https://relay.example.org", "token"), None, None)
DEFAULTS = load_config("/dev/null")


def event(name="e", kind="message", session_id="s", **fields):
    return CheckedEvent(1, name, kind, NOW + 600, session_id, **fields)


def card(name="e", kind="message", config=DEFAULTS, **fields):
    return events.card_of(event(name, kind, **fields), ENROLMENT, config, NOW)


@pytest.mark.parametrize(
    ("loudest", "priority", "wanted"),
    [
        (None, None, {}),
        (None, 2, {"urgency": "low"}),
        (None, 4, {"priority": "important", "breakthrough": False}),
        (None, 5, {"priority": "important", "breakthrough": False}),
        ("critical", 5, {"priority": "critical"}),
        ("critical", 4, {"priority": "important", "breakthrough": False}),
        ("ordinary", 5, {}),
        ("low", 3, {"urgency": "low"}),
    ],
)
def test_the_owner_decides_how_loud_a_relay_may_be(loudest, priority, wanted):
    config = replace(DEFAULTS, loudest=loudest or DEFAULTS.loudest)
    content = card(config=config, priority=priority)
    loudness = ("urgency", "priority", "breakthrough")
    assert {name: content[name] for name in loudness if name in content} == wanted


def test_a_card_has_its_time_of_sending_and_what_is_left_of_its_life():
    content = card(created_at=NOW - 90)
    assert (content["age"], content["ttl"]) == (90, 600)


@pytest.mark.parametrize("character", ['"', "\x01", "😀"])
def test_every_field_at_its_longest_fits_one_request(character):
    label = character * api.CHOICE_BYTES
    longest = card(
        "e" * 200,
        "input",
        title=character * api.TITLE_BYTES,
        body=character * 10_000,
        links=[(f"https://{n}" + "x" * 999, label) for n in range(9)],
        choices=(label,) * api.CHOICES,
        takes_text=True,
        placeholder=label,
    )
    assert len(encode_request("emit", longest | {"hint": "x" * 160})) <= DURABLE_REQUEST_BYTES
    assert len(longest["context"].encode()) <= CONTEXT_BYTES


def test_a_choice_comes_back_as_the_relay_spelled_it():
    choices = [' "Yes" ', "", "最终"]
    assert CardContext.decode(card(choices=choices)["context"]).choices == choices


def cued(*pages):
    backlog = Backlog()
    for page in pages:
        backlog.hush(page, has_more=page is not pages[-1])
    cards = [each for page in pages for each in page if not isinstance(each, Close)]
    return [CardContext.decode(each["context"]).event_id for each in cards if not each.get("quiet")]


def test_a_backlog_cues_once_with_the_newest_of_its_loudest():
    second = [card("c", "input"), card("d", "input"), card("e")]
    assert cued([card("a"), card("b")], second, [card()]) == ["d"]


def test_each_source_of_a_backlog_cues_since_any_may_be_muted():
    first = [card("bill", session_id="home"), card("a", session_id="ci")]
    assert cued(first, [card("b", session_id="ci")]) == ["bill", "a"]


def test_neither_an_update_nor_a_card_that_has_ended_takes_the_cue():
    ended = card("ended")
    page = [card("new"), card("update", card_id="old"), ended, Close(ended["tag"])]
    assert cued(page) == ["new", "update"]


def test_a_withdrawal_closes_its_cards_unless_an_update_follows():
    withdrawal = event(kind="input_resolved", withdraws=("a",))
    closed = events.changes_of(withdrawal, ENROLMENT, DEFAULTS, NOW)
    assert closed == [Close(card("a")["tag"])] == [Close(card("b", card_id="a")["tag"])]
    assert events.changes_of(withdrawal._replace(is_updated=True), ENROLMENT, DEFAULTS, NOW) == []
