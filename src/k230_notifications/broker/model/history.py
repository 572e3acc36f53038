"""The events that are kept, and the record of each change to them."""

import math
from collections.abc import Iterator

from ...wire.errors import Refused
from ...wire.limits import REMEMBERED_KEYS
from .events import Change, Closed, Event, KeyUsed, Stored
from .eviction import Holdings
from .order import Order


class History:
    def __init__(self) -> None:
        self.events: dict[int, Event] = {}
        self.keys: dict[str, dict[str, int]] = {}  # by owner, oldest first
        self.last_id = 0
        self.last_alert = 0
        self.revision = 0
        self.holdings = Holdings()
        self._by_rank = Order("message.priority", "alert")
        self._by_expiry = Order("expires")
        self._indexes = self.holdings, self._by_rank, self._by_expiry
        self._changes: list[Change] = []

    def apply(self, change: Change) -> None:
        match change:
            case Stored():
                self.store(change.event)
            case Closed():
                self.remove(change.event.id)
            case KeyUsed(owner, key, event_id):
                self.remember(owner, key, event_id)
        self.revision += 1
        self._changes.append(change)

    def take_changes(self) -> list[Change]:
        changes, self._changes = self._changes, []
        return changes

    def store(self, event: Event) -> None:
        self.remove(event.id)
        self.events[event.id] = event
        for index in self._indexes:
            index.add(event)
        self.last_alert = max(self.last_alert, event.alert)

    def remove(self, event_id: int) -> None:
        if event := self.events.pop(event_id, None):
            for index in self._indexes:
                index.remove(event)
        self.last_id = max(self.last_id, event_id)  # a blocked event uses up an id too

    def remember(self, owner: str, key: str, event_id: int) -> None:
        keys = self.keys.setdefault(owner, {})
        keys[key] = event_id
        if len(keys) > REMEMBERED_KEYS:
            del keys[next(iter(keys))]

    def get(self, event_id: int) -> Event:
        if event_id not in self.events:
            raise Refused("event-gone")
        return self.events[event_id]

    def tagged(self, owner: str, tag: str | None) -> Event | None:
        if tag is not None:
            for event in self.events.values():
                if event.message.tag == tag and event.sender.owner == owner:
                    return event
        return None

    def ranked(self) -> Iterator[Event]:
        """By priority, then newest first."""
        return reversed(self._by_rank.events)

    def next_expiry(self) -> float:
        return self._by_expiry.events[0].expires if self.events else math.inf

    def expired(self, boot: float) -> Event | None:
        """The first that is due to go by that time."""
        return self._by_expiry.events[0] if self.next_expiry() <= boot else None
