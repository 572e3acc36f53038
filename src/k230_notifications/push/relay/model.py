"""What the relay keeps. Times are Unix seconds: whole ones, except where a rule is given `now`.

Every event is in one inbox and one session. Each profile has a shared inbox, and any of its users
can have a private one. A session is a name that divides an inbox, like a topic in ntfy.
"""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from .. import api, hint
from . import limits
from .origin import Origin

DEFAULT_PROFILE = "default"
# Publishers that are not users: the operator's commands, and the relay when it adds a withdrawal.
OPERATOR, RELAY = 0, api.LARGEST_NUMBER

# An event's state. Expiry alone does not change it: EXPIRED marks an event that was resolved or
# replaced after its time had run out.
OPEN, WITHDRAWN, EXPIRED = "open", "withdrawn", "expired"
ANSWERED, DISMISSED = "answered", "dismissed"

# Why a withdrawal was raised, where a device needs to know. The feed has a field of each name.
UPDATED, RESOLVED = "updated", "resolved"

# Web Push's names for the urgencies. The store keeps an index into this tuple.
URGENCIES = ("low", "normal", "high")
LOW, NORMAL, HIGH = range(3)

# None stands for every session, now and in future.
Sessions: TypeAlias = frozenset[str] | None


def digest(secret: str) -> bytes:
    """Hash a token or a challenge. Each has 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def covers(allowed: Sessions, wanted: Sessions) -> bool:
    return allowed is None or (wanted is not None and wanted <= allowed)


@dataclass(frozen=True)
class Grant:
    """What one user may do in one profile."""

    sessions: Sessions
    reads: bool = True
    publishes: bool = True
    inbox_owner: int | None = None  # the user whose private inbox it is for; None for the shared

    def inbox(self, profile: str) -> str:
        return f"{profile}*{self.inbox_owner}" if self.inbox_owner else profile


@dataclass(frozen=True)
class Caller:
    """A user in a profile, as of one transaction."""

    user: int
    name: str
    profile: str
    grant: Grant | None

    @classmethod
    def operator(cls, profile: str, inbox_owner: int | None = None) -> "Caller":
        return cls(OPERATOR, "", profile, Grant(None, inbox_owner=inbox_owner))

    @property
    def inbox(self) -> str:
        return self.grant.inbox(self.profile) if self.grant else self.profile


@dataclass(frozen=True)
class Scope:
    """Which events of an inbox someone receives."""

    kinds: frozenset[str]
    sessions: Sessions

    @property
    def mode(self) -> str:
        return api.AUTHORIZED if self.sessions is None else api.EXPLICIT

    def within(self, grant: Grant | None) -> "Scope":
        if not grant or not grant.reads:
            return Scope(self.kinds, frozenset())
        if self.sessions is None or grant.sessions is None:
            return Scope(self.kinds, grant.sessions if self.sessions is None else self.sessions)
        return Scope(self.kinds, self.sessions & grant.sessions)

    def includes(self, kind: str, session_id: str) -> bool:
        return kind in self.kinds and covers(self.sessions, frozenset([session_id]))


@dataclass(frozen=True)
class Reader:
    """A user reading a feed, and the part of an inbox that the feed shows."""

    inbox: str
    user: int
    scope: Scope


@dataclass(frozen=True, repr=False)
class Subscription:
    """What a device asks for in a PUT."""

    endpoint: str
    p256dh: bytes
    auth: bytes
    nonce: str
    revision: int
    scope: Scope

    @property
    def origin(self) -> str:
        """The endpoint's scheme, host and port. Unlike its path, these are safe to log."""
        if self.endpoint == api.DIRECT:
            return api.DIRECT
        try:
            return str(Origin.of(self.endpoint))
        except ValueError:
            return ""  # damaged on disk; the send is refused, and the device registers another


@dataclass(frozen=True, repr=False)
class Challenge:
    digest: bytes
    expires_at: int


@dataclass(frozen=True)
class Device:
    profile: str
    installation_id: str

    @property
    def key(self) -> str:
        return f"{self.profile}/{self.installation_id}"  # neither part can hold a slash


@dataclass(frozen=True)
class Registration:
    device: Device
    user: int
    status: str
    generation: int
    first_cursor: int  # the device's feed begins after this cursor
    subscription: Subscription | None = None  # erased on revocation
    challenge: Challenge | None = None  # while pending


class Link(NamedTuple):
    url: str
    label: str


@dataclass(frozen=True, repr=False)
class Upload:
    """A picture's bytes."""

    type: str
    content: bytes


@dataclass(frozen=True, repr=False)
class Content:
    """What a card shows. It is erased when its event ends."""

    title: str = ""
    body: str = ""
    link: str | None = None
    choices: tuple[str, ...] = ()
    takes_text: bool = False
    placeholder: str | None = None
    links: tuple[Link, ...] = ()
    is_private: bool = False

    @property
    def is_question(self) -> bool:
        return bool(self.choices or self.takes_text)


@dataclass(frozen=True)
class Draft:
    """An event as its publisher describes it."""

    kind: str
    content: Content = Content()
    session_id: str | None = None
    priority: int | None = None
    turn_id: str | None = None
    request_id: str | None = None
    key: str | None = None
    ttl: int | None = None
    picture: Upload | None = None
    # A report gives the present state of its `request_id`, and replaces the last report. An ntfy
    # sequence and an alert are reports.
    is_report: bool = False
    is_alert: bool = False  # an alert's `key` changes only when it starts to fire anew
    ignored: tuple[str, ...] = ()  # the fields that the relay had no use for


@dataclass(frozen=True, repr=False)
class Answer:
    device: str
    user: str
    at: int
    choice: str | None
    text: str | None


@dataclass(frozen=True)
class RelayEvent:
    """An event that the relay has accepted."""

    cursor: int
    event_id: str
    inbox: str
    session_id: str
    kind: str
    publisher: int
    created_at: int
    expires_at: int
    content: Content = Content()
    priority: int | None = None
    turn_id: str | None = None
    request_id: str | None = None
    key: str | None = None
    withdraws: tuple[str, ...] = ()
    reason: str | None = None  # of a withdrawal: UPDATED or RESOLVED
    card_id: str | None = None  # of an update: the id of the first event on its card
    picture: api.Picture | None = None
    only_for: int | None = None  # a user, whose dismissal this passes to their other devices
    state: str = OPEN
    answer: Answer | None = None

    def is_open(self, now: float) -> bool:
        return self.state == OPEN and self.expires_at > now

    @property
    def urgency(self) -> int:
        usual = api.USUAL_PRIORITY
        priority = self.priority or usual + (self.kind == hint.INPUT)
        if priority < usual or self.only_for:
            return LOW
        return HIGH if priority > usual else NORMAL


@dataclass(frozen=True)
class OutboxEntry:
    """A device's row in the outbox. It has a hint to be sent while `cursor` is past `hinted`."""

    device: str
    origin: str
    seen_at: int
    hinted: int
    cursor: int
    event_id: str
    kind: str
    expires_at: int  # the latest expiry among the events that the hint stands for
    urgency: int  # the highest urgency among them
    challenge: bytes | None = field(repr=False)  # encrypted, so the answer is never on disk
    failures: int  # since the last send that was accepted
    refusals: int  # how many of those failures said that the endpoint is gone or wrong

    @property
    def endpoint_status(self) -> api.EndpointStatus:
        if self.refusals >= api.DEAD_REFUSALS:
            return api.DEAD
        return api.FAILING if self.failures else api.WORKING


@dataclass(frozen=True)
class Settings:
    """What every server and command of one relay shares."""

    vapid_key: bytes = field(repr=False)
    paused: bool = False
    restored: bool = False  # from a backup, and not yet resumed
    event_seconds: int = limits.EVENT_SECONDS
    session_events: int = limits.SESSION_EVENTS
    picture_megabytes: int = limits.PICTURE_MEGABYTES
    last_cursor: int = 0
    gap_cursor: int = 0  # events before it may have been lost, in a restore or a repair
    last_user: int = 0


def next_cursor(last_cursor: int, now: float) -> int:
    """The cursor for a new event. It follows the clock, so that a restore cannot turn it back."""
    return max(last_cursor + 1, int(now * 1_000_000))


@dataclass(frozen=True)
class ServerOptions:
    """What `serve` was given on its command line."""

    listen: tuple[str, int]
    push_service: str | None
    allowed: list[Origin]
    contact: str | None
    event_seconds: int
    session_events: int
    picture_megabytes: int
    keepalive: float
    rate: int
    most_devices: int
