"""The requests and replies of the operations in `switches.py`.

These types are in their own module so that commands need not import `typing`, which is slow to
load.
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
        # the days on which quiet hours start; by default, every day
        "days": NotRequired[Sequence[Day] | None],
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
    """The settings in force, whether set at run time or in a configuration file."""

    state: str
    sources: list[SourceSwitches]
    previews: PreviewLevel
    quiet_hours: dict[str, Hours | None]
    alarms: bool
    second_calls: bool


class Screen(TypedDict):
    """The screen's part of the broker's state. Without Sway, both lists of outputs are empty."""

    lit: list[str]
    dark: list[str]
    woken: bool  # an alert lit the screen, and the owner has not yet responded
    wants_input: bool  # the shade should send `activity` when the owner touches or types
