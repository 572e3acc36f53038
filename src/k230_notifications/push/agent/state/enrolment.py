"""The rules of consent. Times are the relay's."""

import secrets
from dataclasses import dataclass, field

from ... import api, webpush
from ...hint import Hint

QUEUED_PROOFS = 8  # one is expected; a stray one must not displace it
CLOCK_SLACK_SECONDS = 5  # the Date header is rounded down, and takes time to arrive

# An enrolment's phases. REGISTERING and CONFIRMING are saved before their request is sent, so to
# find one at start-up means that the relay may have acted and its reply was lost.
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
    # What the feed has said was lost, until one card has told the owner.
    expired_events: int = 0
    has_gap: bool = False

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

    def give_up_endpoint(self) -> None:
        """The registration stands, and its feed can be read, until another endpoint comes."""
        self.transport_token = new_token()
        self.endpoint = None

    def lose_authority(self) -> None:
        """Nothing that the relay has issued so far counts from here on: no hint, proof or page."""
        if self.phase != REVOKED:
            self.phase = NEW
        self.nonce = new_token()
        self.generation = 0
        self.proofs = []

    def revoke(self) -> None:
        self.phase = REVOKED
        self.lose_authority()

    def has_waited_in_vain(self, now: float) -> bool:
        return self.phase == WAITING and self.proof() is None and now >= self.deadline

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
        """Whether it was kept. A proof can overtake the reply that names its generation."""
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


@dataclass(frozen=True)
class Revocation:
    """Owed to a relay. It keeps its own account, and is never sent with another."""

    account: Account
    installation_id: str
    reached_relay: bool
    distributor: str | None
    transport_token: str = field(repr=False)


@dataclass(frozen=True, repr=False)
class Answer:
    """The owner's, kept until the relay has it. With neither choice nor text it is a dismissal."""

    event_id: str
    choice: str | None = None
    text: str | None = None
    question: str = ""  # its title, for a card about an answer that did not count

    @property
    def is_dismissal(self) -> bool:
        return self.choice is None and self.text is None
