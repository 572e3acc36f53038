"""The values that the broker works with. All are immutable."""

import math
from collections.abc import Mapping
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple


class Now(NamedTuple):
    """One moment on three clocks."""

    wall: float  # Unix time, for timestamps and the owner's hours; it can jump
    boot: float  # counts time asleep, for ages and expiry
    awake: float  # stops while the device sleeps, so that no banner runs out then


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
    parent: "Source | None" = None  # a subsource's pin, or the name that an installed app claims

    @property
    def verified(self) -> bool:
        return self.trust in _VERIFIED

    @property
    def ids(self) -> tuple[str, ...]:
        """The ids by which a mute or a rule can name this source, its own first."""
        return (self.id, self.parent.id) if self.parent else (self.id,)


SYSTEM = Source("system", "System", None, Trust.ROOT)
UNKNOWN = Source("unknown", "Unknown source", None, Trust.UNKNOWN)


class Sender(NamedTuple):
    source: Source
    program: str  # what really runs, written as a pin's key; empty if it could not be told
    owner: str  # senders with the same owner may update and withdraw each other's events
    app_names: tuple[str, ...] = ()  # every name that a D-Bus app gave; empty over the socket


class Target(NamedTuple):
    container: int
    sway: str | None  # which run of Sway; a restarted Sway reuses container ids


class Button(NamedTuple):
    label: str
    key: str = ""  # what a D-Bus app calls it


class BusName(NamedTuple):
    """A D-Bus caller's unique name, which is unique only within one run of the bus."""

    bus: str
    name: str


class Link(NamedTuple):
    url: str
    label: str = ""


class Look(NamedTuple):
    """What a card shows beside its text."""

    progress: int | None = None
    level: bool = False  # a display such as volume, which is never unread
    image: str | None = None
    icon_file: str | None = None
    hint: str | None = None  # a pinned sender's advice to the owner


class Actions(NamedTuple):
    """How the owner can respond."""

    buttons: tuple[Button, ...] = ()
    tap: bool = False  # the sender wants to hear of a tap on the card
    reply: str | None = None  # the placeholder, if it takes a typed reply
    resident: bool = False  # the card outlives a press of its buttons
    public_buttons: bool = False  # a private banner may show their labels
    context: str | None = None  # given back to the sender with each response


class Window(NamedTuple):
    """How to find the window that a tap focuses."""

    target: Target | None = None
    app_id: str | None = None  # its desktop entry, which names its windows
    wm_class: str | None = None  # what its desktop file says that its windows are called
    pid: int | None = None  # of its app, until that is known to have quit


class Manner(NamedTuple):
    """How a message asks for attention."""

    sound: str | None = None  # a name in the sound theme, or an absolute path
    silent: bool = False
    quiet: bool = False  # neither banner nor cue
    breakthrough: bool = True  # False gives up passing Do Not Disturb
    discreet: bool = False  # its banner has text only if the owner names its source
    banner_seconds: float | None = None


class Keeping(NamedTuple):
    """How long a message is kept, and where."""

    ttl: float | None = None
    age: float = 0.0  # how long before its arrival it happened
    transient: bool = False  # it closes with its banner, and stays off the disk
    storable: bool = False  # private on the banner, but allowed on the disk
    durable: bool = False  # its sender keeps no copy, and may be down when the owner responds
    was_transient: bool = False  # the owner has kept it past its banner; it stays off the disk


class Message(NamedTuple):
    """What a sender asks for, over the socket or D-Bus."""

    summary: str
    body: str = ""
    tag: str | None = None  # a later message with this tag updates the same event
    key: str | None = None  # a later message with this key is a retry, and changes nothing
    category: str | None = None
    group: str | None = None
    links: tuple[Link, ...] = ()
    priority: Priority = Priority.ORDINARY
    urgency: Urgency = Urgency.NORMAL
    first_urgency: Urgency | None = None  # the sender's own, once a rule has changed it
    private: bool | None = None  # None leaves it to the owner
    ongoing: bool = False
    connection: BusName | None = None
    look: Look = Look()
    actions: Actions = Actions()
    window: Window = Window()
    manner: Manner = Manner()
    keeping: Keeping = Keeping()

    def is_brief(self) -> bool:
        """Whether it closes with its banner."""
        return self.keeping.transient or self.look.level

    def has_words_of(self, other: "Message") -> bool:
        return self.summary == other.summary and self.body == other.body

    def is_step_from(self, before: "Message") -> bool:
        """Whether this update moves a bar. Only the last step is kept."""
        old, new = before.look.progress, self.look.progress
        return old is not None and new is not None and old != new

    def advances(self, before: "Message") -> bool:
        """Whether this update only reports more of the same work."""
        old, new = before.look.progress, self.look.progress
        return old is not None and new is not None and new >= old and not self.rewords(before)

    def rewords(self, before: "Message") -> bool:
        """Whether this update has new words but the same value, as "Backup failed" at 10% does."""
        return self.look.progress == before.look.progress and not self.has_words_of(before)


_PARTS: dict[str, Any] = {
    "look": Look,
    "actions": Actions,
    "window": Window,
    "manner": Manner,
    "keeping": Keeping,
}
_PART_OF = {field: name for name, part in _PARTS.items() for field in part._fields}


def build_message(fields: Mapping[str, Any]) -> Message:
    """A message from one mapping of its own fields and those of its parts."""
    own: dict[str, Any] = {}
    parts: dict[str, dict[str, Any]] = {}
    for name, value in fields.items():
        (parts.setdefault(_PART_OF[name], {}) if name in _PART_OF else own)[name] = value
    for name, values in parts.items():
        own[name] = _PARTS[name](**values)
    return Message(**own)


def anyones_part(asked: Message) -> Message:
    """What an unknown sender may ask for: its text, less attention, and more privacy."""
    return Message(
        asked.summary,
        asked.body,
        asked.tag,
        category=asked.category,
        links=asked.links,
        urgency=min(asked.urgency, Urgency.NORMAL),
        private=asked.private or None,
        manner=Manner(silent=asked.manner.silent, quiet=asked.manner.quiet),
        keeping=Keeping(
            transient=asked.keeping.transient, was_transient=asked.keeping.was_transient
        ),
    )


class Terms(NamedTuple):
    """What the owner's rules and switches made of a message."""

    preview: PreviewLevel = PreviewLevel.HIDDEN
    breakthrough: bool = False
    keep: bool = False  # it stays in history even after its app has closed it
    persist: bool = True  # its text may be written to disk
    rules: tuple[str, ...] = ()  # the labels of the rules that matched
    why_no_banner: str = ""  # a key of `explanation.REASONS`
    why_no_cue: str = ""
    rings: bool = False


class Banner(NamedTuple):
    seconds: float = 0.0
    until: float = 0.0  # on the awake clock
    stays: bool = False  # our shade shows it past that time: a call, or a critical event
    offer: bool = False  # it offers the owner to show text on banners


class Ring(NamedTuple):
    until: float = 0.0  # on the awake clock; 0 if it never rang, or has been answered
    left: int = 0  # how many more times it rings if nobody comes
    again_at: float = math.inf  # when it alerts again, on the boot clock
    snoozed: bool = False  # out of sight until then
    snoozed_at: float = -math.inf  # on the boot clock; not above zero if before a reboot
    snoozed_until: float = math.inf  # Unix time, as only that counts the time switched off


class Event(NamedTuple):
    """A message that was accepted, and what has happened to it since."""

    id: int
    sender: Sender
    message: Message  # without what its sender may not ask for
    alert: int  # a counter: higher for each arrival or update that alerts
    timestamp: int
    since_boot: float  # below zero if it came before a reboot
    unread: bool = True
    terms: Terms = Terms()
    banner: Banner = Banner()
    ring: Ring = Ring()
    expires: float = math.inf  # its sender's limit, on the boot clock
    stale_at: float = math.inf  # the default limit, on the clock of the owner's presence
    detached: bool = False  # its sender was told that it closed, and hears no more of it
    error: str | None = None  # a failure's code


class Response(NamedTuple):
    """What the owner did to a card: a press of a button, a typed reply, or else a tap."""

    button: int | None = None
    text: str | None = None
    activation_token: str | None = None


class Reason(StrEnum):
    """Why an event, or its text, left history."""

    EXPIRED = "expired"
    DISMISSED = "dismissed"
    WITHDRAWN = "withdrawn"
    EVICTED = "evicted"
    BLOCKED = "blocked"
    REPLACED = "replaced"  # only in Earlier: the event itself goes on with other words
