"""The agent's stored state, and its conversion to and from independent records."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from ....wire.limits import LONGEST_TTL_SECONDS
from ..cards import CardContext, links_of, source_of
from .bookmarks import Bookmark
from .enrolment import Enrolment, Proof, QueuedAnswer, RelayLogin, Revocation, new_token

if TYPE_CHECKING:
    from ....wire.messages import Emit

Record = dict[str, Any]

OUTBOX_CARDS = 256
HELD_DISMISSALS = 1000


@dataclass(repr=False)
class RegisteredApp:
    """An app's registration with the agent's UnifiedPush distributor."""

    service: str  # the app's name on the session bus
    token: str  # chosen by the app, which ignores D-Bus calls that lack this token
    description: str = ""
    secret: str = field(default_factory=new_token)  # the app's ntfy topic is derived from this
    endpoint: str | None = None  # the endpoint last sent to the app
    # Messages still to deliver to the app, as (id, content), oldest first.
    messages: list[tuple[str, bytes]] = field(default_factory=list)
    is_removed: bool = False  # the registration has ended, and is kept only until the app is told


@dataclass(repr=False)
class AgentState:
    enrolment: Enrolment | None = None
    has_revoked_cards: bool = False  # push was disabled, and its cards are not yet erased
    # Answers and dismissals still to send to the relay, by event id.
    answers: dict[str, QueuedAnswer] = field(default_factory=dict)
    revocations: list[Revocation] = field(default_factory=list)
    apps: dict[str, RegisteredApp] = field(default_factory=dict)  # by token
    bookmarks: dict[str, Bookmark] = field(default_factory=dict)  # by the topic's URL
    outbox: "list[Emit]" = field(default_factory=list)  # cards that the broker has yet to save

    def post(self, card: "Emit") -> None:
        self.outbox = [*self.outbox, card][-OUTBOX_CARDS:]

    def queue(self, answer: QueuedAnswer) -> None:
        """Queue an answer for the relay. Only the first answer to each event is kept."""
        if not answer.is_dismissal or len(self.answers) < HELD_DISMISSALS:
            self.answers.setdefault(answer.event_id, answer)

    def disable(self) -> None:
        if (old := self.enrolment) is None:
            return
        self.enrolment = None
        self.answers = {}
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
        old.revoke()  # so that the reply to a request still under way cannot activate it

    def records(self) -> Iterator[Record]:
        """Yield the state as records, the most important first in case the file is cut short.

        Records hold only built-in types: any other type makes cbor2 import over 1 MB of modules.
        """
        if self.enrolment:
            yield {"enrolment": asdict(self.enrolment)}
        yield {"has_revoked_cards": self.has_revoked_cards}
        yield from ({"answer": asdict(each)} for each in self.answers.values())
        yield from ({"revocation": asdict(each)} for each in self.revocations)
        yield from ({"app": asdict(each)} for each in self.apps.values())
        yield from ({"bookmark": vars(each), "url": url} for url, each in self.bookmarks.items())
        yield from ({"outbox": each} for each in self.outbox)

    def add(self, record: Record) -> None:
        """Add one stored record to the state. It may be in an earlier version's format."""
        match record:
            case {"enrolment": fields}:
                fields["proofs"] = [Proof(**each) for each in fields["proofs"]]
                self.enrolment = Enrolment(**_with_account(fields))
            case {"has_revoked_cards": value}:
                self.has_revoked_cards = value
            case {"answer": fields}:
                self.queue(QueuedAnswer(**fields))
            case {"revocation": fields}:
                self.revocations.append(Revocation(**_with_account(fields)))
            case {"app": fields}:
                fields["messages"] = [tuple(each) for each in fields["messages"]]
                self.apps[fields["token"]] = RegisteredApp(**fields)
            case {"bookmark": fields, "url": url}:
                self.bookmarks[url] = Bookmark(**fields)
            case {"outbox": card}:
                self.outbox.append(card)
            case {"card": held}:
                if held["content"]:
                    self.outbox.append(_card_of_version_2(held, self.enrolment))
            case _:
                raise ValueError("not one of the agent's records")


def split_version_1(whole: Record) -> Iterator[Record]:
    """Split the single record of a version 1 state file into the records that `add` takes.

    Its `receipts` (recent events) are dropped: they hold no text from which to make a card.
    """
    if enrolment := whole["enrolment"]:
        del enrolment["receipts"]
        yield {"enrolment": enrolment}
    yield {"has_revoked_cards": whole["has_revoked_cards"]}
    yield from ({"revocation": each} for each in whole["revocations"])
    for url, bookmark in whole["bookmarks"].items():
        start = min([bookmark["time"], *bookmark["seen"].values()])
        yield {"bookmark": bookmark | {"start": start}, "url": url}


def _card_of_version_2(held: Record, enrolment: Enrolment | None) -> "Emit":
    """Convert version 2's copy of an unread card or open question into a card for the outbox.

    The card is sent to the broker again with its old key and tag, and replaces the broker's copy.
    """
    card: Emit = held["content"] | {"durable": True, "update": True, "quiet": True}
    waited = max(0.0, time.time() - held["arrived_at"])
    left = (card.get("ttl") or 0) - waited
    card["age"] = min((card.get("age") or 0) + waited, LONGEST_TTL_SECONDS)
    card["ttl"] = left if left >= 1 else None  # keep an expired card: the clock may be wrong
    card["links"] = links_of([(card.pop("link", None) or "", "")])
    if (event := held["receipt"]) and enrolment:
        about = event["event_id"], event["cursor"], event["choices"], card["summary"] or ""
        card["context"] = CardContext(enrolment.installation_id, *about).encode()
        card["subsource"] = source_of(event["session_id"])
        card["private"], card["discreet"] = None, True
    return card


def _with_account(fields: Record) -> Record:
    return fields | {"account": RelayLogin(**fields["account"])}
