"""The relay's data types. Times are whole Unix seconds, except that `now` can have a fraction.

Each event is stored in one inbox, under one session: a name like a topic in ntfy. A device's feed
is the part of one inbox that the device reads. A profile is a separate set of permissions, devices
and inboxes: one inbox that its users share, and a private inbox for each user who is given one.
"""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from .. import api, hint
from . import limits
from .origin import Origin

DEFAULT_PROFILE = "default"
# Publisher ids for events that no user sent: the operator's commands, and the relay itself.
OPERATOR, RELAY = 0, api.LARGEST_NUMBER

# An event's stored state. Expiry alone does not change it from OPEN. EXPIRED is stored only when a
# later event resolves or replaces an event that has already expired.
OPEN, WITHDRAWN, EXPIRED = "open", "withdrawn", "expired"
ANSWERED, DISMISSED = "answered", "dismissed"

# Why the relay withdrew a card. Devices get the reason as a flag of that name in `api.FeedEvent`.
UPDATED, RESOLVED = "updated", "resolved"

# Web Push's names for the urgencies. The store keeps an index into this tuple.
URGENCIES = ("low", "normal", "high")
LOW, NORMAL, HIGH = range(3)

# A set of session ids. None stands for every session, including future ones.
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
    # The user whose private inbox the grant applies to, or None for the shared inbox.
    inbox_owner: int | None = None

    def inbox(self, profile: str) -> str:
        return f"{profile}*{self.inbox_owner}" if self.inbox_owner else profile


@dataclass(frozen=True)
class Caller:
    """The user who made a request, with their permissions as read in the current transaction."""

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
    """A filter on events, by kind and by session, that selects what a reader receives."""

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
    """What defines a feed: the inbox to read, the user who reads it, and the filter to apply."""

    inbox: str
    user: int
    scope: Scope


@dataclass(frozen=True, repr=False)
class Subscription:
    """What a device registers: its push address, its encryption keys, and the events it wants."""

    endpoint: str
    p256dh: bytes
    auth: bytes
    nonce: str
    revision: int
    scope: Scope

    @property
    def origin(self) -> str:
        """The endpoint's scheme, host and port. They are safe to log; its path is a secret."""
        if self.endpoint == api.DIRECT:
            return api.DIRECT
        try:
            return str(Origin.of(self.endpoint))
        except ValueError:
            # The stored URL is damaged. Sends will fail, and the device is asked for a new URL.
            return ""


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
    challenge: Challenge | None = None  # set until the device confirms the registration


class Link(NamedTuple):
    url: str
    label: str


@dataclass(frozen=True, repr=False)
class Upload:
    """An uploaded picture: its media type and its bytes."""

    type: str
    content: bytes


@dataclass(frozen=True, repr=False)
class Content:
    """What an event shows on a device. The store erases the text when the event ends."""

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
    # Whether the draft is a status report, which replaces the previous event with its `request_id`.
    # Monitoring alerts and messages with a `sequence_id` are reports.
    is_report: bool = False
    # Whether the draft is a monitoring alert. Its `key` stays the same while it keeps firing.
    is_alert: bool = False
    ignored: tuple[str, ...] = ()  # the names of the publisher's fields that the relay did not use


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
    reason: str | None = None  # for a withdrawal, its cause: UPDATED or RESOLVED
    card_id: str | None = None  # for an update, the id of the event that first showed the card
    picture: api.Picture | None = None
    # Set when a user dismisses a card: this event removes the card from that user's devices only.
    only_for: int | None = None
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
    """A device's row in the send queue. It needs a hint (a push) while `cursor` > `hinted`."""

    device: str
    origin: str
    seen_at: int
    hinted: int
    cursor: int
    event_id: str
    kind: str
    expires_at: int  # the latest expiry among the events that the hint announces
    urgency: int  # the highest urgency among those events
    # The registration challenge to send, encrypted, so that its answer is not stored on disk.
    challenge: bytes | None = field(repr=False)
    failures: int  # failed sends since the last successful send
    refusals: int  # how many of those failures said that the endpoint is gone or wrong

    @property
    def endpoint_status(self) -> api.EndpointStatus:
        if self.refusals >= api.DEAD_REFUSALS:
            return api.DEAD
        return api.FAILING if self.failures else api.WORKING


@dataclass(frozen=True)
class Settings:
    """The settings and counters that all servers and commands of one relay share."""

    vapid_key: bytes = field(repr=False)
    paused: bool = False
    restored: bool = False  # the database came from a backup, and `resume` has not run since
    event_seconds: int = limits.EVENT_SECONDS
    session_events: int = limits.SESSION_EVENTS
    picture_megabytes: int = limits.PICTURE_MEGABYTES
    last_cursor: int = 0
    # Events below this cursor may be lost: the database was restored, or rebuilt after damage.
    gap_cursor: int = 0
    last_user: int = 0


def next_cursor(last_cursor: int, now: float) -> int:
    """Return a new event's cursor. It is based on the clock, so it rises even after a restore."""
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
