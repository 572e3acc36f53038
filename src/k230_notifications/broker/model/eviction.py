"""Which event leaves a history that holds one too many."""

import itertools
from collections import Counter
from collections.abc import Iterable
from operator import attrgetter

from .cues import RING_SECONDS, kind_of
from .events import Event, Urgency

# Whether it rang, whether it is unread, its rank, and whether it passes Do Not Disturb.
Worth = tuple[bool, bool, int, bool]

_LOW, _NORMAL = -1, 0  # the ranks above are the priorities above ordinary

# A program that adds this many in this time is flooding, and makes room from its own.
FLOOD_EVENTS = 16
FLOOD_SECONDS = 60.0


def is_flood(arrivals: Iterable[float]) -> bool:
    """Given their times, the latest first."""
    times = list(itertools.islice(arrivals, FLOOD_EVENTS))
    return len(times) == FLOOD_EVENTS and max(times) - min(times) <= FLOOD_SECONDS


def worth_of(event: Event) -> Worth:
    message = event.message
    rang = bool(message.category) and kind_of(message) in RING_SECONDS
    rank = _LOW if message.urgency is Urgency.LOW and not message.priority else message.priority
    return rang and event.sender.source.verified, event.unread, rank, event.breakthrough


class Evictable:
    """The events that may go. They count by program, as a flood can claim a new name for each."""

    def __init__(self) -> None:
        self._held: dict[Worth, dict[str, dict[int, Event]]] = {}

    def is_empty(self) -> bool:
        return not self._held

    def add(self, event: Event) -> None:
        if not event.message.ongoing:
            programs = self._held.setdefault(worth_of(event), {})
            programs.setdefault(event.sender.program, {})[event.id] = event

    def remove(self, event: Event) -> None:
        if not event.message.ongoing:
            worth, program = worth_of(event), event.sender.program
            del self._held[worth][program][event.id]
            if not self._held[worth][program]:
                del self._held[worth][program]
            if not self._held[worth]:
                del self._held[worth]

    def victim(self, newcomer: Event) -> Event:
        """The least worth, from a flood or else whoever holds most of that, and then the oldest.

        A newcomer gets its turn in history, unless it is of low urgency and would cost the place
        of something important.
        """
        is_low = worth_of(newcomer)[2] == _LOW
        for worth in sorted(self._held):
            rang, _, rank, _ = worth
            if is_low and (rang or rank > _NORMAL):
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
    """One program, such as notify-send, can speak for many apps."""
    sources = list(map(attrgetter("sender.source.id"), held.values()))
    commonest = sources[0]
    if 2 * sources.count(commonest) < len(sources):
        [(commonest, _)] = Counter(sources).most_common(1)
    others = (event for event in held.values() if event is not newcomer)
    return next((event for event in others if event.sender.source.id == commonest), newcomer)
