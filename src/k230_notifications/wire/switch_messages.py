"""The requests and replies of the operations in `switches.py`.

They are apart from it for the reason that `messages.py` gives: `typing` is slow to load.
"""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

PreviewLevel = Literal["text", "source", "hidden"]
Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class SetSwitch(TypedDict):
    source_id: str
    on: NotRequired[bool | None]


class SetAllPreviews(TypedDict, total=False):
    level: PreviewLevel | None


SetQuietHours = TypedDict(
    "SetQuietHours",
    {
        "mode": Literal["on", "off", "default"],
        "from": NotRequired[str | None],
        "until": NotRequired[str | None],
        "days": NotRequired[Sequence[Day] | None],  # on which they start; without it, every day
    },
)


class SetDndExceptions(TypedDict, total=False):
    alarms: bool | None
    second_calls: bool | None


class Activity(TypedDict):
    locked: bool


Hours = TypedDict("Hours", {"from": str, "until": str})


class SourceSwitches(TypedDict):
    source_id: str
    name: str
    icon: str | None
    verified: bool
    banner: bool
    sound: bool
    previews: PreviewLevel
    breakthrough: bool


class Switches(TypedDict):
    """Each value is the one in force, whether a switch or a file set it."""

    state: str
    sources: list[SourceSwitches]
    previews: PreviewLevel
    quiet_hours: dict[str, Hours | None]
    alarms: bool
    second_calls: bool


class Screen(TypedDict):
    """Part of the state. Without Sway, both lists of outputs are empty."""

    lit: list[str]
    dark: list[str]
    woken: bool  # a cue woke it, and nobody has come
    wants_input: bool  # the shade should report touches and keys, with `activity`
