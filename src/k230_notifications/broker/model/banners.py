"""Which events are on the banner, and whether a shell that only polls has shown one."""

import math

from .controls import Controls
from .events import Event, Now, PreviewLevel, Urgency
from .policy import Grant

POLL_GAP_SECONDS = 1.5  # the board's shell asks at least once a second
UNPOLLED_SECONDS = 2.0  # so a banner's first and last seconds may pass without a poll


def why_no_banner(granted: Grant, muted: bool, dnd: bool) -> str:
    """Empty if it gets one."""
    message, effects = granted.message, granted.decision.effects
    if message.ongoing:
        return ""
    if effects.mute:
        return "rule"
    if muted:
        return "muted"
    if dnd and not granted.breakthrough:
        return "dnd"
    if message.quiet:
        return "quiet"
    return "low" if message.urgency is Urgency.LOW and effects.mute is None else ""


def on_banner(ranked: list[Event], controls: Controls, dnd: bool, now: Now) -> list[Event]:
    """In the order of history, except that what rings comes first."""
    awake = now.awake
    live = [event for event in ranked if event.preview_until > awake or event.message.ongoing]
    if dnd or controls.muted:
        live = [event for event in live if _passes(event, controls, dnd, now)]
    if ringing := [event for event in live if event.ring_until > awake]:
        return ringing + [event for event in live if event.ring_until <= awake]
    return live


def next_end(live: list[Event], now: Now) -> float:
    """When one of these next leaves the banner or stops ringing, on the awake clock."""
    ends = [event.preview_until for event in live if not event.message.ongoing]
    ends += [event.ring_until for event in live if event.ring_until > now.awake]
    return min(ends, default=math.inf)


def _passes(event: Event, controls: Controls, dnd: bool, now: Now) -> bool:
    is_muted = controls.is_muted(event.sender.source, now.wall)
    return event.message.ongoing or ((event.breakthrough or not dnd) and not is_muted)


class PolledBanner:
    """Such a shell reports nothing. That it kept asking for the banner is the only evidence."""

    def __init__(self) -> None:
        self._alert = 0
        self._first = self._latest = 0.0

    def has_run(self, event: Event | None, now: Now) -> bool:
        """Call at each poll, with the event on the banner if the owner is there to see it."""
        if not event or event.preview is not PreviewLevel.TEXT or event.ring_until:
            self._alert = 0
            return False
        if event.alert != self._alert or now.awake > self._latest + POLL_GAP_SECONDS:
            self._alert, self._first = event.alert, now.awake
        self._latest = now.awake
        enough = max(event.preview_seconds - UNPOLLED_SECONDS, event.preview_seconds / 2)
        return event.unread and now.awake - self._first >= enough
