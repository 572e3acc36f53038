"""The cue that each kind of event asks for: a sound, a ring, or waking the screen.

`alerting.py` decides whether the event gets that cue.
"""

from enum import StrEnum
from typing import NamedTuple

from .events import Message, Sender, Trust, Urgency
from .policy import Grant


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
# How many times an unanswered ring repeats. A call does not, as the caller would have hung up.
MORE_RINGS = {CueKind.REMINDER: 3, CueKind.ALARM: 3}
RING_AGAIN_SECONDS = 300.0
UNPINNED_RING_SECONDS = 15.0

# Cue kinds by category. A category includes its subcategories: `im` covers `im.received`.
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


def wanted_cue(sender: Sender, granted: Grant) -> Cue:
    message, effects = granted.message, granted.decision.effects
    kind = kind_of(message)
    if effects.ring is not None and effects.ring != (kind in RING_SECONDS):
        kind = CueKind.ALARM if effects.ring else CueKind.NOTIFICATION
    ring_seconds = RING_SECONDS.get(kind, 0.0)
    # An app's call rings in full even if the app is not pinned, as most phone and chat apps are
    # not. With a shorter ring the owner would miss calls.
    is_apps_call = kind is CueKind.CALL and sender.source.trust is not Trust.UNKNOWN
    if not sender.source.verified and not is_apps_call:
        ring_seconds = min(ring_seconds, UNPINNED_RING_SECONDS)
    audible = not message.manner.silent and (
        not message.look.level or message.manner.sound is not None
    )
    wake = bool(ring_seconds) or message.urgency is Urgency.CRITICAL
    return Cue(
        kind,
        audible if effects.sound is None else bool(effects.sound),
        effects.sound if isinstance(effects.sound, str) else message.manner.sound,
        ring_seconds,
        wake if effects.wake is None else effects.wake,
    )
