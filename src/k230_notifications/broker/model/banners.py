"""Which events are on the banner."""

import math

from .controls import Controls
from .events import Event, Now


def on_banner(
    ranked: list[Event], controls: Controls, dnd: bool, now: Now, *, staying: bool
) -> list[Event]:
    """Return the events on the banner: ringing ones first, then the rest in history's order.

    With `staying`, calls and critical events whose banner time has passed are included. They come
    last, so that they cover no new banner on a screen with room for one.
    """
    awake = now.awake
    live = [event for event in ranked if event.banner.until > awake or event.message.ongoing]
    if staying:
        live += [
            event
            for event in ranked
            if event.banner.stays and event.banner.until <= awake and not event.message.ongoing
        ]
    if dnd or controls.muted:
        live = [event for event in live if _passes(event, controls, dnd, now)]
    if ringing := [event for event in live if event.ring.until > awake]:
        return ringing + [event for event in live if event.ring.until <= awake]
    return live


def next_end(live: list[Event], now: Now) -> float:
    """Return when the next of these events' banners or rings ends, on the awake clock."""
    ends = [event.banner.until for event in live if not event.message.ongoing]
    ends += [event.ring.until for event in live]
    return min([end for end in ends if end > now.awake], default=math.inf)


def _passes(event: Event, controls: Controls, dnd: bool, now: Now) -> bool:
    is_muted = controls.is_muted(event.sender.source, now.wall)
    return event.message.ongoing or ((event.terms.breakthrough or not dnd) and not is_muted)
