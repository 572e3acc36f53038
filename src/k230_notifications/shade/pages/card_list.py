"""Turns the broker's events into card rows, as the person has expanded, folded or hidden them."""

import time
from collections.abc import Callable, Iterable, Iterator

from ...base.language import _, ngettext
from ...wire.messages import Card, State
from ..model import grouping, words
from ..model.grouping import Conversation
from ..model.intents import Button, Intent, call
from ..model.rows import Buttons, CardRow, Heading, Row


class CardList:
    """The broker's events, and which of them the person has expanded, folded or swiped away."""

    def __init__(self) -> None:
        self.events: dict[int, Card] = {}
        # Taps and button presses that failed, by event id: the action to retry, and the error text.
        self.failures: dict[int, tuple[Intent, str]] = {}
        self._expanded: set[int] = set()
        self._unfolded: set[str] = set()
        # Dismissed events by id, as they were when dismissed, so that new text can be noticed.
        self._hidden: dict[int, Card] = {}
        # The listed events by id, as they were when the window last showed the list.
        self._shown: dict[int, Card] = {}
        # Showing a card marks it as read, but it should look unread until the shade closes.
        self._came_unread: set[int] = set()
        # The events that ring or have just rung, by id. The value changes with each new ring.
        self._rang: dict[int, int] = {}

    def update(self, state: State) -> None:
        self.events = {event["id"]: event for event in state["events"]}
        self._came_unread &= self.events.keys()
        self._came_unread |= {event["id"] for event in state["events"] if event["unread"]}
        self._hidden = {
            event_id: seen
            for event_id, seen in self._hidden.items()
            if event_id in self.events and not _is_news(self.events[event_id], seen)
        }
        # A card that rang stays at the top until its banner ends. A touch aimed at the Stop button
        # silences the ringing first, and the card must not move from under that finger.
        self._rang = {
            banner["id"]: banner["alert"]
            for banner in state["banners"]
            if banner["ringing"] or banner["id"] in self._rang
        }

    def hide(self, event_ids: Iterable[int]) -> None:
        """Hide events whose dismissal can still be undone. New text brings an event back."""
        self._hidden |= {event_id: self.events[event_id] for event_id in event_ids}

    def is_hidden(self, event_id: int) -> bool:
        return event_id in self._hidden

    def unhide(self, event_ids: Iterable[int]) -> None:
        for event_id in event_ids:
            self._hidden.pop(event_id, None)

    def listed(self) -> list[Card]:
        return [event for event in self.events.values() if event["id"] not in self._hidden]

    def conversation(self, event: Card) -> Conversation:
        """Return the listed events on the same card as `event`, even if `event` has gone."""
        key = grouping.conversation_key(event)
        found = [each for each in self.listed() if grouping.conversation_key(each) == key]
        return grouping.conversations(found)[0] if found else ()

    def dismissible(self, group: str | None = None) -> list[int]:
        return [
            event["id"]
            for event in self.listed()
            if event["dismissible"] and group in (None, grouping.group_key(event))
        ]

    def note_shown(self) -> None:
        self._shown = {event["id"]: event for event in self.listed()}

    def was_shown(self, event_id: int) -> bool:
        """Whether the window has listed this event as dismissible, and it has no news since."""
        seen = self._shown.get(event_id)
        return bool(seen and seen["dismissible"] and not _is_news(self.events[event_id], seen))

    def toggle_expanded(self, event: Card) -> str:
        """Expand or collapse a card. Returns the key of its row."""
        messages = self.conversation(event) or (event,)
        ids = {message["id"] for message in messages}
        self._expanded = self._expanded - ids if self._expanded & ids else self._expanded | ids
        return _row_key(messages)

    def expand(self, event: Card) -> str:
        """Expand a card and unfold its group. Returns the key of the card's row."""
        self._expanded.add(event["id"])
        self._unfolded.add(grouping.group_key(event))
        return _row_key(self.conversation(event) or (event,))

    def ringing_rows(self) -> list[CardRow]:
        """Return the cards that ring or have just rung.

        A row's key changes each time its card starts to ring, so that the window scrolls to it.
        """
        return [
            self.row((event,))._replace(key=f"ring {event['id']} {self._rang[event['id']]}")
            for event in self.listed()
            if event["id"] in self._rang
        ]

    def rows(self, clear_group: Callable[[str], None], offer: Button) -> Iterator[Row]:
        """Yield the rows of all cards that are not in `ringing_rows`, in their groups.

        `offer` is the "Show text on banners" button. It is added to the cards that the broker
        flags.
        """
        quiet = (event for event in self.listed() if event["id"] not in self._rang)
        for key, cards in grouping.groups(grouping.conversations(quiet)).items():
            first = cards[0][0]
            if first["group"] or len(cards) > 1:
                clearable = sum(card[0]["dismissible"] for card in cards) > 1
                clear = call(clear_group, key) if clearable else None
                yield Heading(key, first["group"] or first["source"], len(cards), clear)
            shown = grouping.shown_when_folded(cards)
            for card in cards if key in self._unfolded else cards[:shown]:
                has_offer = any(message["offer"] for message in card)
                yield self.row(card)._replace(offer=offer if has_offer else None)
            if folded := len(cards) - shown:
                yield Buttons(f"fold {key}", (self._fold_button(key, folded),), plain=True)

    def row(self, messages: Conversation) -> CardRow:
        newest, ids = messages[-1], {message["id"] for message in messages}
        failure = self.failures.get(newest["id"])
        return CardRow(
            _row_key(messages),
            messages,
            age=words.age(time.clock_gettime(time.CLOCK_BOOTTIME) - newest["since_boot"]),
            looks_unread=bool(ids & self._came_unread),
            expanded=bool(ids & self._expanded),
            error=failure[1] if failure else newest["error"],
        )

    def _fold_button(self, group: str, folded: int) -> Button:
        if group in self._unfolded:
            return Button(_("Show fewer"), call(self._toggle_fold, group), "up")
        label = ngettext("Show {count} more", "Show {count} more", folded).format(count=folded)
        return Button(label, call(self._toggle_fold, group), "down")

    def _toggle_fold(self, group: str) -> None:
        self._unfolded ^= {group}


def _row_key(messages: Conversation) -> str:
    return f"card {messages[0]['id']}"


def _is_news(event: Card, seen: Card) -> bool:
    """Whether an event differs from its `seen` version in a way that the person should see."""
    reworded = (event["summary"], event["body"]) != (seen["summary"], seen["body"])
    return not event["dismissible"] or (reworded and event["progress"] is None)
