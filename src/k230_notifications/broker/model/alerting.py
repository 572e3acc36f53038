"""Whether an arriving event gets a banner and a cue (a sound, ring or screen wake), or why not.

A block, a mute and Do Not Disturb each withhold both. Do Not Disturb lets through an event that was
granted `breakthrough`, and also a level display such as the volume, an alarm, and a second call
from the same caller. Two limits then protect the owner's attention: a flood makes one sound, and
all the apps that are not pinned (trusted) share one ring or screen wake a minute.
"""

import math
from typing import NamedTuple

from .controls import Controls
from .cues import MORE_RINGS, UNPINNED_RING_SECONDS, Cue, CueKind, wanted_cue
from .events import Now, Sender, Urgency
from .policy import Grant

SECOND_CALL_SECONDS = 15 * 60.0
SAME_CALL_SECONDS = 60.0  # an update of a call's card within this time is the same call
REMEMBERED_CALLS = 64
UNPINNED_PAUSE_SECONDS = 60.0

# An event belongs to a flood if it follows another event this soon.
SAME_PROGRAM_SECONDS = 3.0  # after the last event from the same program
ANY_PROGRAM_SECONDS = 1.0  # after the last event from any program


class Plan(NamedTuple):
    """How one event alerts. Each reason is a key of `explanation.REASONS`, or empty."""

    why_no_banner: str
    why_no_cue: str
    cue: Cue | None
    ring_seconds: float
    rings_left: int
    breakthrough: bool
    stays: bool  # the banner stays up until the event is dismissed or closed


class _Call(NamedTuple):
    event_id: int
    at: float  # on the boot clock
    is_second: bool


class Alerter:
    """Plans each event's banner and cue, taking recent calls, rings and sounds into account."""

    def __init__(self) -> None:
        self._calls: dict[tuple[str, int], _Call] = {}  # by source id and the summary's hash
        self._floods = _Floods()
        self._unpinned_id = 0  # the last unpinned sender's event to ring or wake
        self._unpinned_at = -math.inf

    def plan(
        self,
        event_id: int,
        sender: Sender,
        granted: Grant,
        controls: Controls,
        dnd: bool,
        now: Now,
        *,
        is_progress: bool = False,
    ) -> Plan:
        message, source = granted.message, sender.source
        wanted = wanted_cue(sender, granted)
        excepted = self._is_dnd_exception(event_id, sender, granted, wanted.kind, controls, now)
        breakthrough = granted.breakthrough or excepted
        muted = controls.is_muted(source, now.wall)
        no_banner = _why_no_banner(granted, muted=muted, held_by_dnd=dnd and not breakthrough)
        no_cue = no_banner or (
            "quiet" if message.manner.quiet else "progress" if is_progress else ""
        )

        cue = None
        if not no_cue:
            only_excepted = dnd and not granted.breakthrough
            cue = wanted
            if not source.verified:
                cue = self._rationed(event_id, cue, now, short=only_excepted)
            if only_excepted and not cue.ring_seconds:
                cue, no_cue = None, "dnd"
            else:
                cue = self._floods.limited(cue, sender.program, message.urgency, now)
                no_cue = "flood" if not cue else "" if cue.audible else "silent"

        lasts = wanted.kind is CueKind.CALL or message.urgency is Urgency.CRITICAL
        return Plan(
            no_banner,
            no_cue,
            cue,
            ring_seconds=cue.ring_seconds if cue else 0.0,
            rings_left=MORE_RINGS.get(cue.kind, 0) if cue and source.verified else 0,
            breakthrough=breakthrough,
            stays=lasts
            and not (no_banner or message.look.level or granted.decision.effects.duration),
        )

    def _is_dnd_exception(
        self,
        event_id: int,
        sender: Sender,
        granted: Grant,
        kind: CueKind,
        controls: Controls,
        now: Now,
    ) -> bool:
        message = granted.message
        if kind is CueKind.CALL:
            is_second = self._note_call(event_id, (sender.source.id, hash(message.summary)), now)
            excepted = is_second and controls.second_calls
        else:
            excepted = controls.alarms if kind is CueKind.ALARM else bool(message.look.level)
        refused = granted.decision.effects.breakthrough is False or not message.manner.breakthrough
        return excepted and not refused

    def _note_call(self, event_id: int, caller: tuple[str, int], now: Now) -> bool:
        """Remember a call, and return whether it follows another from the same caller."""
        last = self._calls.pop(caller, _Call(0, -math.inf, is_second=False))
        if last.event_id == event_id and now.boot < last.at + SAME_CALL_SECONDS:
            is_second = last.is_second
        else:
            is_second = now.boot <= last.at + SECOND_CALL_SECONDS
        self._calls[caller] = _Call(event_id, now.boot, is_second)
        if len(self._calls) > REMEMBERED_CALLS:
            del self._calls[next(iter(self._calls))]
        return is_second

    def _rationed(self, event_id: int, cue: Cue, now: Now, *, short: bool) -> Cue:
        """Limit unpinned senders to one ring or wake a minute. Any more become single sounds."""
        if not cue.ring_seconds and not cue.wake:
            return cue
        seconds = min(cue.ring_seconds, UNPINNED_RING_SECONDS) if short else cue.ring_seconds
        since_last = now.boot - self._unpinned_at
        if since_last >= UNPINNED_PAUSE_SECONDS:
            self._unpinned_id, self._unpinned_at = event_id, now.boot
            return cue._replace(ring_seconds=seconds)
        if event_id == self._unpinned_id and since_last < seconds:
            # An app that updates its ringing card keeps the rest of that ring.
            return cue._replace(ring_seconds=seconds - since_last, wake=False)
        kind = CueKind.NOTIFICATION if cue.ring_seconds else cue.kind
        return cue._replace(kind=kind, ring_seconds=0.0, wake=False)


class _Floods:
    """Silences all but the first event of a flood, and any event more urgent than the flood."""

    def __init__(self) -> None:
        self._by_program: dict[str, tuple[float, Urgency]] = {}
        self._latest = -math.inf, Urgency.LOW

    def limited(self, cue: Cue, program: str, urgency: Urgency, now: Now) -> Cue | None:
        if cue.audible and self._is_in_flood(program, urgency, now) and not cue.ring_seconds:
            return cue._replace(audible=False) if cue.wake else None
        return cue

    def _is_in_flood(self, program: str, urgency: Urgency, now: Now) -> bool:
        at, flood = self._by_program.get(program, (-math.inf, urgency))
        if now.boot < at + SAME_PROGRAM_SECONDS and urgency <= flood:
            self._by_program[program] = now.boot, flood
            return True  # without updating `_latest`, so other programs are still heard
        oldest = now.boot - SAME_PROGRAM_SECONDS
        recent = {each: last for each, last in self._by_program.items() if last[0] > oldest}
        self._by_program = recent | {program: (now.boot, urgency)}
        at, flood = self._latest
        follows = now.boot < at + ANY_PROGRAM_SECONDS and urgency <= flood
        self._latest = now.boot, flood if follows else urgency
        return follows


def _why_no_banner(granted: Grant, *, muted: bool, held_by_dnd: bool) -> str:
    message, effects = granted.message, granted.decision.effects
    if effects.block:
        return "blocked"
    if message.ongoing:
        return ""
    if effects.mute:
        return "rule"
    if muted:
        return "muted"
    if held_by_dnd:
        return "dnd"
    if message.manner.quiet:
        return "quiet"
    return "low" if message.urgency is Urgency.LOW and effects.mute is None else ""
