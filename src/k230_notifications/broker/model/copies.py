"""Lesser copies of an event: to read only, for the disk, and after a reboot."""

import math

from .events import Event, Message, Sender, Source, Trust
from .names import PRIVATE_SOURCE

TRACE = Source("", PRIVATE_SOURCE, None, Trust.UNKNOWN)


def text_only(event: Event) -> Event:
    """Without buttons, pictures, a banner, or a way back to its sender."""
    message = event.message
    plain = Message(
        message.summary,
        message.body,
        message.tag,
        message.category,
        message.priority,
        message.private,
        group=message.group,
        urgency=message.urgency,
        key=message.key,
        links=message.links,
        storable=message.storable,
    )
    return Event(
        event.id,
        event.sender,
        plain,
        event.alert,
        event.timestamp,
        event.since_boot,
        event.unread,
        event.preview,
        breakthrough=event.breakthrough,
        persist=event.persist,
    )


def unanswerable(message: Message) -> Message:
    """Without all that needs its sender to be there."""
    return message._replace(buttons=(), tap=False, reply=None, pid=None)


def inert(event: Event, stale_at: float) -> Event:
    """A card to read, which its sender can no longer reach and will not hear of again."""
    message = unanswerable(event.message)._replace(
        tag=None, ongoing=False, transient=False, connection=None
    )
    return text_only(event)._replace(
        sender=event.sender._replace(owner=""), message=message, stale_at=stale_at
    )


def for_disk(event: Event) -> Event:
    """Itself, or only a trace: that something arrived, and when."""
    if event.persist:
        return event
    asked = event.message
    return Event(
        event.id,
        Sender(TRACE, "", ""),
        Message("", priority=asked.priority, urgency=asked.urgency, key=asked.key),
        event.alert,
        event.timestamp,
        event.since_boot,
        expires=event.expires,
        stale_at=event.stale_at,
        rings_left=event.rings_left,
        again_at=event.again_at,
        snoozed=event.snoozed,
    )


def after_reboot(event: Event, uptime: float) -> Event:
    """`uptime` is how long the earlier boot is known to have lasted."""
    copy, app = text_only(event), event.message
    return copy._replace(
        message=copy.message._replace(app_id=app.app_id, wm_class=app.wm_class),
        since_boot=event.since_boot - uptime,
        expires=event.expires - uptime,
        stale_at=event.stale_at,
        rings_left=event.rings_left,
        again_at=event.again_at - uptime,
        snoozed=event.snoozed,
        restored=True,
    )


def true_since_boot(event: Event, epoch: float | None) -> float:
    """Only the wall clock knows how long the device was off, and it may start far behind."""
    if event.since_boot > 0:
        return event.since_boot
    return min(event.since_boot, math.inf if epoch is None else event.timestamp - epoch)


def expired_while_off(event: Event, epoch: float, boot: float) -> bool:
    time_off = event.since_boot - true_since_boot(event, epoch)
    return time_off > 0 and event.expires - time_off <= boot


def with_clock_moved(event: Event, seconds: float) -> Event:
    """The newer reading of the clock is the one to believe, for whatever came in this boot."""
    if event.since_boot <= 0 or event.message.age:
        return event
    return event._replace(timestamp=max(0, round(event.timestamp + seconds)))
