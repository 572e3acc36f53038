"""The triggers service's saved state: what is enabled, each alert's data, and unsent cards."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import cbor2

from ...wire.limits import EVENTS
from ..api import NotificationType
from ..clock import Moment
from ..reminders.book import TYPE_ID, Book
from .cards import QueuedCard, new_card, split_tag, tag_of

BUILT_IN, CHECK = "a built-in type", "a check in the configuration"  # values of `origin`
# How many press ids are kept to detect repeats. The broker repeats only unacknowledged presses, so
# a few are enough.
REMEMBERED_RECEIPTS = 32


class ConfiguredType(NamedTuple):
    """An alert's class, with where it was found and its settings from the configuration."""

    type: type[NotificationType]
    origin: str
    enabled_by_default: bool
    settings: Mapping[str, Any]

    @property
    def id(self) -> str:
        return self.type.id

    @property
    def toggle(self) -> str:
        return self.type.toggle or self.type.id

    @property
    def is_plugin(self) -> bool:
        return self.origin not in (BUILT_IN, CHECK)

    @property
    def is_sensor(self) -> bool:
        """Whether this is a built-in device alert, which the idle standby program can check."""
        return self.origin == BUILT_IN and self.id != TYPE_ID


class Press(NamedTuple):
    subject: str
    button: int


@dataclass
class TypeState:
    """The saved state of one kind of alert."""

    # When a Poll trigger last ran. For a Scheduled trigger, all earlier times are handled.
    checked: Moment | None = None
    fired_for: float | None = None  # the scheduled time that last fired
    result: str | None = None
    # The alert's own values (`context.memory`), encoded so that each run gets a separate copy.
    memory: bytes = cbor2.dumps({})
    # For each card that the owner cannot dismiss, by subject: the boot in which it was posted.
    ongoing: dict[str, str] = field(default_factory=dict)
    presses: tuple[Press, ...] = ()  # button presses that the alert has yet to act on
    cannot_run: bool = False  # the last run raised `CannotRun`, and a card has said so

    def recall(self) -> dict[str, Any]:
        memory: dict[str, Any] = cbor2.loads(self.memory)
        return memory

    def remember(self, memory: dict[str, Any]) -> None:
        self.memory = cbor2.dumps(memory)


@dataclass
class State:
    """All that is saved. `toggles` records `enable` and `disable`, and overrides triggers.toml."""

    toggles: dict[str, bool] = field(default_factory=dict)
    types: dict[str, TypeState] = field(default_factory=dict)
    # Cards that the broker has not yet accepted, by tag.
    outbox: dict[str, QueuedCard] = field(default_factory=dict)
    # the broker's ids for the latest presses, so that a repeated press is ignored
    receipts: tuple[int, ...] = ()

    def is_enabled(self, configured: ConfiguredType) -> bool:
        return self.toggles.get(configured.toggle, configured.enabled_by_default)

    def of(self, type_id: str) -> TypeState:
        return self.types.setdefault(type_id, TypeState())

    @contextlib.contextmanager
    def reminders(self) -> Iterator[Book]:
        """Yield the reminders. Changes are copied back into this state unless the block raises."""
        memory = self.of(TYPE_ID).recall()
        yield Book(memory)
        self.of(TYPE_ID).remember(memory)

    def copy(self) -> "State":
        """Copy the state, leaving out each empty `TypeState`, which needs no saving."""
        types = {
            type_id: replace(each, ongoing=dict(each.ongoing))
            for type_id, each in self.types.items()
            if each != TypeState()
        }
        return State(dict(self.toggles), types, dict(self.outbox), self.receipts)

    def cards_of(self, type_id: str) -> list[QueuedCard]:
        return [card for card in self.outbox.values() if card.type_id == type_id and card.fields]

    def post(self, card: QueuedCard) -> None:
        """Put a card in the outbox, in place of any that has the same tag."""
        self.outbox.pop(card.tag, None)
        self.outbox[card.tag] = card

    def trim_stack(self, type_id: str) -> None:
        """Drop an alert's oldest unsent cards, keeping as many as the broker's history holds."""
        for card in self.cards_of(type_id)[:-EVENTS]:
            del self.outbox[card.tag]

    def withdraw(self, type_id: str, subject: str, now: Moment) -> None:
        self.of(type_id).ongoing.pop(subject, None)
        self.post(new_card(type_id, tag_of(type_id, subject), now, None))

    def abandon(self, type_id: str, now: Moment) -> None:
        """Clear up after a disabled or removed alert, which cannot withdraw its own cards."""
        for card in self.cards_of(type_id):
            del self.outbox[card.tag]
        for subject in list(self.of(type_id).ongoing):
            self.withdraw(type_id, subject, now)
        self.of(type_id).presses = ()

    def end_earlier_boots(self, now: Moment) -> None:
        """Withdraw the ongoing cards of earlier boots. An alert that still applies posts anew."""
        for type_id, each in self.types.items():
            for subject, boot_id in list(each.ongoing.items()):
                if boot_id != now.boot_id:
                    self.withdraw(type_id, subject, now)
                    if not each.fired_for:  # not a schedule, so make its next check due at once
                        each.checked = None

    def press(self, tag: str, button: int, receipt: int | None) -> None:
        """Queue a button press for the card's alert, unless `receipt` shows it to be a repeat."""
        if receipt is not None:
            if receipt in self.receipts:
                return
            self.receipts = (*self.receipts, receipt)[-REMEMBERED_RECEIPTS:]
        type_id, subject = split_tag(tag)
        self.of(type_id).presses += (Press(subject, button),)
