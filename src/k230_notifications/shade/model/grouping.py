"""Decides which events share a card, which cards share a heading, and how many cards show."""

from collections.abc import Hashable, Iterable
from operator import itemgetter
from typing import TypeVar

from ...wire.messages import Card
from ...wire.text import has_unverified_name

FOLDED_CARDS = 3  # a folded group shows this many cards, so that one source cannot bury the rest

Conversation = tuple[Card, ...]  # the events on one card, the oldest first; often only one
_AnyCard = TypeVar("_AnyCard", bound=Card)


def group_key(event: Card) -> str:
    """Return the key of an event's heading: its `group` if it has one, or else its source."""
    if event["group"]:
        return f"group {event['group']}"
    # An unverified sender gets the source id of the app that it claims to be, but must not be
    # listed under that app's heading.
    mark = " unverified" if has_unverified_name(event) else ""
    return f"source{mark} {event['source_id']}"


def conversation_key(event: Card) -> Hashable:
    """Return a key that events on one card share: messages from one app with the same summary.

    A download or an ongoing event shows a state and not a message, so it gets its own card. Events
    with different buttons get separate cards too, since a card has only one set of buttons.
    """
    if event["progress"] is not None or event["ongoing"] or not event["summary"]:
        return event["id"]
    sender = event["source_id"], event["source"], event["group"]
    return sender, event["summary"], event["priority"], tuple(event["actions"])


def conversations(events: Iterable[_AnyCard]) -> list[tuple[_AnyCard, ...]]:
    """Return the events gathered into cards, in the order of each card's first event."""
    found: dict[Hashable, list[_AnyCard]] = {}
    for event in events:
        found.setdefault(conversation_key(event), []).append(event)
    return [
        tuple(sorted(messages, key=itemgetter("since_boot", "id"))) for messages in found.values()
    ]


def groups(cards: Iterable[Conversation]) -> dict[str, list[Conversation]]:
    """Return the cards by group key, in the order of each group's first card."""
    found: dict[str, list[Conversation]] = {}
    for card in cards:
        found.setdefault(group_key(card[0]), []).append(card)
    return found


def shown_when_folded(cards: list[Conversation]) -> int:
    kept = max(FOLDED_CARDS, sum(card[0]["priority"] == "critical" for card in cards))
    # Do not fold away a single card: a "Show 1 more" button would take as much room.
    return kept if len(cards) > kept + 1 else len(cards)
