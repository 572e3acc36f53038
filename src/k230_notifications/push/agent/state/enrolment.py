"""Enrolment: how a device and a relay come to agree that the device gets push.

The terms. The relay is the server that holds a device's notifications, and serves them as a list
called the feed. When the feed has news, the relay sends the device a hint: a small encrypted
message with none of the notification's text. The transport is the way that hints travel: through an
ntfy server, through a UnifiedPush distributor (a program on the device that receives push for
others), or over a direct connection to the relay. The endpoint is the URL to which the relay posts
hints, or the word "direct" for a direct connection.

The problem. The relay must send only to a device that can decrypt its hints, and whose owner still
wants push. But any request or reply can be lost, either side can crash, and a request that was held
up in the network can arrive after a newer one.

The steps. Enabling push makes an `Enrolment`, with new keys and a random installation id, by which
the relay knows the device. On every transport, the enrolment then goes through these phases:

    NEW          The device is about to register.
    REGISTERING  It sends a PUT with its endpoint and public key.
    WAITING      The relay has accepted the PUT, and sends a hint with a random secret in it:
                 the challenge.
    CONFIRMING   The device POSTs the decrypted challenge back. That proves that hints reach the
                 device, and that it has the private key.
    ACTIVE       The relay sends hints, and the device reads the feed.

An attempt is one pass through these phases. Three values tell one attempt from another.

- The nonce is a random value that the device picks for each attempt. The relay repeats it in each
  hint and in the PUT's reply, so the device can ignore those that belong to an earlier attempt.
- The revision is the device's count of its attempts, sent in the PUT. The relay refuses a PUT whose
  revision is not higher than the last that it accepted, so an old PUT cannot undo a newer one. The
  API calls this rule the registration fence.
- The generation is the relay's count of the PUTs that it accepted for this installation. The device
  learns it from the PUT's reply, and sends it to confirm and to read the feed. If the relay holds
  another generation, it answers HTTP 409.

The rule for failure. The device never sends the same PUT or POST twice. It saves the phase
REGISTERING or CONFIRMING before it sends the request. If it is still in that phase after an error
or a restart, the relay may or may not have acted. The device does not try to find out, and begins a
new attempt. It also begins one after that 409, after a change of endpoint, and after five minutes
without a challenge. A new attempt keeps the installation id, the keys and the cursor (how far the
feed has been read), so the owner need not enable push again and no event is lost.

An example. The PUT of revision 1 is stuck in a proxy, and the device restarts. It finds itself in
REGISTERING, sends revision 2 with a new nonce, and becomes ACTIVE. Then the first PUT arrives, and
the relay refuses it for its lower revision. Without the fence, the relay would accept that PUT and
stop sending news, while it waited for the answer to a challenge that the device ignores.

The end. Disabling push erases the keys at once, and queues a `Revocation` to tell the relay. The
relay can also revoke an installation, which puts the enrolment in the phase REVOKED. Either way the
installation id is never used again: enabling push again makes a new enrolment.

This module holds the rules and does no I/O; `relay/link.py` sends the requests. Every time here,
such as `now` or `expires_at`, is in Unix seconds by the relay's clock. The relay sets the expiry of
hints and challenges, and the device's own clock may be years out. So the caller works out `now`
from the Date header of the relay's last reply, plus the time that has passed since.
"""

import secrets
from dataclasses import dataclass, field

from ... import api, webpush
from ...hint import Hint

QUEUED_PROOFS = 8  # challenges kept, so that one for another generation does not displace ours
# How far `now` may step back before an attempt is begun again. Small steps are normal: `now` comes
# from the relay's Date header, which is rounded down and takes time to arrive.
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
    """The device's consent to one relay, with its keys and its progress."""

    account: RelayLogin
    sessions: list[str] | None  # the relay's topics to receive, or None for all that it allows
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
    # Losses that no card has told the owner of yet: a count, and whether more may be lost.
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
        """Have the transport make a new endpoint. The phase is kept, so the feed stays readable."""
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

        The challenge can arrive before the PUT's reply, so while `generation` is still 0 a
        challenge for any generation is kept.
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
    """What the agent keeps of a disabled enrolment, until it has told the relay to revoke it."""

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
