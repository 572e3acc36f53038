"""Lesser copies of an event: for Earlier, for the disk, and for another boot's clock."""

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
        # The owner's rules are applied again if it is restored, and they look at these.
        window=Window(app_id=message.window.app_id, wm_class=message.window.wm_class),
        manner=message.manner,
        keeping=message.keeping,
    )
    times = event.alert, event.timestamp, event.since_boot
    return Event(event.id, event.sender, plain, *times, unread, Terms(persist=persist))


def unanswerable(message: Message) -> Message:
    """The message without all that needs its sender to be running."""
    return message._replace(actions=Actions(), window=message.window._replace(pid=None))


def detached(event: Event, stale_at: float) -> Event:
    """A card to read, which its sender can no longer update and will not hear of again."""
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
    """What may outlast a reboot. None if nothing does.

    An unread event whose text may not be written leaves a trace: that something arrived, and when.
    """
    message = event.message
    if event.terms.persist and not message.look.level:
        copy = text_only(event, unread=event.unread, persist=True)
        if message.keeping.durable or (is_waiting(event) and not message.connection):
            # A pinned sender can hear of a press after a reboot. A D-Bus app cannot.
            image = message.look.image
            icon = None if image and image.startswith("/") else image  # copies are in memory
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
    """The ring once the wall clock is known or set. A snooze counts the time switched off."""
    if ring.snoozed_at > 0:
        return ring._replace(snoozed_until=ring.snoozed_until + step)
    return ring._replace(again_at=min(ring.again_at, ring.snoozed_until - epoch))


def true_since_boot(event: Event, epoch: float | None) -> float:
    """When it arrived on this boot's clock, counting the time that the device was off.

    Only the wall clock knows that time, and it may start far behind, so it only ever adds age.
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
