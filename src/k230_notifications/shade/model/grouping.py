"""Which events share a card, which cards share a heading, and how many of those show."""

from collections.abc import Hashable, Iterable
from operator import itemgetter
from typing import TypeVar

from ...wire.messages import Card

UNFOLDED_CARDS = 3  # a longer group is folded, so that one source cannot bury the rest

Conversation = tuple[Card, ...]  # the events on one card, the oldest first; often only one
_AnyCard = TypeVar("_AnyCard", bound=Card)


def group_key(event: Card) -> str:
    """An event goes under its `group`, or else under its source."""
    if event["group"]:
        return f"group {event['group']}"
    # An impostor has the id of the app that it names, but must not sit under its heading.
    mark = "" if event["source"] == event["name"] else " unverified"
    return f"source{mark} {event['source_id']}"


def conversation_key(event: Card) -> Hashable:
    """Messages from one app with the same summary belong together.

    A download or an ongoing event is a state and not a message, so it stays alone. So does an
    event with other buttons, which the conversation's one set of buttons could not stand for.
    """
    if event["progress"] is not None or event["ongoing"] or not event["summary"]:
        return event["id"]
    sender = event["source_id"], event["source"], event["group"]
    return sender, event["summary"], event["priority"], tuple(event["actions"])


def conversations(events: Iterable[_AnyCard]) -> list[tuple[_AnyCard, ...]]:
    """Put events on cards. A card is listed where the first of its events was."""
    found: dict[Hashable, list[_AnyCard]] = {}
    for event in events:
        found.setdefault(conversation_key(event), []).append(event)
    return [
        tuple(sorted(messages, key=itemgetter("since_boot", "id"))) for messages in found.values()
    ]


def groups(cards: Iterable[Conversation]) -> dict[str, list[Conversation]]:
    """Put cards in groups. A group is listed where its first card was."""
    found: dict[str, list[Conversation]] = {}
    for card in cards:
        found.setdefault(group_key(card[0]), []).append(card)
    return found


def shown_when_folded(cards: list[Conversation]) -> int:
    kept = max(UNFOLDED_CARDS, sum(card[0]["priority"] == "critical" for card in cards))
    # "Show 1 more" would take as much room as the card that it hid.
    return kept if len(cards) > kept + 1 else len(cards)
