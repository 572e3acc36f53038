"""What the owner does: reading, dismissing, answering, snoozing, leaving and coming back."""

import math
from collections import deque
from collections.abc import Iterable

from ...wire.errors import Refused
from ...wire.limits import EVENTS, LONGEST_PREVIEW_SECONDS
from . import copies
from .banners import PolledBanner
from .core import Model
from .events import Event, Now, PreviewLevel, Reason
from .history import Stored
from .presence import DND

AWAY_REASONS = 8  # at once; they are in every state
HELD_SECONDS = 10 * LONGEST_PREVIEW_SECONDS  # in case the pointer is never seen to leave
RELEASED_SECONDS = 2.0

_ANSWERED = {"ring_until": 0.0, "rings_left": 0, "again_at": math.inf}


class Reading:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._history = model.history
        self._dismissed: deque[Event] = deque(maxlen=EVENTS)
        self._polled = PolledBanner()
        self._newly_read: list[Event] = []

    def can_see(self) -> bool:
        """Under Do Not Disturb the owner can still open the shade and read."""
        return set(self._model.away()) <= {DND}

    def shown(self, event_ids: Iterable[int], last_alert: float = math.inf) -> None:
        """Their text was on the screen. That reads them only if somebody was there.

        One that has alerted since `last_alert` has new text, which was not.
        """
        for event_id in event_ids if self.can_see() else ():
            event = self._history.events.get(event_id)
            if not event or event.alert <= last_alert:
                self._read(event_id)

    def polled(self, now: Now) -> int | None:
        """The event whose banner a polling shell has now shown for its time, if any."""
        first = next(iter(self._model.banners(now)), None)
        first = first if first and self.can_see() else None
        return first.id if self._polled.has_run(first, now) and first else None

    def take_newly_read(self) -> list[Event]:
        events, self._newly_read = self._newly_read, []
        return events

    def latest(self, *, dismissible: bool = False) -> Event:
        """The last to have alerted."""
        events = [e for e in self._history.ranked() if not (dismissible and e.message.ongoing)]
        if not events:
            raise Refused("event-gone", "there are no notifications")
        return max(events, key=lambda event: event.alert)

    def dismiss(self, event_id: int, now: Now) -> None:
        if event_id in self._model.missed.entries:
            self._model.missed.remove(event_id)
            return
        event = self._history.get(event_id)
        if event.message.ongoing:
            raise Refused("critical-retained")
        self._model.close(event, Reason.DISMISSED, now)
        self._dismissed.append(event)

    def dismiss_all(self, now: Now) -> int:
        """Returns how many remain."""
        for event in sorted(self._history.ranked(), key=lambda event: event.alert):
            if not event.message.ongoing:
                self.dismiss(event.id, now)
        return len(self._history.ranked())

    def restore(self, now: Now) -> int:
        """The last one dismissed. Its sender was told that it closed, so its buttons stay gone."""
        if not self._dismissed:
            raise Refused("event-gone", "nothing has been dismissed")
        copy = copies.inert(self._dismissed.pop(), self._model.an_hour_on(now))
        seconds = self._model.config.banner_seconds
        restored = copy._replace(
            message=copy.message._replace(image=None, icon_file=None),  # the copies are deleted
            alert=self._history.last_alert + 1,
            unread=False,
            preview_seconds=seconds,
            preview_until=now.awake + seconds,
        )
        self._history.apply(Stored(restored))
        return restored.id

    def opened(self, event_id: int) -> None:
        """The owner acted on it, and the card stays."""
        if self._history.get(event_id).snoozed:
            raise Refused("event-gone", "it is snoozed")
        self._read(event_id)
        self._model.update(event_id, error=None, **_ANSWERED)

    def answered(self, event_id: int, now: Now) -> None:
        """Its sender has been told of the owner's response."""
        event = self._history.events.get(event_id)
        if event and not event.message.ongoing and not event.message.resident:
            self._model.close(event, Reason.DISMISSED, now)

    def snooze(self, event_id: int, seconds: float, now: Now) -> None:
        if self._history.get(event_id).message.ongoing:
            raise Refused("critical-retained")
        self._model.update(event_id, **_ANSWERED, preview_until=0.0, stale_at=math.inf)
        self._model.update(event_id, snoozed=True, unread=True, again_at=now.boot + seconds)

    def silence(self, now: Now) -> None:
        """The banner stays, for its buttons."""
        for event in self._model.ringing(now):
            self._model.update(event.id, **_ANSWERED)
            if event.preview is PreviewLevel.TEXT:
                self._read(event.id)

    def quiet(self, now: Now) -> None:
        for event in self._model.ringing(now):
            self._model.update(event.id, ring_until=now.awake)

    def hide(self, event_id: int | None, now: Now) -> None:
        if event_id is None and self._model.welcome_until() > now.awake:
            self._history.apply(self._history.presence._replace(back_at_alert=0))
        for event in list(self._history.ranked()):
            if event_id not in (None, event.id):
                continue
            if event.message.transient:
                self._model.close(event, Reason.EXPIRED, now)
            elif event.preview_until > now.awake:
                self._model.update(event.id, preview_until=now.awake, **_ANSWERED)

    def hold(self, event_id: int, held: bool, now: Now) -> None:
        """Keep a banner up under the pointer. Its sender's own timeout still holds."""
        event = self._history.get(event_id)
        if event.preview_until > now.awake:
            seconds = HELD_SECONDS if held else RELEASED_SECONDS
            until = max(now.awake + seconds, event.ring_until)
            self._model.update(event_id, preview_until=until)
            if event.message.transient and not event.message.ttl:
                self._model.update(event_id, expires=now.boot + seconds)

    def clear_missed(self, through: float = math.inf) -> None:
        missed = self._model.missed
        for entry in [entry for entry in missed.entries.values() if entry.serial <= through]:
            missed.remove(entry.id)
        self._history.apply(self._history.notes._replace(dropped=0))

    def leave(self, reason: str, seconds: float, now: Now) -> None:
        presence = self._history.presence
        reports = {**presence.reports, reason: now.boot + seconds}
        if len(reports) > AWAY_REASONS:
            raise Refused("invalid-request", f"there are {AWAY_REASONS} reasons already; end one")
        self._history.apply(presence._replace(reports=reports))

    def come_back(self, reason: str | None) -> None:
        presence = self._history.presence
        reports = {each: at for each, at in presence.reports.items() if reason not in (None, each)}
        self._history.apply(presence._replace(reports=reports))

    def set_dark(self, dark: bool) -> None:
        if dark != self._history.presence.dark:
            self._history.apply(self._history.presence._replace(dark=dark))

    def _read(self, event_id: int) -> None:
        event = self._history.events.get(event_id)
        if event and event.unread and not event.snoozed:
            self._model.update(event_id, unread=False, rings_left=0, again_at=math.inf)
            self._newly_read.append(event)
        elif event_id in self._model.missed.entries:
            self._model.missed.remove(event_id)
