"""The events in history, the retry keys and notices kept with them, and the unwritten changes."""

import hashlib
import math
from operator import attrgetter
from typing import Literal, NamedTuple

from ...wire.errors import Refused
from ...wire.limits import EVENTS, KEPT_NOTICES, REMEMBERED_KEYS, WAITING
from ...wire.messages import Notice
from .events import Event
from .eviction import Evictable, is_waiting
from .presence import Presence

_RANK = attrgetter("message.priority", "since_boot", "alert")

# A change that the store has yet to write: its kind, and then the event's id, the key's digest or
# the notice's receipt. The other kinds have 0.
Change = tuple[Literal["event", "key", "notice", "notes", "presence", "epoch"], int]


class Notes(NamedTuple):
    # Entries lost to a full Earlier or expired unread, since the owner last cleared the list.
    dropped: int = 0
    offered: bool = False  # a banner has offered to show text on banners
    last_receipt: int = 0
    upgraded: int = 0  # a checksum of the older release's files that were last imported


class KeyUse(NamedTuple):
    """The event that a retry key made. A repeat of the key finds it, and makes no second event."""

    event_id: int
    # Empty if the event must stay off the disk, so that the stored key does not reveal the sender.
    identity: str


class KeptNotice(NamedTuple):
    """A report of a card's response or closing, stored until its sender acknowledges it."""

    identity: str
    notice: Notice
    persist: bool


def key_digest(identity: str, key: str) -> int:
    """Return the hash that is stored for a retry key, since the key could reveal the subject."""
    digest = hashlib.blake2b(f"{identity}\0{key}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


class History:
    def __init__(self) -> None:
        self.events: dict[int, Event] = {}
        self.keys: dict[int, KeyUse] = {}  # by digest, oldest first
        self.notices: dict[int, KeptNotice] = {}  # by receipt, oldest first
        self.presence = Presence()
        self.notes = Notes()
        # The Unix time of the boot, by the wall clock that the timestamps follow.
        self.epoch: float | None = None
        self.last_id = self.last_alert = self.revision = 0
        # No event expires or alerts before these times, on the boot and the presence clock.
        self.due_boot = self.due_present = math.inf
        self.changes: set[Change] = set()
        self.urgent = False  # the changes must reach the disk before any client is told of them
        self.ordinary, self.waiting = Evictable(), Evictable()  # an ongoing event is in neither
        self._ranked: list[Event] | None = None

    def put(self, event: Event) -> None:
        self.remove(event.id)
        self.events[event.id] = event
        if not event.message.ongoing:
            (self.waiting if is_waiting(event) else self.ordinary).add(event)
        self.last_alert = max(self.last_alert, event.alert)
        self.due_boot = min(self.due_boot, _due(event))
        self.due_present = min(self.due_present, event.stale_at)

    def remove(self, event_id: int) -> None:
        if event := self.events.pop(event_id, None):
            self.ordinary.discard(event)
            self.waiting.discard(event)
        self.last_id = max(self.last_id, event_id)
        self._ranked = None
        self.revision += 1
        self.changes.add(("event", event_id))

    def take_changes(self) -> tuple[set[Change], bool]:
        """Return the changes for the store to write, and whether they are urgent."""
        taken = self.changes, self.urgent
        self.changes, self.urgent = set(), False
        return taken

    def new_id(self) -> int:
        self.remove(self.last_id + 1)  # records the id in the store, so it is never reused
        return self.last_id

    def set_presence(self, presence: Presence) -> None:
        self.presence = presence
        self.changes.add(("presence", 0))

    def set_notes(self, notes: Notes) -> None:
        self.notes = notes
        self.changes.add(("notes", 0))

    def set_epoch(self, epoch: float) -> None:
        self.epoch = epoch
        self.revision += 1
        self.changes.add(("epoch", 0))

    def remember_key(self, digest: int, use: KeyUse) -> None:
        self.keys[digest] = use
        self.changes.add(("key", digest))
        owned = [each for each, other in self.keys.items() if other.identity == use.identity]
        if len(owned) > REMEMBERED_KEYS:
            ended = (each for each in owned if self.keys[each].event_id not in self.events)
            oldest = next(ended, owned[0])
            del self.keys[oldest]
            self.changes.add(("key", oldest))

    def keep_notice(self, receipt: int, kept: KeptNotice) -> None:
        """Keep a notice for its sender. Over the limit, drop the oldest, `closed` notices first."""
        self.notices[receipt] = kept
        self.changes.add(("notice", receipt))
        self.urgent = True
        owned = self.notices_for(kept.identity)
        if len(owned) > KEPT_NOTICES:
            self.drop_notice(min(owned, key=lambda each: owned[each]["notice"] != "closed"))

    def drop_notice(self, receipt: int) -> None:
        del self.notices[receipt]
        self.changes.add(("notice", receipt))

    def notices_for(self, identity: str) -> dict[int, Notice]:
        return {
            each: kept.notice for each, kept in self.notices.items() if kept.identity == identity
        }

    def is_full(self) -> bool:
        """Whether ongoing events, which cannot be evicted, fill history."""
        return not self.ordinary.worths and len(self.events) - len(self.waiting.worths) >= EVENTS

    def overfull(self) -> Evictable | None:
        """Return the group, ordinary or waiting, that is over its limit, or None."""
        waiting = len(self.waiting.worths)
        if len(self.events) - waiting > EVENTS and self.ordinary.worths:
            return self.ordinary
        return self.waiting if waiting > WAITING else None

    def recount_deadlines(self) -> None:
        events = self.events.values()
        self.due_boot = min(map(_due, events), default=math.inf)
        self.due_present = min(map(attrgetter("stale_at"), events), default=math.inf)

    def get(self, event_id: int) -> Event:
        if event_id not in self.events:
            raise Refused("event-gone")
        return self.events[event_id]

    def tagged(self, identity: str, tag: str | None) -> Event | None:
        if tag is not None:
            for event in self.events.values():
                if event.message.tag == tag and event.sender.identity == identity:
                    return event
        return None

    def ranked(self) -> list[Event]:
        """The events that are not snoozed, by priority and then newest first."""
        if self._ranked is None:
            shown = [event for event in self.events.values() if not event.ring.snoozed]
            self._ranked = sorted(shown, key=_RANK, reverse=True)
        return self._ranked

    def snoozed(self) -> list[Event]:
        """The snoozed events, the soonest to come back first."""
        waiting = (self.events[each] for each in self.waiting.worths)
        return sorted((each for each in waiting if each.ring.snoozed), key=_due)


def _due(event: Event) -> float:
    """When an event next expires or alerts. A snoozed event does not expire."""
    ring = event.ring
    return ring.again_at if ring.snoozed or ring.again_at < event.expires else event.expires
