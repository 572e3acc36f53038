"""Enrolment: how a device and a relay come to agree that the device gets push.

The terms. The relay is the server that holds a device's notifications, in a list called the feed.
When the feed has news, the relay sends the device a hint: a small encrypted message with none of
the notification's text. The transport is the way that hints travel: through an ntfy server, through
a UnifiedPush distributor, or over a direct connection to the relay. The endpoint is the URL to
which the relay posts hints, or a fixed marker if the connection is direct.

The problem. The relay must send only to a device that holds the keys and still consents. But any
request or reply can be lost, either side can crash, and a request that was held up in the network
can arrive after a newer one.

The steps. An enrolment is one act of consent, with a random installation id and its own keys.

    NEW -> REGISTERING -> WAITING -> CONFIRMING -> ACTIVE
        PUT the endpoint   a challenge   POST it back   read the feed
        and public key     comes, as an
                           encrypted hint

The challenge is a secret value that the relay encrypts for the device. Only the holder of the
private key can read it, so returning it (the proof) shows that hints reach this device. The steps
are the same on every transport; only the endpoint differs.

An attempt is one pass through these steps. Three values identify it.

- The nonce is random, and new for each attempt. Each hint repeats it, so the device can ignore a
  hint or a reply that belongs to an earlier attempt.
- The revision is the device's count of its attempts. The relay refuses a PUT whose revision is not
  higher than the last it accepted. That rule is the fence: an old PUT cannot undo a newer one.
- The generation is the relay's count of the PUTs that it accepted. The device sends it to confirm
  and to read the feed, and gets HTTP 409 if the relay holds another generation.

The rule for failure. An attempt's requests are never repeated. REGISTERING and CONFIRMING are saved
before their request is sent, so finding either phase later means that the relay may or may not have
acted. The device does not try to find out. It begins a new attempt, as it also does after a 409, a
change of endpoint, or five minutes without a challenge. The installation id, the keys and the
cursor (how far the feed has been read) are kept, so the owner is not asked again and no event is
lost.

An example. The PUT of revision 1 is stuck in a proxy, and the agent restarts. It finds REGISTERING,
sends revision 2 with a new nonce, and becomes ACTIVE. Then the first PUT arrives, and the relay
refuses it for its lower revision. Without that fence, the old PUT would have made the registration
pending again, and push would have stopped.

The end. Disabling push erases the keys at once, and queues a `Revocation` to tell the relay. An
installation that either side has revoked never comes back: enabling again makes a new one.

This module holds the rules and does no I/O; `relay/link.py` takes the steps. Times are the
relay's, because the device's clock may be years out.
"""

import secrets
from dataclasses import dataclass, field

from ... import api, webpush
from ...hint import Hint

QUEUED_PROOFS = 8  # challenges kept; one is expected, but a stray must not displace it
# How far the estimate of the relay's time may step back. It comes from the Date header, which is
# rounded down and takes time to arrive.
CLOCK_SLACK_SECONDS = 5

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
    """The device's consent to one relay, with its keys and its progress.

    Enabling push again makes a new enrolment, with a new id and new keys.
    """

    account: RelayLogin
    sessions: list[str] | None  # the sessions to receive, or None for all that the relay allows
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
    # Lost events that the feed has reported, and that no card has reported to the owner yet.
    expired_events: int = 0
    has_gap: bool = False
    has_advised_on_loudness: bool = False
    # Pictures still to fetch: event ids by card tag.
    wanted_pictures: dict[str, str] = field(default_factory=dict)

    @property
    def scope(self) -> str:
        return api.AUTHORIZED if self.sessions is None else api.EXPLICIT

    @property
    def deadline(self) -> float:
        """The time at which to stop waiting for the relay's challenge."""
        return self.attempted_at + api.CHALLENGE_SECONDS

    def covers(self, session_id: str) -> bool:
        return self.sessions is None or session_id in self.sessions

    def use_endpoint(self, endpoint: str) -> None:
        if endpoint != self.endpoint:
            self.endpoint = endpoint
            self.abandon_attempt()

    def give_up_endpoint(self) -> None:
        """Drop the endpoint, so that the transport makes a new one. The feed stays readable."""
        self.transport_token = new_token()
        self.endpoint = None

    def abandon_attempt(self) -> None:
        """Go back to NEW, unless revoked. This attempt's hints and replies are then ignored."""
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
    """A pending request that the relay delete an installation, with the login to send it under."""

    account: RelayLogin
    installation_id: str
    reached_relay: bool
    distributor: str | None
    transport_token: str = field(repr=False)


@dataclass(frozen=True, repr=False)
class QueuedAnswer:
    """The owner's answer, waiting to go to the relay. With no choice or text it is a dismissal."""

    event_id: str
    choice: str | None = None
    text: str | None = None
    question: str = ""  # the question's title, shown if the relay does not accept the answer

    @property
    def is_dismissal(self) -> bool:
        return self.choice is None and self.text is None
