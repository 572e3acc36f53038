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
    """An event's rank in history and its privileges. The sender's trust limits the priority."""

    ORDINARY = 0
    IMPORTANT = 1
    CRITICAL = 2


class Urgency(IntEnum):
    """How much the sender says that an event matters. An untrusted app may set it too."""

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
    # An app that runs the command in its desktop file. It gains only that file's name.
    INSTALLED = "installed"
    UNVERIFIED = "unverified"
    UNKNOWN = "unknown"


_VERIFIED = frozenset({Trust.ROOT, Trust.PINNED})


class Source(NamedTuple):
    """Who an event is shown to be from."""

    id: str
    name: str
    icon: str | None
    trust: Trust
    # The pinned source that this source is part of, or the name that an installed app claims.
    parent: "Source | None" = None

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
    program: str  # the program that really sent the event, as a pin names it; empty if unknown
    identity: str  # senders that share it may update and withdraw each other's events
    app_names: tuple[str, ...] = ()  # every name that a D-Bus app gave; empty over the socket


class Target(NamedTuple):
    container: int
    sway: str | None  # which run of Sway; a restarted Sway reuses container ids


class Button(NamedTuple):
    label: str
    key: str = ""  # the action's key, for a D-Bus app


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
    tap: bool = False  # the sender wants to be told of a tap on the card
    reply: str | None = None  # the reply field's placeholder; None if the card takes no reply
    resident: bool = False  # the card outlives a press of its buttons
    public_buttons: bool = False  # a private banner may show the buttons' labels
    context: str | None = None  # given back to the sender with each response


class Window(NamedTuple):
    """How to find the window that a tap focuses."""

    target: Target | None = None
    app_id: str | None = None  # the app's desktop entry, which is also its windows' app id
    wm_class: str | None = None  # the window class that the app's desktop file gives
    pid: int | None = None  # the app's process; None once the app is known to have quit


class Manner(NamedTuple):
    """How a message asks for attention."""

    sound: str | None = None  # a name in the sound theme, or an absolute path
    silent: bool = False
    quiet: bool = False  # neither banner nor cue
    breakthrough: bool = True  # False means that the sender asks not to bypass Do Not Disturb
    # The banner shows text only if the owner has allowed that for this very source.
    discreet: bool = False
    banner_seconds: float | None = None


class Keeping(NamedTuple):
    """How long a message is kept, and where."""

    ttl: float | None = None
    age: float = 0.0  # seconds between the occurrence and the message's arrival
    transient: bool = False  # it closes with its banner, and stays off the disk
    storable: bool = False  # private on the banner, but allowed on the disk
    # Saved before the reply, as the sender keeps no copy. The owner's response is kept too, as the
    # sender may be down.
    durable: bool = False
    was_transient: bool = False  # a transient message kept past its banner; it stays off the disk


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
    first_urgency: Urgency | None = None  # the sender's urgency, if a rule has changed it
    private: bool | None = None  # whether the banner hides the text; None lets the owner decide
    ongoing: bool = False
    connection: BusName | None = None
    look: Look = Look()
    actions: Actions = Actions()
    window: Window = Window()
    manner: Manner = Manner()
    keeping: Keeping = Keeping()

    def is_brief(self) -> bool:
        """Whether the event closes when its banner ends."""
        return self.keeping.transient or self.look.level

    def has_words_of(self, other: "Message") -> bool:
        return self.summary == other.summary and self.body == other.body

    def is_step_from(self, before: "Message") -> bool:
        """Whether this update changes the progress value. The text before it is then not kept."""
        old, new = before.look.progress, self.look.progress
        return old is not None and new is not None and old != new

    def advances(self, before: "Message") -> bool:
        """Whether this update only reports progress: a higher value, or the same value and text."""
        old, new = before.look.progress, self.look.progress
        return old is not None and new is not None and new >= old and not self.rewords(before)

    def rewords(self, before: "Message") -> bool:
        """Whether this update changes the text but not the progress, as "Backup failed" may."""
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
    """Reduce a message to what an unknown sender may ask: text, less attention, more privacy."""
    manner = asked.manner
    return Message(
        asked.summary,
        asked.body,
        asked.tag,
        category=asked.category,
        links=asked.links,
        urgency=min(asked.urgency, Urgency.NORMAL),
        private=asked.private or None,
        manner=Manner(silent=manner.silent, quiet=manner.quiet, discreet=manner.discreet),
        keeping=Keeping(
            transient=asked.keeping.transient, was_transient=asked.keeping.was_transient
        ),
    )


class Terms(NamedTuple):
    """How a message is to be treated, as decided from the owner's settings and rules."""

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
    stays: bool = False  # our shade keeps the banner up past `until`: a call or a critical event
    offer: bool = False  # the banner asks whether the owner wants text shown on banners


class Ring(NamedTuple):
    until: float = 0.0  # when the ring ends, on the awake clock; 0 if it never rang or was answered
    left: int = 0  # how many more times the event rings if nobody answers
    again_at: float = math.inf  # when it alerts again, on the boot clock
    snoozed: bool = False  # the card is hidden until `again_at`
    snoozed_at: float = -math.inf  # on the boot clock; not above zero if before a reboot
    # The snooze's end in Unix time, the only clock that counts while the device is off.
    snoozed_until: float = math.inf


class Event(NamedTuple):
    """A message that was accepted, and what has happened to it since."""

    id: int
    sender: Sender
    message: Message  # without what its sender may not ask for
    alert: int  # a counter: higher for each arrival or update that alerts
    timestamp: int
    since_boot: float  # the arrival, on the boot clock; below zero if before a reboot
    unread: bool = True
    terms: Terms = Terms()
    banner: Banner = Banner()
    ring: Ring = Ring()
    expires: float = math.inf  # when the sender's timeout ends the event, on the boot clock
    # When the default one-hour expiry ends the event, on the clock that runs while the owner is
    # present.
    stale_at: float = math.inf
    detached: bool = False  # its sender was told that it closed, and hears no more of it
    error: str | None = None  # the error code of the owner's last action on the card, if it failed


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
    REPLACED = "replaced"  # only in Earlier: an update replaced this text, and the event lives on
