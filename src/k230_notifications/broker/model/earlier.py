"""Earlier: where the text of an event goes when it leaves history.

Only this index is in the broker's memory. The text is in the store, and is fetched when needed.
"""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Reversible
from operator import attrgetter
from typing import NamedTuple, TypeVar

from ...wire.limits import EARLIER, MISSED_SECONDS, READ_SECONDS
from .events import Event, Reason
from .eviction import FLOOD_EVENTS, is_flood

T = TypeVar("T")


class Holder(NamedTuple):
    """Who sent an entry, as far as eviction and withdrawal need to know."""

    program: str
    source_id: str
    identity: str


shared_holder = functools.lru_cache(256)(Holder)  # one object for all of a sender's entries


class Entry(NamedTuple):
    id: int  # the event's id, or a new id if this is old text that an update replaced
    event_id: int
    serial: int  # rises with each entry
    holder: Holder
    tag: str | None
    alert: int
    unread: bool
    ending: Reason
    arrived: float  # on the boot clock
    since: float  # when the entry's time in Earlier began: on leaving history, or on being read


class _Pool:
    """The unread entries, or the read ones. The oldest come first."""

    def __init__(self, seconds: float) -> None:
        self.entries: dict[int, Entry] = {}
        self.next_expiry = math.inf  # when the oldest entry expires, on the boot clock
        self._seconds = seconds
        self._by_program: dict[str, list[Entry]] = {}
        self._sizes: Counter[tuple[str, str]] = Counter()  # by program and source

    def add(self, entry: Entry) -> None:
        if not self.entries:
            self.next_expiry = entry.since + self._seconds
        self.entries[entry.id] = entry
        self._by_program.setdefault(entry.holder.program, []).append(entry)
        self._sizes[entry.holder[:2]] += 1

    def remove(self, entry: Entry) -> None:
        program, source = entry.holder.program, entry.holder[:2]
        del self.entries[entry.id]
        self.next_expiry = self.oldest().since + self._seconds if self.entries else math.inf
        self._by_program[program].remove(entry)
        self._sizes[source] -= 1
        if not self._by_program[program]:
            del self._by_program[program]
        if not self._sizes[source]:
            del self._sizes[source]

    def oldest(self) -> Entry:
        return next(iter(self.entries.values()))

    def victim(self) -> Entry:
        """Choose the entry to drop: from a flood, or else from the program with most entries."""
        latest = _flood_at_end(self.entries.values())
        if not latest:
            return self._oldest_of(max(self._by_program.values(), key=len))
        held = self._by_program[_commonest([entry.holder.program for entry in latest])]
        if _flood_at_end(held):
            return self._oldest_of(held)
        # When each message of a flood comes from a new program, only the latest entries are sure to
        # be part of the flood.
        return min(latest[1:], key=lambda entry: len(self._by_program[entry.holder.program]))

    def _oldest_of(self, held: list[Entry]) -> Entry:
        """Choose which of one program's entries to drop.

        It is normally the oldest from the source that is flooding, or else that has most entries.
        """
        if flood := _flood_at_end(held):
            source = _commonest([entry.holder[:2] for entry in flood])
        else:
            own = (each for each in self._sizes if each[0] == held[0].holder.program)
            source = max(own, key=self._sizes.__getitem__)
        if self._sizes[source] < FLOOD_EVENTS:  # no source of this program has many entries
            return held[-2] if flood else held[0]
        return next(entry for entry in held if entry.holder[:2] == source)


def _flood_at_end(entries: Reversible[Entry]) -> list[Entry]:
    """The latest entries, newest first, if they arrived as a flood. Otherwise none."""
    latest = list(itertools.islice(reversed(entries), FLOOD_EVENTS))
    return latest if is_flood(entry.arrived for entry in latest) else []


def _commonest(values: list[T]) -> T:
    return max(dict.fromkeys(values), key=values.count)


class Earlier:
    def __init__(self, fetch: Callable[[int], Event | None] = lambda _: None) -> None:
        self.last_serial = 0
        self.revision = 0
        # Changes for the store, by entry id: the text to write, or None to erase it.
        self.changes: dict[int, Event | None] = {}
        self._fetch = fetch
        self._unread, self._read = _Pool(MISSED_SECONDS), _Pool(READ_SECONDS)
        self._by_tag: dict[tuple[str, str | None], Entry] = {}
        self.missed = self._unread.entries

    def __len__(self) -> int:
        return len(self._unread.entries) + len(self._read.entries)

    def __iter__(self) -> Iterator[Entry]:
        return itertools.chain(self._unread.entries.values(), self._read.entries.values())

    def take_changes(self) -> dict[int, Event | None]:
        taken, self.changes = self.changes, {}
        return taken

    def get(self, entry_id: int) -> Entry | None:
        return self._unread.entries.get(entry_id) or self._read.entries.get(entry_id)

    def text(self, entry: Entry) -> Event | None:
        """Fetch an entry's event, with its text. None if the store cannot read it."""
        return self.changes.get(entry.id) or self._fetch(entry.id)

    def tagged(self, identity: str, tag: str | None) -> Entry | None:
        """The entry that a new message with this tag replaces."""
        return self._by_tag.get((identity, tag))

    def newest_first(
        self, ids: Iterable[int] | None = None, *, unread: bool = False
    ) -> list[Entry]:
        entries = self if ids is None else filter(None, map(self.get, ids))
        return sorted(
            filter(attrgetter("unread"), entries) if unread else entries,
            key=attrgetter("serial"),
            reverse=True,
        )

    def add(self, text: Event, event_id: int, ending: Reason, boot: float) -> int:
        """Add an entry. Returns how many entries were dropped for room; read entries go first."""
        sender = text.sender
        holder = shared_holder(sender.program, sender.source.id, sender.identity)
        marks = text.message.tag, text.alert, text.unread, ending, text.since_boot
        self.index(Entry(text.id, event_id, self.last_serial + 1, holder, *marks, boot))
        self.rewrite(text)
        if len(self) <= EARLIER:
            return 0
        self.erase((self._read if self._read.entries else self._unread).victim())
        return 1

    def index(self, entry: Entry) -> None:
        """Index an entry without writing its text. Add entries in the order of `since`."""
        (self._unread if entry.unread else self._read).add(entry)
        self.last_serial = max(self.last_serial, entry.serial)
        if entry.tag and entry.ending is not Reason.REPLACED:
            self._by_tag[entry.holder.identity, entry.tag] = entry

    def rewrite(self, text: Event) -> None:
        self.changes[text.id] = text
        self.revision += 1

    def erase(self, entry: Entry) -> None:
        (self._unread if entry.unread else self._read).remove(entry)
        if self.tagged(entry.holder.identity, entry.tag) is entry:
            del self._by_tag[entry.holder.identity, entry.tag]
        self.changes[entry.id] = None
        self.revision += 1

    def mark_read(self, entry: Entry, boot: float, ending: Reason | None = None) -> None:
        """Mark an entry read, and keep it for a day. A new `ending` also takes it off the disk."""
        if text := self.text(entry):
            self.erase(entry)
            self.index(entry._replace(unread=False, ending=ending or entry.ending, since=boot))
            terms = text.terms._replace(persist=text.terms.persist and not ending)
            self.rewrite(text._replace(unread=False, terms=terms))

    def next_expiry(self) -> float:
        return min(self._unread.next_expiry, self._read.next_expiry)

    def expire(self, boot: float) -> int:
        """Erase the expired entries. Returns how many of them were unread."""
        before = len(self.missed)
        for pool in (self._unread, self._read):
            while pool.next_expiry <= boot:
                self.erase(pool.oldest())
        return before - len(self.missed)
