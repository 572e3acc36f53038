"""Copies of an event: reduced for Earlier or the disk, or adjusted to a changed clock."""

import math

from .events import (
    Actions,
    Event,
    Keeping,
    Look,
    Message,
    Ring,
    Sender,
    Source,
    Terms,
    Trust,
    Window,
)
from .eviction import is_waiting
from .names import PRIVATE_SOURCE

TRACE = Source("", PRIVATE_SOURCE, None, Trust.UNKNOWN)


def text_only(event: Event, *, unread: bool, persist: bool) -> Event:
    """The event as Earlier keeps it: without buttons, pictures, a banner or a ring."""
    message = event.message
    plain = Message(
        message.summary,
        message.body,
        message.tag,
        category=message.category,
        group=message.group,
        links=message.links,
        priority=message.priority,
        urgency=message.urgency,
        first_urgency=message.first_urgency,
        private=message.private,
        look=Look(message.look.progress, message.look.level),
        # Rules match on the app's id, and are applied again if the event is restored.
        window=Window(app_id=message.window.app_id, wm_class=message.window.wm_class),
        manner=message.manner,
        keeping=message.keeping,
    )
    times = event.alert, event.timestamp, event.since_boot
    return Event(event.id, event.sender, plain, *times, unread, Terms(persist=persist))


def unanswerable(message: Message) -> Message:
    """Return the message without its actions and pid, which need the sender to be running."""
    return message._replace(actions=Actions(), window=message.window._replace(pid=None))


def detached(event: Event, stale_at: float) -> Event:
    """Return a copy that is cut off from its sender, which can neither update nor hear of it."""
    keeping = event.message.keeping
    was_transient = keeping.transient or keeping.was_transient
    message = unanswerable(event.message)._replace(
        tag=None,
        ongoing=False,
        look=event.message.look._replace(level=False),
        connection=None,
        keeping=Keeping(storable=keeping.storable, was_transient=was_transient),
    )
    return event._replace(message=message, expires=math.inf, stale_at=stale_at, detached=True)


def for_disk(event: Event) -> Event | None:
    """Return the part of an event that may be written to disk, or None if no part may.

    An unread event whose text may not be written becomes a trace: a placeholder that keeps the time
    and priority, but no text or sender.
    """
    message = event.message
    if event.terms.persist and not message.look.level:
        copy = text_only(event, unread=event.unread, persist=True)
        if message.keeping.durable or (is_waiting(event) and not message.connection):
            # Keep the buttons: a pinned sender can be told of a button press after a reboot, though
            # a D-Bus app cannot.
            image = message.look.image
            # A reboot deletes picture files.
            icon = None if image and image.startswith("/") else image
            look = Look(message.look.progress, image=icon, hint=message.look.hint)
            ongoing = message.ongoing and message.keeping.durable
            whole = copy.message._replace(
                key=message.key, ongoing=ongoing, look=look, actions=message.actions
            )
            copy = copy._replace(message=whole)
    elif event.unread:
        nothing = Message("", priority=message.priority, urgency=message.urgency)
        times = event.alert, event.timestamp, event.since_boot
        copy = Event(event.id, Sender(TRACE, "", ""), nothing, *times)
    else:
        return None
    ring = event.ring._replace(until=0.0)
    return copy._replace(
        ring=ring, expires=event.expires, stale_at=event.stale_at, detached=event.detached
    )


def shifted(event: Event, seconds: float) -> Event:
    """An event from an earlier boot, with its times on this boot's clock."""
    return event._replace(
        since_boot=event.since_boot + seconds,
        expires=event.expires + seconds,
        ring=event.ring._replace(
            again_at=event.ring.again_at + seconds, snoozed_at=event.ring.snoozed_at + seconds
        ),
    )


def snooze_by_clock(ring: Ring, epoch: float, step: float) -> Ring:
    """Return the ring with its snooze adjusted to a newly known or changed wall clock.

    A snooze from before a reboot also counts the time that the device was off.
    """
    if ring.snoozed_at > 0:
        return ring._replace(snoozed_until=ring.snoozed_until + step)
    return ring._replace(again_at=min(ring.again_at, ring.snoozed_until - epoch))


def true_since_boot(event: Event, epoch: float | None) -> float:
    """Return when an event arrived, on this boot's clock, counting the time the device was off.

    Only the wall clock can measure the time off. That clock may be far behind after a boot, so it
    is allowed to make an event older, but never newer.
    """
    if event.since_boot > 0:
        return event.since_boot
    return min(event.since_boot, math.inf if epoch is None else event.timestamp - epoch)


def expired_while_off(event: Event, epoch: float, boot: float) -> bool:
    time_off = event.since_boot - true_since_boot(event, epoch)
    return time_off > 0 and event.expires - time_off <= boot


def with_clock_moved(event: Event, seconds: float) -> Event:
    """The event with its timestamp corrected, if this boot's clock made that timestamp."""
    if event.since_boot <= 0 or event.message.keeping.age:
        return event
    return event._replace(timestamp=max(0, round(event.timestamp + seconds)))
