"""Whether the owner is at the device, and for how long they have been.

The head of socket/presence.py explains how presence is guessed, and what the guess decides.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from .events import Now

DARK = "dark"
DND = "dnd"


class Presence(NamedTuple):
    """Why the owner is away, and a clock that runs only while they are present."""

    seconds: float = 0.0  # the time spent present before the current stay
    since: float | None = None  # when the current stay began; None while away
    dark: bool = False  # no screen is lit for the owner
    # The reasons given in `away` requests, and when each lapses on the boot clock.
    reports: Mapping[str, float] = {}
    # Events whose alert numbers lie between these two arrived during the latest absence.
    left_at_alert: float = 0
    back_at_alert: float = 0

    def clock(self, now: Now) -> float:
        return self.seconds if self.since is None else self.seconds + now.awake - self.since

    def next_lapse(self) -> float:
        return min(self.reports.values(), default=math.inf)

    def without_lapsed(self, now: Now) -> "Presence":
        reports = {reason: until for reason, until in self.reports.items() if until > now.boot}
        return self._replace(reports=reports)

    def left(self, now: Now, last_alert: int) -> "Presence":
        return self._replace(
            seconds=self.clock(now), since=None, left_at_alert=last_alert, back_at_alert=math.inf
        )

    def came_back(self, now: Now, last_alert: int) -> "Presence":
        return self._replace(since=now.awake, back_at_alert=last_alert)

    def came_meanwhile(self, alert: int) -> bool:
        return self.left_at_alert < alert <= self.back_at_alert
