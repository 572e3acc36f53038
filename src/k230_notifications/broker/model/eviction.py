"""Chooses the event to evict when history is over its limit."""

import itertools
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from .cues import RING_SECONDS, kind_of
from .events import Event, Urgency

_LOW, _NORMAL = -1, 0  # values of `Worth.rank`; a higher rank is the event's priority

# A program that adds this many events in this time is flooding, and its own events are evicted.
FLOOD_EVENTS = 16
FLOOD_SECONDS = 60.0


class Worth(NamedTuple):
    """How much an event deserves to stay in history. The lowest is evicted first."""

    snoozed: bool
    rang: bool
    unread: bool
    rank: int
    breakthrough: bool


def is_flood(arrivals: Iterable[float]) -> bool:
    """Whether these times, the latest first, end in a flood."""
    times = list(itertools.islice(arrivals, FLOOD_EVENTS))
    return len(times) == FLOOD_EVENTS and max(times) - min(times) <= FLOOD_SECONDS


def is_waiting(event: Event) -> bool:
    """Whether an event is waiting for the owner, and so is outside history's ordinary limit.

    It waits if it is snoozed, or has buttons or a reply field and is `durable` (its sender keeps no
    copy). An unread event also waits if it rang, or is a trusted sender's reminder, alarm or call.
    An ongoing event, which cannot be evicted anyway, never waits.
    """
    message = event.message
    if message.ongoing:
        return False
    if message.keeping.durable and (message.actions.buttons or message.actions.reply is not None):
        return True
    return event.ring.snoozed or (event.unread and (event.ring.until > 0 or _is_alarm(event)))


def _is_alarm(event: Event) -> bool:
    """Whether the event is a trusted sender's reminder, alarm or call, even if it did not ring."""
    message = event.message
    is_ringing_kind = bool(message.category) and kind_of(message) in RING_SECONDS
    return is_ringing_kind and event.sender.source.verified


def worth_of(event: Event) -> Worth:
    message = event.message
    rank = _LOW if message.urgency is Urgency.LOW and not message.priority else message.priority
    return Worth(event.ring.snoozed, _is_alarm(event), event.unread, rank, event.terms.breakthrough)


class Evictable:
    """The events that may be evicted, grouped by worth and then by program.

    They are grouped by program, not by source, because a flood can claim a new source name for each
    message.
    """

    def __init__(self) -> None:
        self._held: dict[Worth, dict[str, dict[int, Event]]] = {}
        self.worths: dict[int, Worth] = {}  # by event id, oldest first

    def add(self, event: Event) -> None:
        self.worths[event.id] = worth = worth_of(event)
        self._held.setdefault(worth, {}).setdefault(event.sender.program, {})[event.id] = event

    def discard(self, event: Event) -> None:
        if worth := self.worths.pop(event.id, None):
            programs = self._held[worth]
            del programs[event.sender.program][event.id]
            if not programs[event.sender.program]:
                del programs[event.sender.program]
            if not programs:
                del self._held[worth]

    def victim(self, newcomer: Event) -> Event:
        """Choose the event to evict, from among those of least worth.

        It is the oldest from the newcomer's program if that is flooding, or else from the program
        with the most events. The newcomer itself is spared, unless it has low urgency and keeping
        it would evict something important.
        """
        is_low = worth_of(newcomer).rank == _LOW
        for worth in sorted(self._held):
            if is_low and (worth.rang or worth.rank > _NORMAL):
                continue
            own = self._held[worth].get(newcomer.sender.program, {})
            if is_flood(map(attrgetter("since_boot"), reversed(own.values()))):
                return _oldest_of_commonest_source(own, newcomer)
            programs = self._held[worth].values()
            holdings = [held for held in programs if len(held) > (newcomer.id in held)]
            if holdings:
                return _oldest_of_commonest_source(max(holdings, key=len), newcomer)
        return newcomer


def _oldest_of_commonest_source(held: dict[int, Event], newcomer: Event) -> Event:
    """Return the oldest of one program's events from the source that has the most.

    One program can send for many sources: notify-send for apps, the push agent for topics.
    """
    senders = [event.sender for event in held.values()]
    commonest = senders[0].source.id
    if 2 * senders.count(senders[0]) < len(senders):
        [(commonest, _)] = Counter(sender.source.id for sender in senders).most_common(1)
    others = (event for event in held.values() if event is not newcomer)
    return next((event for event in others if event.sender.source.id == commonest), newcomer)
