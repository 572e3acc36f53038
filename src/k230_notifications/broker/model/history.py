"""The events that are kept, and the record of each change to them."""

import math
from operator import attrgetter
from typing import Literal, NamedTuple

from ...wire.errors import Refused
from ...wire.limits import REMEMBERED_KEYS
from .events import Event, Reason
from .eviction import Evictable
from .presence import Presence

_RANK = attrgetter("message.priority", "since_boot", "alert")


class Stored(NamedTuple):
    event: Event


class Closed(NamedTuple):
    event: Event
    reason: Reason


class KeyUsed(NamedTuple):
    owner: str
    key: str
    id: int


class Notes(NamedTuple):
    """What history remembers beside its events."""

    epoch: float | None = None  # the Unix time of the boot, by which its timestamps were made
    dropped: int = 0  # from the missed list, since that was last cleared
    hinted: bool = False  # a card has said how to show previews
    resumable: tuple[int, ...] = ()  # read before a reboot; their senders may bring them back


Change = Stored | Closed | KeyUsed | Presence | Notes


class History:
    def __init__(self) -> None:
        self.events: dict[int, Event] = {}
        self.keys: dict[str, dict[str, int]] = {}  # by owner, oldest first
        self.presence = Presence()
        self.notes = Notes()
        self.last_id = 0
        self.last_alert = 0
        self.revision = 0
        self.evictable = Evictable()
        # No event is due before these, on the boot clock and the presence clock.
        self.due_boot = self.due_present = math.inf
        self._ranked: list[Event] | None = None
        self.changes: list[Change] = []

    def apply(self, change: Change) -> None:
        match change:
            case Stored():
                self.store(change.event)
            case Closed():
                self.remove(change.event.id)
            case KeyUsed(owner, key, event_id):
                self.remember(owner, key, event_id)
            case Presence():
                self.presence = change
            case Notes():
                self.notes = change
        self.revision += 1
        self.changes.append(change)

    def take_changes(self) -> list[Change]:
        changes, self.changes = self.changes, []
        return changes

    def store(self, event: Event) -> None:
        self.remove(event.id)
        self.events[event.id] = event
        self.evictable.add(event)
        self.last_alert = max(self.last_alert, event.alert)
        self.due_boot = min(self.due_boot, event.expires, event.again_at)
        self.due_present = min(self.due_present, event.stale_at)

    def remove(self, event_id: int) -> None:
        if event := self.events.pop(event_id, None):
            self.evictable.remove(event)
        self.last_id = max(self.last_id, event_id)  # a blocked event uses up an id too
        self._ranked = None

    def remember(self, owner: str, key: str, event_id: int) -> None:
        keys = self.keys.setdefault(owner, {})
        keys[key] = event_id
        if len(keys) > REMEMBERED_KEYS:
            in_use = {event.message.key for event in self.events.values()}
            del keys[next(each for each in keys if each not in in_use)]

    def recount_deadlines(self) -> None:
        self.due_boot = min(self.earliest("expires"), self.earliest("again_at"))
        self.due_present = self.earliest("stale_at")

    def earliest(self, deadline: Literal["expires", "again_at", "stale_at"]) -> float:
        return min(map(attrgetter(deadline), self.events.values()), default=math.inf)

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

    def ranked(self) -> list[Event]:
        """Those in sight, by priority and then newest first."""
        if self._ranked is None:
            shown = [event for event in self.events.values() if not event.snoozed]
            self._ranked = sorted(shown, key=_RANK, reverse=True)
        return self._ranked
