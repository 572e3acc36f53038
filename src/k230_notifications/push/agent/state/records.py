"""All that is remembered, and its form as records that each stand alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .bookmarks import Bookmark
from .cards import Card, Receipt
from .enrolment import Account, Answer, Enrolment, Proof, Revocation

Record = dict[str, Any]

HELD_CARDS = 256  # history holds 64; the rest are cards whose closing went unheard
HELD_DISMISSALS = 1000


@dataclass(repr=False)
class State:
    enrolment: Enrolment | None = None
    has_revoked_cards: bool = False  # the broker may still show some
    answers: dict[str, Answer] = field(default_factory=dict)  # by event id
    revocations: list[Revocation] = field(default_factory=list)
    bookmarks: dict[str, Bookmark] = field(default_factory=dict)  # by the topic's URL
    cards: dict[str, Card] = field(default_factory=dict)  # by tag, oldest first

    def hold(self, card: Card) -> None:
        self.cards.pop(card.tag, None)
        self.cards[card.tag] = card

    def shed_cards(self) -> None:
        """Only once the broker has them all."""
        while len(self.cards) > HELD_CARDS:
            least = min(self.cards.values(), key=lambda each: (bool(each.content), each.loudness))
            del self.cards[least.tag]

    def queue(self, answer: Answer) -> None:
        """Only the first for an event counts."""
        if not answer.is_dismissal or len(self.answers) < HELD_DISMISSALS:
            self.answers.setdefault(answer.event_id, answer)

    def disable(self) -> None:
        if (old := self.enrolment) is None:
            return
        self.enrolment = None
        self.answers = {}
        self.cards = {tag: card for tag, card in self.cards.items() if not card.receipt}
        self.has_revoked_cards |= old.revision > 0
        self.revocations.append(
            Revocation(
                old.account,
                old.installation_id,
                old.revision > 0,
                old.distributor,
                old.transport_token,
            )
        )
        old.revoke()  # for work that still holds it

    def records(self) -> Iterator[Record]:
        """The dearest first, since a file that is cut short loses its end."""
        if self.enrolment:
            yield {"enrolment": self.enrolment}
        yield {"has_revoked_cards": self.has_revoked_cards}
        yield from ({"answer": each} for each in self.answers.values())
        yield from ({"revocation": each} for each in self.revocations)
        yield from ({"bookmark": each, "url": url} for url, each in self.bookmarks.items())
        yield from ({"card": each} for each in self.cards.values())

    def add(self, record: Record) -> None:
        """Take in one of `records`, with each object in it as a map of its fields."""
        match record:
            case {"enrolment": fields}:
                fields["proofs"] = [Proof(**each) for each in fields["proofs"]]
                self.enrolment = Enrolment(**_with_account(fields))
            case {"has_revoked_cards": value}:
                self.has_revoked_cards = value
            case {"answer": fields}:
                self.queue(Answer(**fields))
            case {"revocation": fields}:
                self.revocations.append(Revocation(**_with_account(fields)))
            case {"bookmark": fields, "url": url}:
                self.bookmarks[url] = Bookmark(**fields)
            case {"card": fields}:
                receipt = fields["receipt"] and Receipt(**fields["receipt"])
                self.hold(Card(**fields | {"receipt": receipt}))
            case _:
                raise ValueError("not one of the agent's records")


def split_version_1(whole: Record) -> Iterator[Record]:
    """Version 1 was one record. It kept a receipt for each recent event, and no text."""
    if enrolment := whole["enrolment"]:
        receipts = enrolment.pop("receipts")
        yield {"enrolment": enrolment}
        for tag, receipt in receipts.items():
            del receipt["revision"]
            yield {"card": {"tag": tag, "content": None, "receipt": receipt}}
    yield {"has_revoked_cards": whole["has_revoked_cards"]}
    yield from ({"revocation": each} for each in whole["revocations"])
    for url, bookmark in whole["bookmarks"].items():
        start = min([bookmark["time"], *bookmark["seen"].values()])
        yield {"bookmark": bookmark | {"start": start}, "url": url}


def _with_account(fields: Record) -> Record:
    return fields | {"account": Account(**fields["account"])}
