"""A key, once the keymap has been applied."""

from typing import NamedTuple


class Key(NamedTuple):
    name: str  # the keysym's name, such as "Escape"
    text: str = ""
    control: bool = False
    shift: bool = False
    repeated: bool = False
