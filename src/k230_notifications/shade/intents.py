"""What a person can ask of the shade, by finger, pointer, key or screen reader."""

from enum import Enum, auto
from typing import Any, NamedTuple


class Verb(Enum):
    # The subject is an event's id.
    TAP = auto()
    PRESS = auto()
    RETRY = auto()
    EXPAND = auto()
    DISMISS = auto()
    MUTE = auto()
    # The subject is a source's id, and then a group's key.
    UNMUTE = auto()
    UNFOLD = auto()
    # No subject.
    CLEAR = auto()
    UNDO = auto()
    DND = auto()
    CLOSE = auto()


class Intent(NamedTuple):
    verb: Verb
    subject: Any = None
    button: tuple[int, str] | None = None  # its index, and the label that the person saw
