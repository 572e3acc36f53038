"""What a relay's event becomes, with no process or clock."""

from dataclasses import replace

import pytest

from k230_notifications.push import api
from k230_notifications.push.agent.config import load_config
from k230_notifications.push.agent.relay import events
from k230_notifications.push.agent.relay.replies import Event
from k230_notifications.push.agent.state.cards import Backlog
from k230_notifications.push.agent.state.enrolment import Account, Enrolment
from k230_notifications.push.agent.state.records import HELD_CARDS, State
from k230_notifications.wire.framing import encode_request
from k230_notifications.wire.limits import REQUEST_BYTES

NOW = 1_800_000_000
ENROLMENT = Enrolment(Account("https://relay.example.org", "token"), None, None)
DEFAULTS = load_config("/dev/null")


def event(name="e", kind="message", **fields):
    return Event(1, name, kind, NOW + 600, "s", **fields)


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
    content = card(config=config, priority=priority).content
    loudness = ("urgency", "priority", "breakthrough")
    assert {name: content[name] for name in loudness if name in content} == wanted


def test_a_card_has_its_time_of_sending_and_what_is_left_of_its_life():
    content = card(created_at=NOW - 90).content
    assert (content["age"], content["ttl"]) == (90, 600)


def test_every_field_at_its_longest_fits_one_request():
    label = '"' * api.CHOICE_BYTES
    longest = card(
        kind="input",
        title='"' * api.TITLE_BYTES,
        body='"' * api.BODY_BYTES,
        link="https://" + '"' * 1000,
        choices=(label,) * api.CHOICES,
        takes_text=True,
        placeholder=label,
    )
    sent = longest.content | {"quiet": True, "age": 2_592_000, "ttl": 2_591_999.9}
    assert len(encode_request("emit", sent)) <= REQUEST_BYTES
    assert sent["actions"] == [label] * api.CHOICES


def test_a_backlog_cues_once_with_the_newest_of_its_loudest():
    backlog = Backlog()
    pages = [[card("a"), card("b")], [card("c", "input"), card("d", "input"), card("e")], [card()]]
    for page in pages:
        backlog.hush(page, has_more=page is not pages[-1])
    cued = [each for page in pages for each in page if not each.content.get("quiet")]
    assert [each.receipt.event_id for each in cued] == ["d"]


@pytest.mark.parametrize(
    ("ending", "settled"),
    [
        (event(kind="input_resolved", request_id="r"), ["asked"]),
        (event(kind="input_resolved", request_id="other"), []),
        (event(kind="input_resolved"), []),
        (event(kind="turn_done", turn_id="t"), ["asked"]),
        (event(kind="turn_done"), []),
    ],
)
def test_an_input_ends_with_its_own_request_or_turn(ending, settled):
    held = [card("asked", "input", request_id="r", turn_id="t"), card("bare", "input")]
    assert events.settled_by(ending, held) == [events.tag_of(ENROLMENT, each) for each in settled]


def test_of_too_many_cards_the_oldest_and_least_go_first():
    state = State()
    state.hold(question := card("question", "input"))
    for number in range(HELD_CARDS + 9):
        state.hold(card(str(number)))
    state.shed_cards()
    first, second, *rest = state.cards.values()
    assert (first, second.receipt.event_id, len(rest)) == (question, "10", HELD_CARDS - 2)
