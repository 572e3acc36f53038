"""What the open shade lists: the broker's events, as the person has arranged them."""

from collections.abc import Iterable, Iterator

from ...base.language import _, ngettext
from ...wire.messages import Event, MutedSource, State
from . import grouping, words
from .intents import Button, Intent, Verb
from .missed import MissedList
from .rows import Buttons, Card, Entry, Heading, MediaCard, Row, Track


class Listing:
    def __init__(self) -> None:
        self.state: State | None = None
        self.events: dict[int, Event] = {}
        self.track: Track | None = None
        self.missed = MissedList()
        self.expanded: set[int] = set()
        self.unfolded: set[str] = set()
        self.failures: dict[int, tuple[Intent, str]] = {}  # what to retry, and what went wrong
        self._set_aside: dict[int, Event] = {}
        # Showing a card reads it, so it looks unread until the shade closes.
        self._came_unread: set[int] = set()

    def update(self, state: State | None) -> None:
        self.state = state
        if state is None:
            return
        self.events = {event["id"]: event for event in state["events"]}
        self.missed.count = state["missed"]
        self._came_unread = {
            event_id
            for event_id, event in self.events.items()
            if event["unread"] or event_id in self._came_unread
        }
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

    def dismissible(self, group: str | None = None) -> list[int]:
        events = grouping.group(self.listed()).get(group, []) if group else self.listed()
        return [event["id"] for event in events if event["dismissible"]]

    def rows(self, since_boot: float) -> list[Row]:
        rows: list[Row] = [MediaCard("media", self.track)] if self.track else []
        for key, events in grouping.group(self.listed()).items():
            rows += self._group_rows(key, events, since_boot)
        if self.state:
            rows += self.missed.rows(since_boot)
            if muted := self.state["muted"]:
                rows += [Heading("muted", _("Muted"), len(muted)), *map(_muted_row, muted)]
        return rows

    def _group_rows(self, key: str, events: list[Event], since_boot: float) -> Iterator[Row]:
        first = events[0]
        if first["group"] or len(events) > 1:
            clearable = sum(event["dismissible"] for event in events) > 1
            clear = Intent(Verb.CLEAR_GROUP, key) if clearable else None
            yield Heading(key, first["group"] or first["source"], len(events), clear)
        folded = len(events) - grouping.shown_when_folded(events)
        is_open = key in self.unfolded
        for event in events if is_open or not folded else events[:-folded]:
            failure = self.failures.get(event["id"])
            yield Card(
                card_key(event["id"]),
                event,
                words.age(since_boot - event["since_boot"]),
                event["id"] in self._came_unread,
                event["id"] in self.expanded,
                failure[1] if failure else event["error"],
            )
        if folded:
            more = ngettext("Show {count} more", "Show {count} more", folded).format(count=folded)
            label, glyph = (_("Show fewer"), "up") if is_open else (more, "down")
            button = Button(label, Intent(Verb.UNFOLD, key), glyph)
            yield Buttons(f"fold {key}", (button,), plain=True)


def card_key(event_id: int) -> str:
    return f"card {event_id}"


def _muted_row(source: MutedSource) -> Entry:
    until = source.get("until")
    return Entry(
        f"muted {source['source_id']}",
        "silenced",
        source["name"],
        _("Until {time}").format(time=words.time_of_day(until)) if until else "",
        Button(_("Unmute"), Intent(Verb.UNMUTE, source["source_id"])),
    )


def _is_news(event: Event, seen: Event) -> bool:
    reworded = (event["summary"], event["body"]) != (seen["summary"], seen["body"])
    return not event["dismissible"] or (reworded and event["progress"] is None)
