"""What the owner does: reading, dismissing, answering, snoozing, leaving and coming back.

The head of socket/presence.py explains what counts as read.
"""

import math
from collections.abc import Container, Iterable
from operator import attrgetter

from ...wire.errors import Refused
from ...wire.limits import EVENTS, LONGEST_PREVIEW_SECONDS, WAITING
from . import copies
from .core import Model
from .cues import CueKind, kind_of
from .earlier import Entry
from .events import Banner, Event, Now, PreviewLevel, Reason, Ring, Terms
from .presence import DND

AWAY_REASONS = 8  # the most reasons for being away at one time; every state lists them all
# The longest that the pointer holds a banner up, in case the pointer is never seen to leave.
HELD_SECONDS = 10 * LONGEST_PREVIEW_SECONDS
RELEASED_SECONDS = 2.0
REVEALED_SECONDS = 10.0


class Reading:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._history = model.history
        self._earlier = model.earlier

    def can_see(self) -> bool:
        """Whether the owner could read the screen. Do Not Disturb does not prevent that."""
        return set(self._model.away()) <= {DND}

    def shown(self, ids: Iterable[int], now: Now) -> None:
        """Mark as read the events whose text was on the screen, unless the owner is away."""
        for each in ids if self.can_see() else ():
            self._read(each, now)

    def latest(self, *, dismissible: bool = False) -> Event:
        """The last event to have alerted."""
        events = [e for e in self._history.ranked() if not (dismissible and e.message.ongoing)]
        if not events:
            raise Refused("event-gone", "there are no notifications")
        return max(events, key=attrgetter("alert"))

    def dismiss(self, event_id: int, now: Now) -> None:
        if entry := self._earlier.missed.get(event_id):
            self._earlier.mark_read(entry, now.boot, Reason.DISMISSED)
            return
        event = self._history.get(event_id)
        if event.message.ongoing:
            raise Refused("critical-retained")
        stops_ring = event.ring.until > now.awake
        self._model.close(event, Reason.DISMISSED, now, missed=stops_ring and _is_unseen(event))

    def dismiss_all(self, now: Now, ids: Container[int] | None = None) -> int:
        """Dismiss every event, or those with these ids. Returns how many remain."""
        for event in sorted(self._history.ranked(), key=attrgetter("alert")):
            if not event.message.ongoing and (ids is None or event.id in ids):
                self.dismiss(event.id, now)
        return len(self._history.ranked())

    def dismiss_missed(self, now: Now) -> None:
        for entry_id in list(self._earlier.missed):
            self.dismiss(entry_id, now)

    def restore(self, now: Now, entry_id: int | None = None) -> int:
        """Bring an entry back from Earlier, on a banner. By default, the last one dismissed."""
        if entry_id is None:
            dismissed = (each for each in self._earlier if each.ending is Reason.DISMISSED)
            entry = max(dismissed, key=attrgetter("serial"), default=None)
        else:
            entry = self._earlier.get(entry_id)
        if not entry or not self._bring_back(entry, now):
            problem = "nothing has been dismissed" if entry_id is None else "it is not in Earlier"
            raise Refused("event-gone", problem)
        seconds = self._model.config.banner_seconds
        banner, alert = Banner(seconds, now.awake + seconds), self._history.last_alert + 1
        self._model.update(entry.id, alert=alert, unread=False, banner=banner)
        return entry.id

    def restore_missed(self, now: Now) -> None:
        """Bring back the newest missed entries, as many as history has room for."""
        room = max(0, EVENTS - len(self._history.ranked()))
        for entry in list(reversed(self._earlier.missed.values()))[:room]:
            self._bring_back(entry, now)

    def clear(self, entries: list[Entry]) -> None:
        for entry in entries:
            self._earlier.erase(entry)

    def reset_dropped(self) -> None:
        self._history.set_notes(self._history.notes._replace(dropped=0))

    def opened(self, event_id: int, now: Now, *, by_button: bool = False) -> None:
        """Note that the owner acted on a card: stop its ring, and mark it read.

        It stays unread if the owner only pressed a button on a banner that hid the text.
        """
        event = self._history.get(event_id)
        if event.ring.snoozed:
            raise Refused("event-gone", "it is snoozed")
        on_banner = event.banner.until > now.awake or event.banner.stays
        offers_buttons = on_banner and (event.ring.until or event.message.actions.public_buttons)
        if not (by_button and offers_buttons and _is_unseen(event)):
            self._read(event_id, now)
        banner = event.banner._replace(stays=False)
        self._model.update(event_id, error=None, ring=Ring(), banner=banner)

    def answered(self, event_id: int, now: Now) -> None:
        """Close a card whose response has reached its sender, unless it is ongoing or resident."""
        event = self._history.events.get(event_id)
        if event and not event.message.ongoing and not event.message.actions.resident:
            self._model.close(event, Reason.DISMISSED, now, missed=event.unread)

    def snooze(self, event_id: int, seconds: float, now: Now) -> None:
        event = self._history.get(event_id)
        if event.message.ongoing:
            raise Refused("critical-retained")
        if not event.ring.snoozed and len(self._history.snoozed()) >= WAITING:
            raise Refused("invalid-request", f"{WAITING} cards are snoozed already")
        ring = Ring(again_at=now.boot + seconds, snoozed=True)
        ring = ring._replace(snoozed_at=now.boot, snoozed_until=now.wall + seconds)
        self._model.update(event_id, unread=True, ring=ring, banner=Banner(event.banner.seconds))

    def unsnooze(self, event_id: int, now: Now) -> None:
        """Put a snoozed card back in view, with no alert."""
        event = self._history.get(event_id)
        if event.ring.snoozed:
            expires = max(event.expires, now.boot + event.banner.seconds)
            self._model.update(event_id, ring=Ring(), expires=expires)

    def silence(self, now: Now) -> None:
        """Stop every current ring and its repeats. The banners stay, with their buttons."""
        for event in self._model.ringing(now):
            self._model.update(event.id, ring=Ring(until=now.awake))

    def quiet(self, now: Now) -> None:
        """Stop the current rings, but let them repeat later, as the owner cannot see the cards."""
        for event in self._model.ringing(now):
            self._model.update(event.id, ring=event.ring._replace(until=now.awake))

    def hide(self, event_id: int | None, now: Now) -> None:
        """End one banner, or all of them."""
        if event_id is None and self._model.welcome_until() > now.awake:
            self._history.set_presence(self._history.presence._replace(back_at_alert=0))
        for event in list(self._history.ranked()):
            if event_id not in (None, event.id):
                continue
            if event.message.is_brief():
                self._model.close(event, Reason.EXPIRED, now)
            elif event.banner.until > now.awake or event.banner.stays:
                banner = event.banner._replace(until=0.0, stays=False)
                self._model.update(event.id, banner=banner, ring=Ring())

    def hold(self, event_id: int, held: bool, now: Now) -> None:
        """Keep a banner up while the pointer is on it, or end it soon after the pointer leaves."""
        self._prolong(event_id, HELD_SECONDS if held else RELEASED_SECONDS, now)

    def reveal(self, event_id: int, now: Now) -> Event:
        """Give the owner time to read a banner that they have tapped."""
        event = self._history.get(event_id)
        if event not in self._model.banners(now):
            raise Refused("event-gone", "it is not on the banner")
        self._prolong(event_id, max(REVEALED_SECONDS, event.banner.seconds), now)
        return self._history.get(event_id)

    def leave(self, reason: str, seconds: float, now: Now) -> None:
        presence = self._history.presence
        reports = {**presence.reports, reason: now.boot + seconds}
        if len(reports) > AWAY_REASONS:
            raise Refused("invalid-request", f"there are {AWAY_REASONS} reasons already; end one")
        self._history.set_presence(presence._replace(reports=reports))

    def come_back(self, reason: str | None) -> None:
        presence = self._history.presence
        reports = {each: at for each, at in presence.reports.items() if reason not in (None, each)}
        self._history.set_presence(presence._replace(reports=reports))

    def set_dark(self, dark: bool) -> None:
        if dark != self._history.presence.dark:
            self._history.set_presence(self._history.presence._replace(dark=dark))

    def _read(self, event_id: int, now: Now) -> None:
        event = self._history.events.get(event_id)
        if event and event.unread and not event.ring.snoozed:
            ring = event.ring._replace(left=0, again_at=math.inf)
            self._model.update(event_id, unread=False, ring=ring)
            self._model.tell(event, None, now)
        elif entry := self._earlier.missed.get(event_id):
            self._earlier.mark_read(entry, now.boot)

    def _prolong(self, event_id: int, seconds: float, now: Now) -> None:
        """Make a banner end this many seconds from now. The sender's own timeout still holds."""
        event = self._history.get(event_id)
        if event.banner.until > now.awake:
            until = max(now.awake + seconds, event.ring.until)
            self._model.update(event_id, banner=event.banner._replace(until=until))
            if event.message.is_brief() and not event.message.keeping.ttl:
                self._model.update(event_id, expires=now.boot + seconds)

    def _bring_back(self, entry: Entry, now: Now) -> bool:
        """Move an entry to history, without buttons, under the settings now in force."""
        if not (text := self._earlier.text(entry)):
            return False
        granted = self._model.grant(text.sender, text.message)
        terms = Terms(granted.preview, granted.breakthrough, persist=granted.persist)
        self._earlier.erase(entry)
        self._history.put(
            copies.detached(text, self._model.default_expiry(now))._replace(terms=terms)
        )
        return True


def _is_unseen(event: Event) -> bool:
    """Whether the event is unread and its banner hid the text.

    This is False for a call, so that a call that the owner answers or declines is not missed.
    """
    is_hidden = event.unread and event.terms.preview is not PreviewLevel.TEXT
    return is_hidden and kind_of(event.message) is not CueKind.CALL
