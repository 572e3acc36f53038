"""What a person can ask of the shade, and the buttons and targets through which they ask.

Input from a finger, the pointer, a key or a screen reader becomes an `Intent`: a verb and what it
acts on. Intents compare by value, so the keyboard and a screen reader can find their focused button
again after a redraw.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any, Literal, NamedTuple, TypeVarTuple

from .geometry import Box

_Arguments = TypeVarTuple("_Arguments")


class Verb(Enum):
    # On a card or a banner. The subject is the event's id.
    TAP = auto()
    PRESS = auto()  # `detail` is the button's index and the label that was shown
    RETRY = auto()
    EXPAND = auto()
    DISMISS = auto()
    HIDE = auto()
    MENU = auto()
    REPLY = auto()
    MUTE = auto()
    LINK = auto()  # asks before opening a link, showing its host; `detail` is the URL
    # On the shade as a whole.
    OPEN_LINK = auto()  # subject: the URL
    MEDIA = auto()  # subject: a method of the media player
    UNDO = auto()
    TYPE = auto()  # brings the on-screen keyboard back; subject: where to put the caret, if given
    FIELD_MENU = auto()
    PASTE = auto()
    SUBMIT = auto()  # submits the text field
    BACK = auto()  # leaves the menu, the field or the page; on the home page, closes the shade
    OPEN = auto()
    CLOSE = auto()
    # Any other button: its intent holds a page's method and the arguments. `call` builds such
    # intents.
    CALL = auto()


# The verbs that belong to a card. While a target with such a verb has keyboard focus, keys such as
# Delete act on that card.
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
    intent: Intent | None  # None while the button is disabled
    glyph: str | None = None
    checked: bool | None = None
    glyph_only: bool = False
    held: Intent | None = None  # what a long press does


class Menu(NamedTuple):
    title: str
    detail: str
    options: tuple[Button, ...]


class Target(NamedTuple):
    """An area that the person can touch, or that a screen reader can read out."""

    box: Box
    name: str
    intent: Intent | None = None  # None for text that is only there to be read
    description: str = ""
    checked: bool | None = None
    # The role for a screen reader, if the target is neither a button nor a label.
    role: Literal["notification", "entry"] | None = None
    busy: bool = False  # the target is moving or has just appeared, so a tap would be ignored
    held: Intent | None = None  # what a long press or a right click does
    # For a text field: maps a point in the field's box to the nearest index in its text.
    index_at: Callable[[float, float], int] | None = None

    def moved(self, dx: float, dy: float) -> "Target":
        return self._replace(box=self.box.moved(dx, dy))


def target_at(targets: list[Target], x: float, y: float) -> Target | None:
    """Return the topmost target at a point that has an action. Later targets lie on top."""
    return next((each for each in reversed(targets) if each.intent and each.box.holds(x, y)), None)
