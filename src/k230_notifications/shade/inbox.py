"""What the open shade lists: the broker's events, as the person has arranged them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..base.language import _
from . import words
from .intents import Intent

Event = dict[str, Any]

UNFOLDED_CARDS = 3  # of a longer group, so that one talkative source cannot bury the rest


class Card(NamedTuple):
    key: str
    event: Event
    age: str
    expanded: bool
    error: str | None


class Heading(NamedTuple):
    key: str
    title: str
    total: int


class Fold(NamedTuple):
    key: str
    group: str
    folded: int


class Muted(NamedTuple):
    key: str
    source_id: str
    name: str


Row = Card | Heading | Fold | Muted


class Inbox:
    def __init__(self) -> None:
        self.state: dict[str, Any] | None = None
        self.events: dict[int, Event] = {}
        self.expanded: set[int] = set()
        self.unfolded: set[str] = set()
        self.failures: dict[int, tuple[Intent, str]] = {}
        self._set_aside: dict[int, Event] = {}

    def update(self, state: dict[str, Any] | None) -> None:
        self.state = state
        if state is None:
            return
        self.events = {event["id"]: event for event in state["events"]}
        self._set_aside = {
            event_id: seen
            for event_id, seen in self._set_aside.items()
            if event_id in self.events and not _is_news(self.events[event_id], seen)
        }

    def set_aside(self, event_ids: Iterable[int]) -> None:
        """Hide events whose dismissal can still be undone. One that gets news comes back."""
        self._set_aside |= {event_id: self.events[event_id] for event_id in event_ids}

    def is_set_aside(self, event_id: int) -> bool:
        return event_id in self._set_aside

    def restore(self, event_ids: Iterable[int]) -> None:
        for event_id in event_ids:
            self._set_aside.pop(event_id, None)

    def listed(self) -> list[Event]:
        events = self.events.values() if self.state else ()
        return [event for event in events if event["id"] not in self._set_aside]

    def rows(self, since_boot: float) -> list[Row]:
        groups: dict[str, list[Event]] = {}
        for event in self.listed():
            key = f"group {event['group']}" if event["group"] else f"source {event['source_id']}"
            groups.setdefault(key, []).append(event)
        rows = [row for group in groups.items() for row in self._group(*group, since_boot)]
        if muted := self.state and self.state["muted"]:
            rows.append(Heading("muted", _("Muted"), len(muted)))
            rows += [Muted(f"muted {m['source_id']}", m["source_id"], m["name"]) for m in muted]
        return rows

    def _group(self, key: str, events: list[Event], since_boot: float) -> Iterator[Row]:
        first = events[0]
        if first["group"] or len(events) > 1:
            yield Heading(key, first["group"] or words.source(first), len(events))
        urgent = sum(event["priority"] == "critical" for event in events)
        kept = max(UNFOLDED_CARDS, urgent)
        # A fold that hid one card would take as much room as the card.
        foldable = len(events) > kept + 1
        shown = events[:kept] if foldable and key not in self.unfolded else events
        for event in shown:
            failure = self.failures.get(event["id"])
            yield Card(
                f"card {event['id']}",
                event,
                words.age(since_boot - event["since_boot"]),
                event["id"] in self.expanded,
                failure[1] if failure else event["error"],
            )
        if foldable:
            yield Fold(f"fold {key}", key, len(events) - len(shown))


def _is_news(event: Event, seen: Event) -> bool:
    reworded = (event["summary"], event["body"]) != (seen["summary"], seen["body"])
    return not event["dismissible"] or (reworded and event["progress"] is None)
