"""The kinds of row that a page of the open shade can list.

A row is a plain value that says what to show; `render/rows.py` says how it looks. Two equal rows
look the same, so an unchanged row is not laid out again. A row's `key` stays the same when its
contents change, so the list can remember its scroll position by key.
"""

from typing import NamedTuple

from ...wire.messages import Card, EarlierEntry
from .intents import Button, Intent


class CardRow(NamedTuple):
    """One notification, or a conversation of several."""

    key: str
    messages: tuple[Card, ...]  # the oldest first
    age: str
    looks_unread: bool
    expanded: bool
    error: str | None = None
    offer: Button | None = None  # a button that the shade adds after the sender's buttons
    quoted: bool = False  # the card is shown above the reply field, without buttons

    @property
    def newest(self) -> Card:
        """The latest message, which supplies the card's picture and buttons."""
        return self.messages[-1]


class EarlierRow(NamedTuple):
    key: str
    entry: EarlierEntry
    looks_unread: bool
    expanded: bool
    tap: Intent
    held: Intent


class Track(NamedTuple):
    """What a media player has loaded."""

    player: str
    title: str
    artist: str
    art: str | None  # the path of the cover image
    playing: bool
    has_previous: bool
    has_next: bool


class MediaRow(NamedTuple):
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
    plain: bool = False  # the buttons are drawn with no background


class Item(NamedTuple):
    """A line of a list, such as a reminder, a snoozed card or a source."""

    key: str
    glyph: str
    title: str
    detail: str = ""
    tap: Intent | None = None
    button: Button | None = None  # shown at the end of the line


class Switch(NamedTuple):
    key: str
    label: str
    on: bool
    flip: Intent
    about: str = ""  # the name of the app or other sender that this toggle is for, if any


class Cell(NamedTuple):
    text: str
    button: Button  # the cell's action and state; a screen reader says the button's label


class Grid(NamedTuple):
    """One line of small choices of equal width, such as hours or days."""

    key: str
    cells: tuple[Cell | None, ...]  # None leaves a gap


class Note(NamedTuple):
    key: str
    text: str


class Placeholder(NamedTuple):
    """Stands in for the cards when there are none."""

    key: str
    broker_away: bool
    roomy: bool  # little else is listed, so the placeholder can sit lower


Row = (
    CardRow | EarlierRow | MediaRow | Heading | Buttons | Item | Switch | Grid | Note | Placeholder
)


def unread_ids(row: Row) -> list[int]:
    """Return the ids of a row's unread events, to mark as read once the row has been in view."""
    if isinstance(row, CardRow):
        return [message["id"] for message in row.messages if message["unread"]]
    return [row.entry["id"]] if isinstance(row, EarlierRow) and row.entry["unread"] else []
