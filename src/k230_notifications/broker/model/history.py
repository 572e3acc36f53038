"""The events that are kept, and the record of each change to them."""

from ...wire.errors import Refused
from ...wire.limits import REMEMBERED_KEYS
from .events import Change, Closed, Event, KeyUsed, Stored


class History:
    def __init__(self) -> None:
        self.events: dict[int, Event] = {}
        self.keys: dict[str, dict[str, int]] = {}  # by owner, oldest first
        self.last_id = 0
        self.last_alert = 0
        self.revision = 0
        self._changes: list[Change] = []

    def apply(self, change: Change) -> None:
        match change:
            case Stored(event):
                self.store(event)
            case Closed(event):
                self.remove(event.id)
            case KeyUsed(owner, key, event_id):
                self.remember(owner, key, event_id)
        self.revision += 1
        self._changes.append(change)

    def take_changes(self) -> list[Change]:
        changes, self._changes = self._changes, []
        return changes

    def store(self, event: Event) -> None:
        self.events[event.id] = event
        self.last_id = max(self.last_id, event.id)
        self.last_alert = max(self.last_alert, event.alert)

    def remove(self, event_id: int) -> None:
        self.events.pop(event_id, None)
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

    def ranked(self) -> list[Event]:
        return sorted(self.events.values(), key=rank, reverse=True)


def rank(event: Event) -> tuple[int, int]:
    """By priority, then newest first."""
    return event.message.priority, event.alert
