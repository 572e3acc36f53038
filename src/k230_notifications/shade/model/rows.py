"""The kinds of row in the open shade. Equal rows look the same, and a key outlasts a change."""

from typing import NamedTuple

from ...wire.messages import Event, MissedEvent
from .intents import Button, Intent


class Card(NamedTuple):
    key: str
    event: Event
    age: str
    unread: bool
    expanded: bool
    error: str | None


class MissedCard(NamedTuple):
    key: str
    event: MissedEvent
    age: str
    expanded: bool


class Track(NamedTuple):
    """What a media player has loaded."""

    player: str
    title: str
    artist: str
    art: str | None  # a path
    playing: bool
    has_previous: bool
    has_next: bool


class MediaCard(NamedTuple):
    key: str
    track: Track


class Heading(NamedTuple):
    key: str
    title: str
    total: int | None = None
    clear: Intent | None = None


class Buttons(NamedTuple):
    key: str
    buttons: tuple[Button, ...]
    plain: bool = False


class Entry(NamedTuple):
    """A muted source, or a reminder."""

    key: str
    glyph: str
    title: str
    detail: str
    button: Button


class Stepper(NamedTuple):
    value: str
    less: Button
    more: Button


class Steppers(NamedTuple):
    key: str
    steppers: tuple[Stepper, ...]


class Note(NamedTuple):
    key: str
    text: str


Row = Card | MissedCard | MediaCard | Heading | Buttons | Entry | Steppers | Note
