"""What a person can ask of the shade, and the buttons and targets through which they ask.

A finger, the pointer, a key and a screen reader all end in an `Intent`. Intents are plain values
that can be compared, so the keyboard's focus and a screen reader's place survive a redraw.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, Literal, NamedTuple, TypeVarTuple

from .geometry import Box

_Arguments = TypeVarTuple("_Arguments")


class Verb(Enum):
    # On a card or a banner. The subject is the event's id.
    TAP = auto()
    PRESS = auto()  # detail: the button's index, and the label that the person saw
    RETRY = auto()
    EXPAND = auto()
    DISMISS = auto()
    HIDE = auto()
    MENU = auto()
    REPLY = auto()
    MUTE = auto()
    LINK = auto()  # detail: the URL, whose host is shown before it is opened
    # On the shade as a whole.
    OPEN_LINK = auto()  # subject: the URL
    MEDIA = auto()  # subject: a method of the media player
    UNDO = auto()
    TYPE = auto()  # brings the on-screen keyboard back; subject: where to put the caret, if given
    FIELD_MENU = auto()
    PASTE = auto()
    SUBMIT = auto()  # the text field
    BACK = auto()  # out of a menu, a field or a page, and at last out of the shade
    OPEN = auto()
    CLOSE = auto()
    # Any other button names a method of its page: see `call`.
    CALL = auto()


# When the keyboard's focus is on one of these, keys such as Delete act on its card.
ON_CARDS = frozenset({Verb.TAP, Verb.PRESS, Verb.RETRY, Verb.EXPAND, Verb.REPLY, Verb.LINK})


class Intent(NamedTuple):
    verb: Verb
    subject: Any = None
    detail: Any = None


def call(method: Callable[[*_Arguments], object], *arguments: *_Arguments) -> Intent:
    """An intent to call a page's method. The arguments must be hashable."""
    return Intent(Verb.CALL, method, arguments)


class Button(NamedTuple):
    label: str
    intent: Intent | None  # None while it cannot be used
    glyph: str | None = None
    checked: bool | None = None
    glyph_only: bool = False
    held: Intent | None = None  # what a long press does


class Menu(NamedTuple):
    title: str
    detail: str
    options: tuple[Button, ...]


class Target(NamedTuple):
    """A place that can be touched, or read out."""

    box: Box
    name: str
    intent: Intent | None = None  # None for text that is only there to be read
    description: str = ""
    checked: bool | None = None
    role: Literal["notification", "entry"] | None = None  # if it is no button or label
    busy: bool = False  # it is moving or has only just appeared, so a tap would be ignored
    held: Intent | None = None  # what a long press or a right click does
    # For a text field: the index in its text that is nearest to a point within its box.
    index_at: Callable[[float, float], int] | None = None

    def moved(self, dx: float, dy: float) -> "Target":
        return self._replace(box=self.box.moved(dx, dy))


def target_at(targets: list[Target], x: float, y: float) -> Target | None:
    """A later target lies over an earlier one."""
    return next((each for each in reversed(targets) if each.intent and each.box.holds(x, y)), None)
