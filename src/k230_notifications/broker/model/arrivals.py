"""From a granted message to an event, with the times at which its banner, ring and card end."""

import math

from ...wire.limits import LONGEST_PREVIEW_SECONDS
from .alerting import Plan
from .cues import RING_AGAIN_SECONDS
from .events import Banner, Event, Message, Now, Ring, Sender, Terms, Urgency
from .policy import Grant
from .rules import Config


def new_event(
    ids: tuple[int, int],
    sender: Sender,
    granted: Grant,
    plan: Plan,
    config: Config,
    now: Now,
    default_expiry: float,
) -> Event:
    """Make a new event, or an update that alerts. `ids` are the event's id and its alert number."""
    message, (event_id, alert) = granted.message, ids
    seconds = max(plan.ring_seconds, _banner_seconds(granted, config))
    terms = Terms(
        granted.preview,
        plan.breakthrough,
        bool(granted.decision.effects.keep),
        granted.persist,
        granted.decision.matched,
        plan.why_no_banner,
        plan.why_no_cue,
        bool(plan.ring_seconds),
    )
    return Event(
        event_id,
        sender,
        message,
        alert,
        timestamp=max(0, int(now.wall - message.keeping.age)),
        since_boot=now.boot - message.keeping.age,
        unread=not message.look.level,
        terms=terms,
        banner=Banner(seconds, 0.0 if plan.why_no_banner else now.awake + seconds, plan.stays),
        ring=_ring(plan.ring_seconds and now.awake + plan.ring_seconds, plan.rings_left, now),
        expires=_senders_limit(message, seconds, now),
        stale_at=_default_limit(message, default_expiry),
    )


def updated(
    old: Event, sender: Sender, granted: Grant, config: Config, now: Now, default_expiry: float
) -> Event:
    """The event with new content, and no new alert."""
    terms = old.terms._replace(
        preview=granted.preview,
        breakthrough=old.terms.breakthrough or granted.breakthrough,
        keep=bool(granted.decision.effects.keep),
        persist=granted.persist,
        rules=granted.decision.matched,
    )
    return old._replace(
        sender=sender,
        message=granted.message,
        terms=terms,
        expires=_senders_limit(granted.message, _banner_seconds(granted, config), now),
        stale_at=_default_limit(granted.message, default_expiry),
        error=None,
    )


def again(event: Event, fresh: Event, now: Now) -> Event:
    """Return the event, set to alert again. `fresh` is a new event made from the same message."""
    snoozed = event.ring.snoozed
    return event._replace(
        alert=fresh.alert,
        unread=True,
        terms=fresh.terms._replace(persist=event.terms.persist, keep=event.terms.keep),
        banner=fresh.banner,
        ring=_ring(fresh.ring.until, fresh.ring.left if snoozed else event.ring.left - 1, now),
        # The sender's timeout may have passed during the snooze, so extend it for the banner.
        expires=max(event.expires, now.boot + fresh.banner.seconds) if snoozed else event.expires,
        stale_at=fresh.stale_at,
    )


def _banner_seconds(granted: Grant, config: Config) -> float:
    asked = min(granted.message.manner.banner_seconds or 0, LONGEST_PREVIEW_SECONDS)
    seconds = granted.decision.effects.duration or asked or config.banner_seconds
    return min(seconds, granted.message.keeping.ttl or math.inf)


def _ring(until: float, rings_left: int, now: Now) -> Ring:
    return Ring(until, rings_left, now.boot + RING_AGAIN_SECONDS if rings_left else math.inf)


def _senders_limit(message: Message, on_banner: float, now: Now) -> float:
    """When the sender's own timeout ends the event, whether or not the owner is there."""
    return now.boot + (on_banner if message.is_brief() else message.keeping.ttl or math.inf)


def _default_limit(message: Message, default_expiry: float) -> float:
    lasts = message.keeping.ttl or message.ongoing or message.urgency is Urgency.CRITICAL
    return math.inf if lasts else default_expiry
