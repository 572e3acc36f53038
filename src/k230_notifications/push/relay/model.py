"""The relay's data types. Times are whole Unix seconds, except that `now` can have a fraction.

Every event is in one inbox and one session. A profile is a separate set of grants, devices and
events. Each profile has a shared inbox, and any of its users can have a private one. A session is a
name that divides an inbox, like a topic in ntfy.
"""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from .. import api, hint
from . import limits
from .origin import Origin

DEFAULT_PROFILE = "default"
# Publisher ids that belong to no user: the operator's commands, and the relay's own withdrawals.
OPERATOR, RELAY = 0, api.LARGEST_NUMBER

# An event's state. An event that merely expires stays OPEN. It becomes EXPIRED only if something,
# such as a resolution or a replacement, ends it after its expiry time.
OPEN, WITHDRAWN, EXPIRED = "open", "withdrawn", "expired"
ANSWERED, DISMISSED = "answered", "dismissed"

# Reasons for a withdrawal that a device needs to know. Each is also a field of `api.FeedEvent`.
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
    """The user who made a request, with their grant as the current transaction sees it."""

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
    """What a device registers with a PUT: where its hints go, their keys, and its scope."""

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
            # The stored URL is damaged. Sends to it are refused, so the device registers another.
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
    """The text, links and buttons of an event's card. They are erased when the event ends."""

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
    # Whether the draft is a report: the current state of its `request_id`, which replaces the
    # previous report. Messages of an ntfy sequence and monitoring alerts are reports.
    is_report: bool = False
    # Whether the draft is a monitoring alert. An alert's `key` changes only when it fires anew.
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
    # The only user who gets this withdrawal, which passes their dismissal to their other devices.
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
    """A device's row in the outbox. A hint waits to be sent while `cursor` is above `hinted`."""

    device: str
    origin: str
    seen_at: int
    hinted: int
    cursor: int
    event_id: str
    kind: str
    expires_at: int  # the latest expiry among the events that the hint announces
    urgency: int  # the highest urgency among those events
    # The registration challenge to send. It is encrypted, so its answer is never on disk.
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
    """Return a new event's cursor. It follows the clock, so cursors still rise after a restore."""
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
