"""The missed list's index: what is on it, and what makes room. Its text is in a file."""

import itertools
import math
import sys
from collections import Counter
from collections.abc import Iterator, Reversible
from operator import attrgetter
from typing import NamedTuple

from ...wire.limits import MISSED, MISSED_SECONDS
from .events import Event
from .eviction import FLOOD_EVENTS, is_flood


class Miss(NamedTuple):
    """An event that left history unread."""

    event: Event
    serial: int  # its place on the list
    left: float  # on the boot clock


class Entry(NamedTuple):
    id: int
    serial: int
    arrived: float
    left: float
    alert: int
    program: str
    source_id: str
    owner: str
    tag: str | None


class MissedList:
    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}  # by event id, oldest first
        self.last_serial = 0
        self._by_program: dict[str, list[Entry]] = {}
        self._source_sizes: Counter[tuple[str, str]] = Counter()
        self._by_tag: dict[tuple[str, str | None], Entry] = {}
        self.changes: list[Miss | int] = []

    def add(self, event: Event, boot: float) -> int:
        """Returns how many it dropped to make room."""
        miss = Miss(event, self.last_serial + 1, boot)
        self.index(entry_of(miss))
        self.changes.append(miss)
        if len(self.entries) <= MISSED:
            return 0
        self.remove(self._victim().id)
        return 1

    def index(self, entry: Entry) -> None:
        self.entries[entry.id] = entry
        self.last_serial = max(self.last_serial, entry.serial)
        self._by_program.setdefault(entry.program, []).append(entry)
        self._source_sizes[entry.program, entry.source_id] += 1
        if entry.tag:
            self._by_tag[entry.owner, entry.tag] = entry

    def remove(self, event_id: int) -> None:
        entry = self.entries.pop(event_id)
        source, tag = (entry.program, entry.source_id), (entry.owner, entry.tag)
        self._by_program[entry.program].remove(entry)
        self._source_sizes[source] -= 1
        if not self._by_program[entry.program]:
            del self._by_program[entry.program]
        if not self._source_sizes[source]:
            del self._source_sizes[source]
        if self._by_tag.get(tag) is entry:
            del self._by_tag[tag]
        self.changes.append(event_id)

    def take_changes(self) -> list[Miss | int]:
        """Each addition, and the id of each removal, in order."""
        changes, self.changes = self.changes, []
        return changes

    def tagged(self, owner: str, tag: str | None) -> Entry | None:
        return self._by_tag.get((owner, tag)) if tag else None

    def next_expiry(self) -> float:
        return next(iter(self.entries.values())).left + MISSED_SECONDS if self.entries else math.inf

    def expire(self, boot: float) -> int:
        """Returns how many it dropped."""
        before = len(self.entries)
        while self.next_expiry() <= boot:
            self.remove(next(iter(self.entries)))
        return before - len(self.entries)

    def newest_first(self, after: float = math.inf) -> Iterator[Entry]:
        return (entry for entry in reversed(self.entries.values()) if entry.serial < after)

    def _victim(self) -> Entry:
        """The oldest of a flood, or else of whoever holds most."""
        if not _ends_in_flood(self.entries.values()):
            return self._oldest_of(max(self._by_program.values(), key=len))
        latest = list(itertools.islice(reversed(self.entries.values()), FLOOD_EVENTS))
        for entry in latest:
            if _ends_in_flood(held := self._by_program[entry.program]):
                return self._oldest_of(held)
        # In a flood from ever new programs, only the latest are surely its own.
        return min(latest[1:], key=lambda entry: len(self._by_program[entry.program]))

    def _oldest_of(self, held: list[Entry]) -> Entry:
        """One program, such as notify-send, can speak for many apps."""
        program, sizes = held[0].program, self._source_sizes
        source = held[-1].source_id
        if sizes[program, source] < FLOOD_EVENTS:
            source = max(held, key=lambda entry: sizes[program, entry.source_id]).source_id
        if sizes[program, source] < FLOOD_EVENTS:
            return held[-2] if _ends_in_flood(held) else held[0]
        return next(entry for entry in held if entry.source_id == source)


def _ends_in_flood(entries: Reversible[Entry]) -> bool:
    return is_flood(map(attrgetter("arrived"), reversed(entries)))


def entry_of(miss: Miss) -> Entry:
    event, sender = miss.event, miss.event.sender
    program, source_id, owner = map(sys.intern, (sender.program, sender.source.id, sender.owner))
    times, tag = (event.since_boot, miss.left), event.message.tag
    return Entry(event.id, miss.serial, *times, event.alert, program, source_id, owner, tag)


def replacing_tag(event_id: int) -> str:
    """The tag of a notification that claims to replace an id that is not in history."""
    return f"replaces:{event_id}"
