"""Which cards go together, and how many of them show."""

from collections.abc import Iterable

from ...wire.messages import Event

UNFOLDED_CARDS = 3  # of a longer group, so that one talkative source cannot bury the rest


def group(events: Iterable[Event]) -> dict[str, list[Event]]:
    """By `group`, or else by source. A group takes the place of its first event."""
    groups: dict[str, list[Event]] = {}
    for event in events:
        # An impostor has the id of the app that it names, but must not sit under its heading.
        mark = "" if event["source"] == event["name"] else " unverified"
        key = f"group {event['group']}" if event["group"] else f"source{mark} {event['source_id']}"
        groups.setdefault(key, []).append(event)
    return groups


def shown_when_folded(events: list[Event]) -> int:
    kept = max(UNFOLDED_CARDS, sum(event["priority"] == "critical" for event in events))
    # A fold that hid one card would take as much room as the card.
    return kept if len(events) > kept + 1 else len(events)
