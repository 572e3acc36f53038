"""Which cards to send, as what request, and when to stop holding each. No I/O."""

from collections.abc import Mapping

from ...wire.limits import LINE_BYTES, LONGEST_TTL_SECONDS
from ...wire.messages import Emit, Notice
from ...wire.text import as_field
from ..api.clock import Moment
from ..api.types import NotificationType
from ..engine.cards import Card, split_tag
from ..engine.state import State

Types = Mapping[str, type[NotificationType]]  # by id


class Outbox:
    def __init__(self, types: Types) -> None:
        self.types = types
        self._to_repeat: set[str] = set()  # keys

    def reconnected(self, state: State) -> None:
        """The broker may have lost a held card or its buttons, or closed it unheard."""
        self._to_repeat = {card.key for card in state.cards.values() if card.delivered}

    def waiting(self, state: State, checking: set[str]) -> list[Card]:
        """A standing card waits for a check that is under way, which may well resolve it."""
        return [
            card
            for card in state.cards.values()
            if (not card.delivered or card.key in self._to_repeat)
            and not (card.type_id in checking and self._is_standing(card))
        ]

    def request(self, card: Card, now: Moment) -> Emit | None:
        """The card's `emit` as of now, but for its type's image. None if its time is over."""
        assert card.fields
        age, ttl = max(0, now.since(card.made)), card.fields.get("ttl")
        if ttl is not None and age >= ttl:
            return None
        request = card.fields | {"tag": card.tag, "key": card.key, "quiet": card.delivered or None}
        request["storable"] = True  # or the missed list would lose its text in a reboot
        if ttl is not None or not request.get("ongoing"):
            request["ttl"] = min(ttl - age, LONGEST_TTL_SECONDS) if ttl else LONGEST_TTL_SECONDS
        if age >= 1:
            request["age"] = min(age, LONGEST_TTL_SECONDS)
        if declared := self.types.get(card.type_id):
            name = as_field(declared.source_name or declared.id, LINE_BYTES // 2)
            request["subsource"] = {"id": declared.id, "name": name}
            request["category"] = f"x-k230.{declared.id}"
            if request.get("actions"):
                request["public_actions"] = bool(declared.public_buttons)
                request["resident"] = True
        return request

    def sent(self, state: State, card: Card, known: str) -> None:
        """`known` is the broker's word for it: unread, read or gone."""
        self._to_repeat.discard(card.key)
        held = state.cards.get(card.tag)
        if not held or held.key != card.key:
            return
        if known == "gone" or (known == "read" and not self._outlasts_reading(card)):
            del state.cards[card.tag]
        else:
            state.cards[card.tag] = card._replace(delivered=True)

    def heard(self, state: State, notice: Notice, now: Moment) -> None:
        tag = notice["tag"] or ""
        card = state.cards.get(tag)
        if notice["notice"] == "invoked":
            if notice["index"] is not None and split_tag(tag)[0] in self.types:
                state.press(tag, notice["index"], now)
        elif card and card.delivered:  # else the notice is of an earlier card with that tag
            if notice["notice"] == "read":
                self.sent(state, card, "read")
            elif notice["notice"] == "closed" and notice["reason"] != "withdrawn":
                self.sent(state, card, "gone")

    def _is_standing(self, card: Card) -> bool:
        declared = self.types.get(card.type_id)
        return bool(declared and (declared.standing or declared.channel.ongoing))

    def _outlasts_reading(self, card: Card) -> bool:
        return self._is_standing(card) or bool(card.fields and card.fields.get("actions"))
