"""What the relay keeps. Times are whole Unix seconds."""

import hashlib
import time
from dataclasses import dataclass, field
from typing import TypeAlias

from .. import api

DEFAULT_PROFILE = "default"
DEFAULT_SESSION = "default"

# None stands for all of them, now and in future.
Sessions: TypeAlias = frozenset[str] | None


def now() -> int:
    return int(time.time())


def digest(secret: str) -> bytes:
    """Tokens and challenges are 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def covers(allowed: Sessions, wanted: Sessions) -> bool:
    return allowed is None or (wanted is not None and wanted <= allowed)


@dataclass(frozen=True)
class Caller:
    user: int
    profile: str


@dataclass(frozen=True)
class Grant:
    """What one user may do in one profile."""

    sessions: Sessions
    reads: bool = True
    publishes: bool = True


@dataclass(frozen=True)
class Scope:
    """Which events of a profile someone receives."""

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


@dataclass(frozen=True, repr=False)
class Subscription:
    """What a device asks for in a PUT."""

    endpoint: str
    p256dh: bytes
    auth: bytes
    nonce: str
    revision: int
    scope: Scope


@dataclass(frozen=True, repr=False)
class Challenge:
    digest: bytes
    expires_at: int
    unsent: bytes | None  # already encrypted, so that the database never holds the answer


@dataclass(frozen=True)
class Device:
    profile: str
    installation_id: str


@dataclass(frozen=True)
class Registration:
    device: Device
    user: int
    status: str
    generation: int
    first_cursor: int  # its feed begins after this one
    seen_at: int
    subscription: Subscription | None = None  # erased on revocation
    challenge: Challenge | None = None  # while pending


@dataclass(frozen=True)
class Draft:
    """An event as its publisher describes it."""

    kind: str
    session_id: str
    title: str = field(repr=False)
    body: str = field(repr=False)
    turn_id: str | None
    request_id: str | None
    key: str | None
    ttl: int | None


@dataclass(frozen=True)
class Event:
    """An event as the feed shows it."""

    cursor: int
    event_id: str
    kind: str
    created_at: int
    expires_at: int
    session_id: str
    title: str = field(repr=False)
    body: str = field(repr=False)
    turn_id: str | None
    request_id: str | None


@dataclass(frozen=True)
class Settings:
    """What the server and the commands share."""

    vapid_key: bytes = field(repr=False)
    paused: bool
    event_seconds: int
    last_cursor: int
