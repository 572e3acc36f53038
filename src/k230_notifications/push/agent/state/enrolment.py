"""Enrolment: how a device and a relay come to agree that the device gets push.

The problem. The relay must send only to a device that holds the keys and still consents. But any
request or reply can be lost, either side can crash, and a request that was held up in the network
can arrive after a newer one.

The steps. An enrolment is one act of consent, with a random installation id and its own keys.

    NEW -> REGISTERING -> WAITING -> CONFIRMING -> ACTIVE
        PUT the endpoint   a challenge   POST it back   read the feed
        and public key     comes, as an
                           encrypted hint

Only the holder of the private key can read the challenge, so returning it (the proof) shows that
hints reach this device. The steps are the same on every transport; only the endpoint differs.

Three values name an attempt.

- The nonce is random, and new for each attempt. Each hint repeats it, so the device can ignore a
  hint or a reply that belongs to an earlier attempt.
- The revision is the device's count of its attempts. The relay refuses a PUT whose revision is not
  higher than the last that it took. That rule is the fence: an old PUT cannot undo a newer one.
- The generation is the relay's count of the PUTs that it took. The device quotes it to confirm and
  to read the feed, and gets 409 if the relay holds another.

The rule for failure. No request is ever repeated. REGISTERING and CONFIRMING are saved before their
request is sent, so to find one of them later means that the relay may or may not have acted. The
device does not try to find out. It begins a new attempt, as it also does after a 409, a change of
endpoint, or five minutes without a challenge. The installation id, the keys and the feed's cursor
stay, so the owner is not asked again and no event is lost.

An example. The PUT of revision 1 is stuck in a proxy, and the agent restarts. It finds REGISTERING,
sends revision 2 with a new nonce, and becomes ACTIVE. Then the first PUT arrives. The fence refuses
it, where otherwise it would have made the registration pending again, and push would have stopped.

The end. Disabling erases the keys at once, and leaves a `Revocation` to send. An installation that
is revoked, by either side, never comes back: enabling again makes a new one.

This module holds the rules and does no I/O; `relay/link.py` takes the steps. Times are the
relay's, because the device's clock may be years out.
"""

import secrets
from dataclasses import dataclass, field

from ... import api, webpush
from ...hint import Hint

QUEUED_PROOFS = 8  # only one is expected, but a stray challenge must not displace it
CLOCK_SLACK_SECONDS = 5  # the Date header is rounded down, and takes time to arrive

# An enrolment's phases.
NEW = "new"
REGISTERING = "registering"
WAITING = "waiting"
CONFIRMING = "confirming"
ACTIVE = "active"
REVOKED = "revoked"


def new_token() -> str:
    return secrets.token_urlsafe(24)


@dataclass(frozen=True)
class RelayLogin:
    url: str
    token: str = field(repr=False)
    profile: str | None = None


@dataclass(frozen=True)
class Proof:
    """A challenge that the device has decrypted, and must send back."""

    generation: int
    challenge: str = field(repr=False)
    expires_at: float


@dataclass(repr=False)
class Enrolment:
    """One act of consent. Enabling again makes another, with a new id and new keys."""

    account: RelayLogin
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
    # Losses that the feed has reported, and that no card has told of yet.
    expired_events: int = 0
    has_gap: bool = False
    has_advised_on_loudness: bool = False
    wanted_pictures: dict[str, str] = field(default_factory=dict)  # event ids, by their card's tag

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
            self.abandon_attempt()

    def give_up_endpoint(self) -> None:
        """Have the transport make a new endpoint. The feed can still be read until it comes."""
        self.transport_token = new_token()
        self.endpoint = None

    def abandon_attempt(self) -> None:
        """Go back to NEW. Hints, challenges and pages of the attempt so far are then ignored."""
        if self.phase != REVOKED:
            self.phase = NEW
        self.nonce = new_token()
        self.generation = 0
        self.proofs = []

    def revoke(self) -> None:
        self.phase = REVOKED
        self.abandon_attempt()

    def has_waited_in_vain(self, now: float) -> bool:
        return self.phase == WAITING and self.proof() is None and now >= self.deadline

    def needs_attempt(self, now: float) -> bool:
        if self.phase != WAITING:
            return self.phase in (NEW, REGISTERING, CONFIRMING)
        proof = self.proof()
        in_time = self.attempted_at - CLOCK_SLACK_SECONDS <= now < self.deadline
        return not in_time or (proof is not None and proof.expires_at <= now)

    def begin_attempt(self, now: float) -> None:
        self.abandon_attempt()
        self.revision += 1
        self.attempted_at = now
        self.phase = REGISTERING

    def registered(self, nonce: str, generation: int) -> None:
        if nonce == self.nonce:
            self.generation = generation
            self.phase = WAITING

    def offer_proof(self, hint: Hint) -> bool:
        """Keep a hint's challenge if it is for this attempt, and return whether it was kept.

        The challenge can arrive before the reply to the PUT, while the generation is unknown.
        """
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
    """A DELETE that is still to be sent, with the login of the enrolment that it ends."""

    account: RelayLogin
    installation_id: str
    reached_relay: bool
    distributor: str | None
    transport_token: str = field(repr=False)


@dataclass(frozen=True, repr=False)
class QueuedAnswer:
    """An answer that the relay has yet to get. With neither choice nor text it is a dismissal."""

    event_id: str
    choice: str | None = None
    text: str | None = None
    question: str = ""  # its title, for a card about an answer that did not count

    @property
    def is_dismissal(self) -> bool:
        return self.choice is None and self.text is None
