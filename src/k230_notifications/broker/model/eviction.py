"""Choosing the event that makes room in a full history."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from ...wire.limits import EVENTS
from .events import Event, Sender

FAIR_SHARE = EVENTS // 4  # a program that holds this many makes room from its own


def choose_victim(events: Iterable[Event], newcomer: Sender) -> Event | None:
    """None if every event is ongoing.

    Events are counted by program, because a flood can claim a new name for each.
    """
    holdings: defaultdict[str, list[Event]] = defaultdict(list)
    for event in events:
        if not event.message.ongoing:
            holdings[event.sender.program].append(event)
    if not holdings:
        return None
    own = holdings.get(newcomer.program, [])

    def greed(holding: list[Event]) -> tuple[bool, int, bool]:
        only_a_few_alarms = len(holding) < FAIR_SHARE and all(e.breakthrough for e in holding)
        return not only_a_few_alarms, len(holding) + (holding is own), holding is own

    return _least_missed(own if len(own) >= FAIR_SHARE else max(holdings.values(), key=greed))


def _least_missed(holding: list[Event]) -> Event:
    # One program, such as notify-send, can speak for many apps.
    sent = Counter([event.sender.source.id for event in holding])
    return min(
        holding,
        key=lambda e: (e.breakthrough, -sent[e.sender.source.id], e.message.priority, e.alert),
    )
