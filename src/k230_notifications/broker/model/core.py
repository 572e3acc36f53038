"""An event's life: arrival, updates, its banner, and the ways it ends."""

import math
from collections.abc import Container

from ...wire.errors import Refused
from ...wire.limits import EVENTS, HISTORY_SECONDS, PREVIEW_SECONDS
from .controls import Controls, Dnd
from .events import Closed, Event, KeyUsed, Message, Now, Reason, Sender, Stored, Trust
from .history import History
from .policy import Grant, grant
from .rules import Config


class Model:
    def __init__(self, history: History, config: Config, controls: Controls) -> None:
        self.history = history
        self.config = config
        self.controls = controls

    def accept(
        self,
        sender: Sender,
        asked: Message,
        now: Now,
        *,
        replacing: Event | None = None,
        quietly: bool = False,
    ) -> int:
        """Add an event, or update the one it replaces or shares a tag with. Returns its id."""
        granted = grant(sender, asked, self.config)
        earlier = replacing or self.history.tagged(sender.owner, asked.tag)
        event = self._new_event(earlier.id if earlier else None, sender, granted, now)
        if granted.blocked:
            self.history.apply(Closed(event, Reason.BLOCKED))
            return event.id
        if not earlier:
            self._make_room(sender)
        elif quietly and event.message.priority <= earlier.message.priority:
            event = event._replace(
                alert=earlier.alert,
                timestamp=earlier.timestamp,
                since_boot=earlier.since_boot,
                preview_until=earlier.preview_until,
            )
        self.history.apply(Stored(event))
        return event.id

    def id_for_key(self, owner: str, key: str) -> int | None:
        return self.history.keys.get(owner, {}).get(key)

    def use_key(self, owner: str, key: str, event_id: int) -> None:
        self.history.apply(KeyUsed(owner, key, event_id))

    def dismiss(self, event_id: int) -> None:
        event = self.history.get(event_id)
        if event.message.ongoing:
            raise Refused("critical-retained")
        self.history.apply(Closed(event, Reason.DISMISSED))

    def dismiss_all(self) -> int:
        """Returns how many remain."""
        for event in self._events():
            if not event.message.ongoing:
                self.dismiss(event.id)
        return len(self.history.events)

    def withdraw(self, event: Event, now: Now) -> None:
        self._close(event, Reason.WITHDRAWN, now, leave_copy=event.keep)

    def answered(self, event_id: int) -> None:
        """Its sender has been told of a tap or a button."""
        if event := self.history.events.get(event_id):
            if event.message.ongoing or event.message.resident:
                self.set_error(event_id, None)
            else:
                self.dismiss(event_id)

    def set_error(self, event_id: int, error: str | None) -> None:
        event = self.history.events.get(event_id)
        if event and event.error != error:
            self.history.apply(Stored(event._replace(error=error)))

    def hide_previews(self, now: Now) -> None:
        for event in self._events():
            if event.message.transient:
                self.history.apply(Closed(event, Reason.EXPIRED))
            elif event.preview_until > now.awake:
                self.history.apply(Stored(event._replace(preview_until=now.awake)))

    def expire(self, now: Now) -> None:
        while event := self.history.expired(now.boot):
            # An app's timeout is for its banner. With no banner, the owner has yet to see it.
            unseen = event.message.connection is not None and not event.preview_until
            leave_copy = (event.keep or unseen) and not event.message.transient
            self._close(event, Reason.EXPIRED, now, leave_copy=leave_copy)

    def release_unpinned(self, pinned_ids: Container[str], now: Now) -> None:
        """Nobody can resolve an ongoing event whose pin is gone, so let the owner dismiss it."""
        for event in self._events():
            source, message = event.sender.source, event.message
            if message.ongoing and source.trust is Trust.PINNED and source.id not in pinned_ids:
                expires = min(event.expires, now.boot + HISTORY_SECONDS)
                released = event._replace(message=message._replace(ongoing=False), expires=expires)
                self.history.apply(Stored(released))

    def dnd(self, now: Now) -> Dnd:
        return self.controls.dnd(self.config.quiet_hours, now.wall)

    def previews(self, now: Now) -> tuple[Event | None, Event | None]:
        """The event on the banner, and the one that it holds back if it is ongoing."""
        silent = self.dnd(now).active
        live = (
            event
            for event in self.history.ranked()
            if event.message.ongoing
            or (event.preview_until > now.awake and self._may_show(event, silent))
        )
        first = next(live, None)
        if not first or not first.message.ongoing:
            return first, None
        return first, next((event for event in live if not event.message.ongoing), None)

    def seconds_to_next_change(self, now: Now) -> float:
        """Infinite if nothing will change by itself."""
        waits = [self.dnd(now).next_change - now.wall, self.history.next_expiry() - now.boot]
        waits += [
            e.preview_until - now.awake for e in self.previews(now) if e and not e.message.ongoing
        ]
        return min(waits)

    def _events(self) -> list[Event]:
        return list(self.history.events.values())

    def _may_show(self, event: Event, silent: bool) -> bool:
        muted = event.sender.source.id in self.controls.muted
        return not muted and (event.breakthrough or not silent)

    def _new_event(self, event_id: int | None, sender: Sender, granted: Grant, now: Now) -> Event:
        event = Event(
            id=event_id or self.history.last_id + 1,
            sender=sender,
            message=granted.message,
            alert=self.history.last_alert + 1,
            timestamp=max(0, int(now.wall)),
            since_boot=now.boot,
            preview_until=now.awake + PREVIEW_SECONDS,
            expires=now.boot + _lifetime(granted.message),
            breakthrough=granted.breakthrough,
            keep=granted.keep,
        )
        if granted.muted or not self._may_show(event, self.dnd(now).active):
            return event._replace(preview_until=0.0)
        return event

    def _make_room(self, newcomer: Sender) -> None:
        if len(self.history.events) >= EVENTS:
            victim = self.history.holdings.choose_victim(newcomer)
            if victim is None:
                raise Refused("history-full")
            self.history.apply(Closed(victim, Reason.EVICTED))

    def _close(self, event: Event, reason: Reason, now: Now, *, leave_copy: bool) -> None:
        self.history.apply(Closed(event, reason))
        if leave_copy and (expires := event.since_boot + HISTORY_SECONDS) > now.boot:
            self.history.apply(Stored(_inert(event)._replace(expires=expires)))


def _lifetime(message: Message) -> float:
    if message.transient:
        return min(message.ttl or PREVIEW_SECONDS, PREVIEW_SECONDS)
    return message.ttl or (math.inf if message.ongoing else HISTORY_SECONDS)


def _inert(event: Event) -> Event:
    """A copy to read, which its sender can no longer reach and will not hear of again."""
    message = event.message._replace(
        tag=None, ongoing=False, buttons=(), tap=False, transient=False, connection=None
    )
    sender = event.sender._replace(owner="")
    return event._replace(sender=sender, message=message, preview_until=0.0, keep=False, error=None)
