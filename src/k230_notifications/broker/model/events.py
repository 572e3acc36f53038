"""The values that the broker works with. All are immutable."""

import math
from enum import IntEnum, StrEnum
from typing import NamedTuple


class Now(NamedTuple):
    """One moment on three clocks."""

    wall: float  # Unix time, for timestamps and the owner's hours; it can jump
    boot: float  # counts time asleep, for ages and expiry
    awake: float  # stops in sleep, so that no banner passes unseen


class Priority(IntEnum):
    """Rank and authority, as far as the sender is trusted with them."""

    ORDINARY = 0
    IMPORTANT = 1
    CRITICAL = 2


class Urgency(IntEnum):
    """The sender's own word on how much it matters, which needs no trust."""

    LOW = 0
    NORMAL = 1
    CRITICAL = 2


PRIORITIES = {priority.name.lower(): priority for priority in Priority}
URGENCIES = {urgency.name.lower(): urgency for urgency in Urgency}


class PreviewLevel(StrEnum):
    """How much a banner says."""

    HIDDEN = "hidden"
    SOURCE = "source"
    TEXT = "text"


class Trust(StrEnum):
    ROOT = "root"
    PINNED = "pinned"
    INSTALLED = "installed"  # an app that runs what its desktop file says; it gains only its name
    UNVERIFIED = "unverified"
    UNKNOWN = "unknown"


_VERIFIED = frozenset({Trust.ROOT, Trust.PINNED})


class Source(NamedTuple):
    """Who an event is shown to be from."""

    id: str
    name: str
    icon: str | None
    trust: Trust
    parent: "Source | None" = None  # the pin that this is part of, or an app as it names itself

    @property
    def verified(self) -> bool:
        return self.trust in _VERIFIED

    @property
    def ids(self) -> tuple[str, ...]:
        """Those that a mute or a rule can name it by, its own first."""
        return (self.id, self.parent.id) if self.parent else (self.id,)


SYSTEM = Source("system", "System", None, Trust.ROOT)
UNKNOWN = Source("unknown", "Unknown source", None, Trust.UNKNOWN)


class Sender(NamedTuple):
    source: Source
    program: str  # what really runs, written as a pin's key; empty if it could not be told
    owner: str  # senders with the same owner may update and withdraw each other's events
    app_names: tuple[str, ...] = ()  # all that a D-Bus app goes by; empty over the socket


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


class Link(NamedTuple):
    url: str
    label: str = ""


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
    urgency: Urgency = Urgency.NORMAL
    key: str | None = None  # a repeat with this key is the same event
    age: float = 0.0  # how long before its arrival it happened
    banner_seconds: float | None = None
    level: bool = False  # a display such as volume, which is never worth reading later
    links: tuple[Link, ...] = ()
    reply: str | None = None  # the placeholder, if it takes a typed reply
    sound: str | None = None  # a name in the sound theme, or an absolute path
    silent: bool = False
    quiet: bool = False  # neither banner nor cue
    public_buttons: bool = False  # a private banner may show their labels
    storable: bool = False  # private on the banner, but not to be kept off the disk
    breakthrough: bool = True  # False gives up passing Do Not Disturb
    wm_class: str | None = None  # what its desktop file says that its windows are called
    pid: int | None = None  # of its app, until that is known to have quit
    first_urgency: Urgency | None = None  # the sender's own, once a rule has changed it
    discreet: bool = False


def anyones_part(asked: Message) -> Message:
    """What an unknown sender may ask for: its text, less attention, and more privacy."""
    return Message(
        asked.summary,
        asked.body,
        asked.tag,
        asked.category,
        private=asked.private or None,
        transient=asked.transient,
        urgency=min(asked.urgency, Urgency.NORMAL),
        links=asked.links,
        silent=asked.silent,
        quiet=asked.quiet,
    )


class Event(NamedTuple):
    id: int
    sender: Sender
    message: Message  # as far as it was granted
    alert: int  # rises with each arrival that is news
    timestamp: int
    since_boot: float  # below zero if it came back after a reboot
    unread: bool = True
    preview: PreviewLevel = PreviewLevel.HIDDEN
    preview_seconds: float = 0.0
    preview_until: float = 0.0  # on the awake clock
    expires: float = math.inf  # its sender's limit, on the boot clock
    stale_at: float = math.inf  # the default limit, on the clock of the owner's presence
    breakthrough: bool = False
    keep: bool = False  # the owner wants it in history even after its app has closed it
    persist: bool = True  # its text may be written to disk
    rules: tuple[str, ...] = ()  # those that matched
    why_no_banner: str = ""  # a key of `explanation.REASONS`
    why_no_cue: str = ""
    ring_until: float = 0.0  # on the awake clock
    rings_left: int = 0
    again_at: float = math.inf  # when it alerts again, on the boot clock
    snoozed: bool = False  # out of sight until then
    restored: bool = False  # it came back after a reboot, and its sender may fill it in
    hint: bool = False  # its card says how to show previews
    error: str | None = None  # a failure's code


class Response(NamedTuple):
    """What the owner did to a card: a press of a button, a typed reply, or else a tap."""

    button: int | None = None
    text: str | None = None
    activation_token: str | None = None


class Reason(StrEnum):
    EXPIRED = "expired"
    DISMISSED = "dismissed"
    WITHDRAWN = "withdrawn"
    EVICTED = "evicted"
    BLOCKED = "blocked"
