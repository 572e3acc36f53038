"""The operations for the owner's switches and the woken screen. docs/switches.md describes them.

A switch that is set to None is forgotten, and the configuration files decide again.
"""

from __future__ import annotations

from .operations import Operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import messages as m
    from . import switch_messages as s

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")

SWITCHES: Operation[m.Nothing, s.Switches] = Operation("switches")
SOUND: Operation[s.SetSwitch, s.Switches] = Operation("sound")
BREAKTHROUGH: Operation[s.SetSwitch, s.Switches] = Operation("breakthrough")
ALL_PREVIEWS: Operation[s.SetAllPreviews, s.Switches] = Operation("all-previews")
QUIET_HOURS: Operation[s.SetQuietHours, s.Switches] = Operation("quiet-hours")
DND_EXCEPTIONS: Operation[s.SetDndExceptions, s.Switches] = Operation("dnd-exceptions")

ACTIVITY: Operation[s.Activity, m.Done] = Operation("activity")
