"""The operations for the owner's run-time settings ("switches"), and for reporting user input.

Setting a switch to None clears it, so that the configuration files apply again. See
docs/switches.md.
"""

from __future__ import annotations

from .operations import Operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import messages as m
    from . import switch_messages as s

DAYS: tuple[s.Day, ...] = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday"

SWITCHES: Operation[m.Nothing, s.Switches] = Operation("switches")
SOUND: Operation[s.SetSwitch, s.Switches] = Operation("sound")
BREAKTHROUGH: Operation[s.SetSwitch, s.Switches] = Operation("breakthrough")
ALL_PREVIEWS: Operation[s.SetAllPreviews, s.Switches] = Operation("all-previews")
QUIET_HOURS: Operation[s.SetQuietHours, s.Switches] = Operation("quiet-hours")
DND_EXCEPTIONS: Operation[s.SetDndExceptions, s.Switches] = Operation("dnd-exceptions")

ACTIVITY: Operation[s.Activity, m.Done] = Operation("activity")


def day_named(text: str) -> s.Day | None:
    """Return the day that a person means by "sat" or "Saturday"."""
    word = text.strip().casefold()
    days = zip(DAYS, _DAY_NAMES.split(), strict=True)
    return next((day for day, name in days if len(word) >= 3 and name.startswith(word)), None)
