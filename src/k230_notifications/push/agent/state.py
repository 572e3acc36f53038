"""What the agent remembers, and the rules of consent. No I/O; times are the relay's."""

import secrets
from dataclasses import dataclass, field
from typing import Any, Self

from .. import api, webpush
from ..hint import Hint

WINDOW_EVENTS = 256
QUEUED_PROOFS = 8  # one is expected; a stray one must not displace it
BOOKMARK_IDS = 4096  # more than a server would accept in one second
CLOCK_SLACK_SECONDS = 5  # the Date header is rounded down, and takes time to arrive

# An enrolment's phases. The two that end in a request are the attempt journal: finding one
# at rest means that the relay may have acted and its answer was lost.
NEW = "new"
REGISTERING = "registering"
WAITING = "waiting"
CONFIRMING = "confirming"
ACTIVE = "active"
REVOKED = "revoked"


def new_token() -> str:
    return secrets.token_urlsafe(24)


@dataclass(frozen=True)
class Account:
    url: str
    token: str = field(repr=False)
    profile: str | None = None


@dataclass(frozen=True)
class Proof:
    generation: int
    challenge: str = field(repr=False)
    expires_at: float


@dataclass(frozen=True)
class Receipt:
    """An event that was dealt with: enough to skip a repeat, follow a tap or cancel its card."""

    event_id: str
    cursor: int
    kind: str
    session_id: str
    turn_id: str | None
    request_id: str | None
    expires_at: float
    revision: int


@dataclass(repr=False)
class Enrolment:
    """One act of consent. Enabling again makes another, with a new id and new keys."""

    account: Account
    sessions: list[str] | None  # None: whichever the relay's policy allows
    distributor: str | None
    installation_id: str = field(default_factory=lambda: secrets.token_hex(16))
    private_key: bytes = field(default_factory=webpush.new_private_key)
    auth: bytes = field(default_factory=webpush.new_auth_secret)
    transport_token: str = field(default_factory=new_token)
    endpoint: str | None = None
    phase: str = NEW
    nonce: str = field(default_factory=new_token)
    revision: int = 0
    generation: int = 0
    attempted_at: float = 0
    proofs: list[Proof] = field(default_factory=list)
    cursor: int = 0
    receipts: dict[str, Receipt] = field(default_factory=dict)  # by the card's tag, oldest first

    @property
    def scope(self) -> str:
        return api.AUTHORIZED if self.sessions is None else api.EXPLICIT

    @property
    def deadline(self) -> float:
        """When to stop waiting for the proof."""
        return self.attempted_at + api.CHALLENGE_SECONDS

    def covers(self, session_id: str) -> bool:
        return self.sessions is None or session_id in self.sessions

    def use_endpoint(self, endpoint: str) -> None:
        if endpoint != self.endpoint:
            self.endpoint = endpoint
            self.lose_authority()

    def lose_authority(self) -> None:
        """Nothing issued so far counts from here on: no hint, proof, answer or tap."""
        if self.phase != REVOKED:
            self.phase = NEW
        self.nonce = new_token()
        self.generation = 0
        self.proofs = []

    def revoke(self) -> None:
        self.phase = REVOKED
        self.lose_authority()

    def needs_attempt(self, now: float) -> bool:
        if self.phase != WAITING:
            return self.phase in (NEW, REGISTERING, CONFIRMING)
        proof = self.proof()
        in_time = self.attempted_at - CLOCK_SLACK_SECONDS <= now < self.deadline
        return not in_time or (proof is not None and proof.expires_at <= now)

    def begin_attempt(self, now: float) -> None:
        self.lose_authority()
        self.revision += 1
        self.attempted_at = now
        self.phase = REGISTERING

    def registered(self, nonce: str, generation: int) -> None:
        if nonce == self.nonce:
            self.generation = generation
            self.phase = WAITING

    def offer_proof(self, hint: Hint) -> bool:
        """Whether it was kept. A proof can overtake the answer that names its generation."""
        if (
            hint.challenge is None
            or hint.registration_nonce != self.nonce
            or self.phase not in (REGISTERING, WAITING)
            or self.generation not in (0, hint.generation)
        ):
            return False
        proof = Proof(hint.generation, hint.challenge, hint.expires_at)
        self.proofs = [*self.proofs, proof][-QUEUED_PROOFS:]
        return True

    def proof(self) -> Proof | None:
        return next((each for each in self.proofs if each.generation == self.generation), None)

    def begin_confirming(self) -> None:
        self.proofs = []
        self.phase = CONFIRMING

    def confirmed(self, nonce: str) -> None:
        if nonce == self.nonce:
            self.phase = ACTIVE

    def is_active_with(self, nonce: str) -> bool:
        return self.phase == ACTIVE and nonce == self.nonce

    def is_news(self, hint: Hint, now: float) -> bool:
        return (
            hint.challenge is None
            and self.is_active_with(hint.registration_nonce)
            and hint.generation == self.generation
            and hint.expires_at > now
        )

    def remember(self, tag: str, receipt: Receipt) -> None:
        self.receipts[tag] = receipt
        if len(self.receipts) > WINDOW_EVENTS:
            del self.receipts[next(iter(self.receipts))]

    def may_open(self, receipt: Receipt, now: float) -> bool:
        return (
            self.phase == ACTIVE and receipt.revision == self.revision and receipt.expires_at > now
        )


@dataclass(frozen=True)
class Revocation:
    """Owed to a relay. It keeps its own account, and is never sent with another."""

    account: Account
    installation_id: str
    reached_relay: bool
    distributor: str | None
    transport_token: str = field(repr=False)


@dataclass
class Bookmark:
    """A place in a plain topic. The server replays from `time`, that second included."""

    time: int
    seen: dict[str, int] = field(default_factory=dict)

    def advance(self, message_id: str, time: int) -> None:
        self.time = self.seen[message_id] = time
        while len(self.seen) > WINDOW_EVENTS:
            oldest = next(iter(self.seen))
            if self.seen[oldest] >= time and len(self.seen) <= BOOKMARK_IDS:
                break  # the next replay would bring it again
            del self.seen[oldest]


@dataclass
class State:
    enrolment: Enrolment | None = None
    revocations: list[Revocation] = field(default_factory=list)
    has_revoked_cards: bool = False  # the broker may still show some
    bookmarks: dict[str, Bookmark] = field(default_factory=dict, repr=False)

    def disable(self) -> None:
        if (old := self.enrolment) is None:
            return
        self.enrolment = None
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

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        enrolment = fields["enrolment"]
        return cls(
            enrolment and _enrolment_from(enrolment),
            [Revocation(**_with_account(each)) for each in fields["revocations"]],
            fields["has_revoked_cards"],
            {url: Bookmark(**each) for url, each in fields["bookmarks"].items()},
        )


def _enrolment_from(fields: dict[str, Any]) -> Enrolment:
    nested: dict[str, Any] = {
        "proofs": [Proof(**each) for each in fields["proofs"]],
        "receipts": {tag: Receipt(**each) for tag, each in fields["receipts"].items()},
    }
    return Enrolment(**_with_account(fields) | nested)


def _with_account(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"account": Account(**fields["account"])}
