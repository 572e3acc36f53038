"""The values that the broker works with. All are immutable."""

from enum import IntEnum, StrEnum
from typing import NamedTuple


class Now(NamedTuple):
    """One moment on three clocks."""

    wall: float  # Unix time, for timestamps and the owner's hours; it can jump
    boot: float  # counts time asleep, for ages and expiry
    awake: float  # stops in sleep, so that no banner passes unseen


class Priority(IntEnum):
    ORDINARY = 0
    IMPORTANT = 1
    CRITICAL = 2

    @property
    def label(self) -> str:
        return self.name.lower()


PRIORITIES = {priority.label: priority for priority in Priority}


class Trust(StrEnum):
    ROOT = "root"
    PINNED = "pinned"
    UNVERIFIED = "unverified"
    UNKNOWN = "unknown"


class Source(NamedTuple):
    """Who an event is shown to be from."""

    id: str
    name: str
    icon: str | None
    trust: Trust

    @property
    def verified(self) -> bool:
        return self.trust in (Trust.ROOT, Trust.PINNED)


SYSTEM = Source("system", "System", None, Trust.ROOT)
UNKNOWN = Source("unknown", "Unknown source", None, Trust.UNKNOWN)


class Sender(NamedTuple):
    source: Source
    program: str  # what really runs, written as a pin's key; empty if it could not be told
    owner: str  # senders with the same owner may update and withdraw each other's events


class Target(NamedTuple):
    container: int
    sway: str | None  # which run of Sway; the next one gives the same ids to other windows


class Button(NamedTuple):
    label: str
    key: str = ""  # what a D-Bus app calls it


class Connection(NamedTuple):
    """A D-Bus caller. Its name is unique only within one run of the bus."""

    bus: str
    name: str


class Message(NamedTuple):
    """What a sender asks for, through either door."""

    summary: str
    body: str = ""
    tag: str | None = None
    category: str | None = None
    priority: Priority = Priority.ORDINARY
    private: bool | None = None  # None leaves it to the owner
    ongoing: bool = False
    target: Target | None = None
    app_id: str | None = None  # its desktop entry, which names its windows
    group: str | None = None
    ttl: float | None = None
    progress: int | None = None
    image: str | None = None
    icon_file: str | None = None
    buttons: tuple[Button, ...] = ()
    tap: bool = False  # the sender wants to hear of a tap on the card
    transient: bool = False  # it closes with its banner
    resident: bool = False  # it outlives a press of its buttons
    connection: Connection | None = None


class Event(NamedTuple):
    id: int
    sender: Sender
    message: Message  # as far as it was granted
    alert: int  # rises with each arrival that is news, so it also orders events
    timestamp: int
    since_boot: float
    preview_until: float  # on the awake clock; 0 if it never had a banner
    expires: float  # on the boot clock
    breakthrough: bool
    keep: bool  # the owner wants it in history even after its app has closed it
    error: str | None = None


class Reason(StrEnum):
    EXPIRED = "expired"
    DISMISSED = "dismissed"
    WITHDRAWN = "withdrawn"
    EVICTED = "evicted"
    BLOCKED = "blocked"


class Stored(NamedTuple):
    event: Event


class Closed(NamedTuple):
    event: Event
    reason: Reason


class KeyUsed(NamedTuple):
    owner: str
    key: str
    id: int


Change = Stored | Closed | KeyUsed
