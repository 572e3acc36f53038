"""What a person can ask of the shade, by finger, pointer, key or screen reader."""

from enum import Enum, auto
from typing import Any, Literal, NamedTuple

from .geometry import Box


class Verb(Enum):
    # The subject is an event's id.
    TAP = auto()
    PRESS = auto()  # detail: the button's index, and the label that the person saw
    RETRY = auto()
    EXPAND = auto()
    DISMISS = auto()
    HIDE = auto()
    MENU = auto()
    REPLY = auto()
    LINK = auto()  # detail: the URL
    MUTE = auto()  # detail: seconds, or None for good
    PREVIEWS = auto()  # detail: the level
    SNOOZE = auto()  # detail: seconds
    # The subject is a source's id, a group's key, a URL, a method of the media player.
    UNMUTE = auto()
    UNFOLD = auto()
    CLEAR_GROUP = auto()
    OPEN_LINK = auto()
    MEDIA = auto()
    # The missed list.
    SHOW_MISSED = auto()
    MORE_MISSED = auto()
    EXPAND_MISSED = auto()
    CLEAR_MISSED = auto()
    # Reminders.
    SHOW_REMINDERS = auto()
    NEW_REMINDER = auto()
    NAME_REMINDER = auto()
    STEP = auto()  # subject: "day", "hour" or "minute"; detail: 1 or -1
    REPEAT = auto()
    ADD_REMINDER = auto()  # subject: seconds from now, or None for the form's time
    CANCEL_REMINDER = auto()
    # The whole shade.
    CLEAR = auto()
    UNDO = auto()
    DND = auto()  # subject: the mode; detail: seconds
    DND_MENU = auto()
    TYPE = auto()  # bring the keyboard back
    SUBMIT = auto()
    BACK = auto()  # out of a menu, a field or a page, and at last out of the shade
    OPEN = auto()
    CLOSE = auto()


# The targets that a card has, and so those from which a key can act on it.
ON_CARDS = frozenset({Verb.TAP, Verb.PRESS, Verb.RETRY, Verb.EXPAND, Verb.REPLY, Verb.LINK})

ON_REMINDERS = frozenset(
    {
        Verb.SHOW_REMINDERS,
        Verb.NEW_REMINDER,
        Verb.NAME_REMINDER,
        Verb.STEP,
        Verb.REPEAT,
        Verb.ADD_REMINDER,
        Verb.CANCEL_REMINDER,
    }
)


class Intent(NamedTuple):
    verb: Verb
    subject: Any = None
    detail: Any = None


class Button(NamedTuple):
    label: str
    intent: Intent | None  # None while it cannot be used
    glyph: str | None = None
    checked: bool | None = None
    glyph_only: bool = False
    held: Intent | None = None  # what a long press does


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

    def moved(self, dx: float, dy: float) -> "Target":
        return self._replace(box=self.box.moved(dx, dy))


def target_at(targets: list[Target], x: float, y: float) -> Target | None:
    """A later target lies over an earlier one."""
    return next((each for each in reversed(targets) if each.intent and each.box.holds(x, y)), None)


def long_press(intent: Intent | None) -> Intent | None:
    """What holding a target does, where that is not just a slow tap."""
    if intent and intent.verb == Verb.TAP:
        return Intent(Verb.MENU, intent.subject)
    return Intent(Verb.DND_MENU) if intent == Intent(Verb.DND, "toggle") else None
