"""Whether an event sounds, rings or lights the screen."""

import math
from enum import StrEnum
from typing import NamedTuple

from .events import Message, Now, Sender, Urgency
from .rules import Effects


class CueKind(StrEnum):
    NOTIFICATION = "notification"
    MESSAGE = "message"
    CRITICAL = "critical"
    BATTERY = "battery"
    REMINDER = "reminder"
    ALARM = "alarm"
    CALL = "call"


class Cue(NamedTuple):
    kind: CueKind
    audible: bool
    sound: str | None  # a name in the sound theme or an absolute path, in place of the kind's own
    ring_seconds: float  # 0 for a single sound
    wake: bool


RING_SECONDS = {CueKind.REMINDER: 30.0, CueKind.ALARM: 120.0, CueKind.CALL: 60.0}
MORE_RINGS = {CueKind.REMINDER: 3, CueKind.ALARM: 3}  # a caller would have hung up
RING_AGAIN_SECONDS = 300.0
UNVERIFIED_RING_SECONDS = 15.0
UNVERIFIED_PAUSE_SECONDS = 60.0  # between any two unverified apps' rings or wakings

# An arrival this soon after the last belongs to the same flood, which makes one sound.
SAME_PROGRAM_SECONDS = 3.0
ANY_PROGRAM_SECONDS = 1.0

# A category also stands for those under it, as `im` does for `im.received`.
_KINDS = {
    "x-k230.reminder": CueKind.REMINDER,
    "alarm": CueKind.ALARM,
    "call.incoming": CueKind.CALL,
    "x-k230.battery-low": CueKind.BATTERY,
    "x-k230.battery-critical": CueKind.BATTERY,
    "im": CueKind.MESSAGE,
}


def kind_of(message: Message) -> CueKind:
    category = (message.category or "").casefold()
    while category:
        if category in _KINDS:
            return _KINDS[category]
        category = category.rpartition(".")[0]
    return CueKind.CRITICAL if message.urgency is Urgency.CRITICAL else CueKind.NOTIFICATION


def wanted_cue(sender: Sender, message: Message, effects: Effects) -> Cue:
    kind = kind_of(message)
    ring_seconds = RING_SECONDS.get(kind, 0.0)
    if not sender.source.verified:
        ring_seconds = min(ring_seconds, UNVERIFIED_RING_SECONDS)
    audible = not message.silent and (not message.level or message.sound is not None)
    wake = bool(ring_seconds) or message.urgency is Urgency.CRITICAL
    return Cue(
        kind,
        audible if effects.sound is None else bool(effects.sound),
        effects.sound if isinstance(effects.sound, str) else message.sound,
        ring_seconds,
        wake if effects.wake is None else effects.wake,
    )


class CueLimiter:
    """Keeps floods and unverified apps from wearing out the owner's attention."""

    def __init__(self) -> None:
        self._recent: dict[str, tuple[float, Urgency]] = {}  # by program
        self._latest = -math.inf, Urgency.LOW
        self._unverified_at = -math.inf

    def limited(self, cue: Cue, sender: Sender, urgency: Urgency, now: Now) -> Cue | None:
        """None if it is part of a flood."""
        if (cue.ring_seconds or cue.wake) and not sender.source.verified:
            if now.boot < self._unverified_at + UNVERIFIED_PAUSE_SECONDS:
                kind = CueKind.NOTIFICATION if cue.ring_seconds else cue.kind
                cue = cue._replace(kind=kind, ring_seconds=0.0, wake=False)
            else:
                self._unverified_at = now.boot
        if cue.audible and self._in_flood(sender.program, urgency, now) and not cue.ring_seconds:
            return cue._replace(audible=False) if cue.wake else None
        return cue

    def _in_flood(self, program: str, urgency: Urgency, now: Now) -> bool:
        """Something more urgent than the flood is still heard."""
        at, flood = self._recent.get(program, (-math.inf, urgency))
        if now.boot < at + SAME_PROGRAM_SECONDS and urgency <= flood:
            self._recent[program] = now.boot, flood
            return True  # and it does not count against other programs
        oldest = now.boot - SAME_PROGRAM_SECONDS
        self._recent = {each: last for each, last in self._recent.items() if last[0] > oldest}
        self._recent[program] = now.boot, urgency
        at, flood = self._latest
        follows = now.boot < at + ANY_PROGRAM_SECONDS and urgency <= flood
        self._latest = now.boot, flood if follows else urgency
        return follows
