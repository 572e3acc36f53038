"""All that the triggers remember."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import cbor2

from ...wire.limits import EVENTS
from ..api.clock import Moment
from ..api.types import NotificationType
from .cards import Card, new_card, split_tag, tag_of


class ConfiguredType(NamedTuple):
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


class Press(NamedTuple):
    subject: str
    button: int


@dataclass
class TypeState:
    checked: Moment | None = None  # a poll's last check, or how far a schedule has been served
    fired_for: float | None = None  # the scheduled time that last fired
    result: str | None = None
    memory: bytes = cbor2.dumps({})  # encoded, so that each run works on its own copy
    ongoing: dict[str, str] = field(default_factory=dict)  # subjects, and the boot of each card
    presses: tuple[Press, ...] = ()  # that the type has yet to act on

    def recall(self) -> dict[str, Any]:
        memory: dict[str, Any] = cbor2.loads(self.memory)
        return memory

    def remember(self, memory: dict[str, Any]) -> None:
        self.memory = cbor2.dumps(memory)


@dataclass
class State:
    toggles: dict[str, bool] = field(default_factory=dict)
    types: dict[str, TypeState] = field(default_factory=dict)
    # By tag, oldest first. A delivered card is held so that it can return after a reboot.
    cards: dict[str, Card] = field(default_factory=dict)

    def is_enabled(self, configured: ConfiguredType) -> bool:
        return self.toggles.get(configured.toggle, configured.enabled_by_default)

    def of(self, type_id: str) -> TypeState:
        return self.types.setdefault(type_id, TypeState())

    def copy(self) -> "State":
        """It leaves out types with nothing to remember, so equal copies need no write."""
        types = {
            type_id: replace(each, ongoing=dict(each.ongoing))
            for type_id, each in self.types.items()
            if each != TypeState()
        }
        return State(dict(self.toggles), types, dict(self.cards))

    def cards_of(self, type_id: str) -> list[Card]:
        return [card for card in self.cards.values() if card.type_id == type_id and card.fields]

    def post(self, card: Card) -> None:
        """It supersedes one with its tag."""
        self.cards.pop(card.tag, None)
        self.cards[card.tag] = card

    def trim_stack(self, type_id: str) -> None:
        """A type that adds a card each time keeps no more of them than the broker would."""
        for card in self.cards_of(type_id)[:-EVENTS]:
            del self.cards[card.tag]

    def withdraw(self, type_id: str, subject: str, now: Moment) -> None:
        self.of(type_id).ongoing.pop(subject, None)
        self.post(new_card(type_id, tag_of(type_id, subject), now, None))

    def abandon(self, type_id: str, now: Moment) -> None:
        """For a type that no longer runs, and so could never resolve a card or answer a button."""
        for card in self.cards_of(type_id):
            del self.cards[card.tag]
        for subject in list(self.of(type_id).ongoing):
            self.withdraw(type_id, subject, now)
        self.of(type_id).presses = ()

    def end_earlier_boots(self, now: Moment) -> None:
        """An ongoing card ends with its boot. Its type looks afresh, and may raise it again."""
        for type_id, each in self.types.items():
            for subject, boot_id in list(each.ongoing.items()):
                if boot_id != now.boot_id:
                    self.withdraw(type_id, subject, now)
                    if not each.fired_for:  # a poll, which need not wait out its throttle
                        each.checked = None

    def press(self, tag: str, button: int, now: Moment) -> None:
        """The card goes only once this is saved, so a crash leaves either the card or the press."""
        (type_id, subject), held = split_tag(tag), self.cards.get(tag)
        if held and not held.fields:
            return  # a second press, on a card that is on its way out
        self.of(type_id).presses += (Press(subject, button),)
        if subject not in self.of(type_id).ongoing:
            self.post(new_card(type_id, tag, now, None))
