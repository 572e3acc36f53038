"""The life of an event: its arrival, its updates, the passing of time, and its end.

An event is a notification, and the owner is the person who uses the device. "History" is the list
of live events, each shown as a card. It holds 64, not counting the "waiting" ones below. "Earlier"
is an archive of up to 5,000 entries, each holding the text of an event that has left history. A
full history evicts an event to make room.

    accepted ──────────► history ──────────► Earlier ──────────► gone

The broker can only guess whether the owner is present, or has read something. A wrong guess must
leave the owner a way to find the text. So an event normally leaves history through `close`, which
puts its text in Earlier. An unread entry there is called "missed".

| How the event left history                       | Its entry | Kept for | Survives a reboot |
| it expired or was evicted while unread           | missed    | 7 days   | yes               |
| it was a call, and ended unanswered              | missed    | 7 days   | yes               |
| the owner stopped its ring with the text unseen  | missed    | 7 days   | yes               |
| it expired or was evicted after being read       | read      | a day    | yes               |
| dismissed, acted on, closed by its app, replaced | read      | a day    | no                |

An example of the third row: an alarm rings, its pop-up banner hides the text for privacy, and the
owner dismisses the banner to stop the noise. Whatever the row, text that is barred from the disk,
such as a message sent as private, does not survive a reboot.

Text can be erased sooner than the table says in three ways:

- On request. The owner clears Earlier, or a sender that the owner has declared trusted ("pinned")
  withdraws its event, or a rule blocks the event. A rule is a filter that the owner writes in
  broker.toml: it matches events, by app or text for example, and says how to treat them.
- An update that changes a progress bar's value (a "step") overwrites the text before it.
- A full Earlier drops one entry for each new one, read entries first, and counts them as dropped.

By default an event expires after one hour, counting only the time that the owner is present. For
example, a chat app sends "Hi", replaces it with "Hi again", and then closes it. History is empty,
and Earlier has both texts for a day. Had nobody read or closed it, "Hi again" would have expired
after that hour, and been missed.

A trusted sender can mark a card `durable`, which makes the broker responsible for it: the sender
may then forget the card, or exit. The broker saves the card before it replies to the sender. When
the owner responds, say by pressing a button, the broker keeps the "notice" (its message that
reports the response) until the sender acknowledges it.

Some events still need the owner's answer, and are called "waiting": a snoozed event, a durable card
with buttons or a reply field, an unread event that rang, and a trusted sender's unread reminder,
alarm or call. They stay in history, but have a separate limit of 64 and no one-hour expiry. So only
other waiting events can evict them.

The model has no clock, socket or file. It is given the time, and a function that fetches the text
of an entry in Earlier. It leaves three things for its caller to take: changes to store, outcomes to
report to senders, and alerts for the speaker and the screen.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Container
from typing import Literal, NamedTuple

from ...wire.errors import Refused
from ...wire.limits import EVENTS, HISTORY_SECONDS
from . import arrivals, banners, copies, cues
from .alerting import Alerter
from .controls import Controls
from .cues import Cue, CueKind
from .earlier import Earlier, Entry
from .events import (
    Banner,
    Event,
    Message,
    Now,
    Reason,
    Response,
    Ring,
    Sender,
    Source,
    Terms,
    Trust,
)
from .eviction import is_waiting
from .explanation import Endings
from .history import History, KeptNotice, KeyUse, key_digest
from .notices import Outcome
from .policy import Grant, grant
from .presence import DARK, DND
from .rules import Command, Config

CLOCK_STEP_SECONDS = 2.0  # a smaller change of the wall clock is ignored as drift

Known = Literal["unread", "read", "gone"]


class Alert(NamedTuple):
    """A cue (sound, ring or screen wake) and rules' commands, to run once we have replied."""

    event: Event
    cue: Cue | None
    commands: tuple[Command, ...]


class Model:
    """Moves events into history and on to Earlier. Call `advance` before any other method."""

    def __init__(
        self, history: History, earlier: Earlier, config: Config, controls: Controls
    ) -> None:
        self.history = history
        self.earlier = earlier
        self.config = config
        self.controls = controls
        # Reasons why the owner is away, each with the number of open connections that report it.
        self.held_away: Counter[str] = Counter()
        self.endings = Endings()
        self.dnd = Controls().dnd({}, 0)
        self.outcomes: list[Outcome] = []
        self._alerter = Alerter()
        self._alerts: list[Alert] = []

    # What senders do

    def accept(
        self,
        sender: Sender,
        asked: Message,
        now: Now,
        *,
        replacing: Event | None = None,
        quietly: bool = False,
    ) -> int:
        """Add an event, or update the one it replaces or shares a tag with. Returns its id.

        History may then be one event over its limit, until the next `advance` evicts one.
        """
        history, granted = self.history, self.grant(sender, asked)
        message, decision = granted.message, granted.decision
        old = replacing or history.tagged(sender.identity, message.tag)
        if not old and history.is_full():
            raise Refused("history-full")
        if old and quietly and message.priority <= old.message.priority:
            event = arrivals.updated(
                old, sender, granted, self.config, now, self.default_expiry(now)
            )
        else:
            event_id = old.id if old else history.last_id + 1
            event, cue = self._alerting(event_id, sender, granted, now, old)
            if cue or decision.commands:
                self._alerts.append(Alert(event, cue, decision.commands))
        history.put(event)
        history.urgent |= message.keeping.durable
        self._remember_key(event)
        if old:
            self._keep_replaced_words(old, message, now)
        elif entry := self.earlier.tagged(sender.identity, message.tag):
            self.replace_entry(entry, message, now)
        if decision.effects.block:
            self.erase(event, Reason.BLOCKED, now)
        return event.id

    def resolve(self, sender: Sender, asked: Message, now: Now) -> int:
        """Close a card with a final text, which goes straight to Earlier. Returns the text's id."""
        old = self.history.tagged(sender.identity, asked.tag)
        last = old or self.earlier.tagged(sender.identity, asked.tag)
        quiet = asked._replace(manner=asked.manner._replace(quiet=True), ongoing=False)
        event_id = self.accept(sender, quiet, now, quietly=True)
        if event := self.history.events.get(event_id):
            self.close(event, Reason.WITHDRAWN, now, missed=last is None or last.unread)
        return event_id

    def known(self, identity: str, key: str) -> tuple[int, Known] | None:
        """Return the id and state of the event that was accepted with this retry key, or None."""
        if not (use := self.history.keys.get(key_digest(identity, key))):
            return None
        event = self.history.events.get(use.event_id)
        return use.event_id, "gone" if not event else "unread" if event.unread else "read"

    def replace_entry(self, entry: Entry, message: Message, now: Now) -> None:
        """Apply an update to an entry in Earlier: mark the old text read, or else erase it.

        The old text is erased if it is unreadable, or the update repeats it or is a progress step.
        """
        text = self.earlier.text(entry)
        if not text or message.has_words_of(text.message) or message.is_step_from(text.message):
            self.earlier.erase(entry)
        else:
            self.earlier.mark_read(entry, now.boot, Reason.REPLACED)

    def withdraw(self, identity: str, id_or_tag: int | str, now: Now) -> bool:
        """Erase a pinned sender's card and its entries in Earlier. Returns whether any matched.

        If one of the owner's rules sets `keep` for a card, the card is closed instead of erased.
        """
        own = [e for e in self.history.events.values() if e.sender.identity == identity]
        events = [e for e in own if id_or_tag in (e.id, e.message.tag) and not e.detached]
        entries = [
            entry
            for entry in self.earlier
            if id_or_tag in (entry.event_id, entry.tag) and entry.holder.identity == identity
        ]
        for event in events:
            (self.close if event.terms.keep else self.erase)(event, Reason.WITHDRAWN, now)
        for entry in entries:
            self.earlier.erase(entry)
        return bool(events or entries)

    def withdraw_all(
        self, identity: str, matches: Callable[[Event], bool], now: Now, *, everything: bool
    ) -> None:
        """Erase a pinned sender's matching cards and entries, and the notices kept about them."""
        history, erased = self.history, set()
        for event in list(history.events.values()):
            if event.sender.identity == identity and matches(event):
                self.erase(event, Reason.WITHDRAWN, now)
                erased.add(event.id)
        for entry in [entry for entry in self.earlier if entry.holder.identity == identity]:
            if (text := self.earlier.text(entry)) and matches(text):
                self.earlier.erase(entry)
                erased.add(entry.event_id)
        for receipt, notice in history.notices_for(identity).items():
            if everything or notice["id"] in erased:
                history.drop_notice(receipt)

    def acknowledge(self, identity: str, receipt: int) -> None:
        if receipt in self.history.notices_for(identity):
            self.history.drop_notice(receipt)

    # The ways out of history

    def close(self, event: Event, reason: Reason, now: Now, *, missed: bool = False) -> None:
        """Move an event's text to Earlier, and tell its sender."""
        self.history.remove(event.id)
        self.tell(event, reason, now)
        if not missed and self._outlives(event, reason, now):
            copy = copies.detached(event, self.default_expiry(now))
            ring = event.ring if event.ring.snoozed else Ring()
            self.history.put(copy._replace(banner=Banner(), ring=ring))
            return
        ran_out = reason in (Reason.EXPIRED, Reason.EVICTED)
        is_unanswered = _is_call(event) and (event.unread or event.banner.stays)
        missed = (
            missed
            or (event.unread and ran_out)
            or (is_unanswered and reason is not Reason.DISMISSED)
        )
        persist = event.terms.persist and (missed or ran_out)
        text = copies.text_only(event, unread=missed, persist=persist)
        self._count_dropped(self.earlier.add(text, event.id, reason, now.boot))
        self.endings.note(event, reason, text)

    def erase(self, event: Event, reason: Reason, now: Now) -> None:
        self.history.remove(event.id)
        self.tell(event, reason, now)
        self.endings.note(event, reason, None)

    def tell(self, event: Event, what: Reason | Response | None, now: Now) -> None:
        """Queue an outcome for the event's sender. A `what` of None means that the event was read.

        The sender of a `durable` card may not be running. So a response, or a closing that the
        sender did not ask for, is also stored until the sender acknowledges it.
        """
        if event.detached:
            return
        history, outcome = self.history, Outcome(event, what)
        if event.message.keeping.durable and what not in (None, Reason.WITHDRAWN):
            # Starting from the clock keeps receipts unique even if the store is lost.
            receipt = max(history.notes.last_receipt + 1, int(now.wall * 1000))
            outcome = Outcome(event, what, receipt, int(now.wall))
            history.set_notes(history.notes._replace(last_receipt=receipt))
            kept = KeptNotice(event.sender.identity, outcome.notice(), event.terms.persist)
            history.keep_notice(receipt, kept)
        self.outcomes.append(outcome)

    def update(self, event_id: int, **fields: object) -> None:
        """Change an event's fields, if the event is still in history."""
        event = self.history.events.get(event_id)
        if event and (changed := event._replace(**fields)) != event:  # type: ignore[arg-type]
            self.history.put(changed)

    # The passing of time

    def advance(self, now: Now) -> None:
        """Do whatever has become due."""
        history = self.history
        self._follow_clock(now)
        self.dnd = self.controls.dnd(self.config.quiet_hours, now.wall)
        self._follow_presence(now)
        if now.boot >= history.due_boot or history.presence.clock(now) >= history.due_present:
            for event in list(history.events.values()):
                self._advance_event(event, now)
            history.recount_deadlines()
        while part := history.overfull():
            newcomer = history.events[next(reversed(part.worths))]
            self.close(part.victim(newcomer), Reason.EVICTED, now)
        if self.earlier.next_expiry() <= now.boot:
            self._count_dropped(self.earlier.expire(now.boot))

    def seconds_to_next_change(self, now: Now) -> float:
        """How long the broker may sleep. Infinite if nothing will change by itself."""
        history = self.history
        history.recount_deadlines()
        on_boot_clock = history.due_boot, history.presence.next_lapse(), self.earlier.next_expiry()
        waits = [min(on_boot_clock) - now.boot, self.dnd.next_change - now.wall]
        waits += [mute.period.end - now.wall for mute in self.controls.mutes(now.wall).values()]
        if history.presence.since is not None:
            waits.append(history.due_present - history.presence.clock(now))
        ends = self.welcome_until(), banners.next_end(self.banners(now), now)
        return min(waits + [end - now.awake for end in ends if end > now.awake])

    def reconsider(self, pinned_ids: Container[str], now: Now) -> None:
        """Apply changed settings, and a changed set of trusted senders, to history's events."""
        for event in list(self.history.events.values()):
            source, message, terms = event.sender.source, event.message, event.terms
            granted = self.grant(event.sender, message)
            persist = terms.persist and granted.persist
            self.update(event.id, terms=terms._replace(preview=granted.preview, persist=persist))
            is_unpinned = source.trust is Trust.PINNED and source.ids[-1] not in pinned_ids
            if message.ongoing and is_unpinned:
                # Its sender is no longer pinned and cannot end it, so let the owner dismiss it.
                released = message._replace(ongoing=False)
                self.update(event.id, message=released, stale_at=self.default_expiry(now))

    def reconsider_earlier(self) -> None:
        """Take off the disk the entries that a new `persist = false` covers."""
        config = self.config
        if config.persist and not any(rule.effects.persist is False for rule in config.rules):
            return
        for text in filter(None, map(self.earlier.text, self.earlier)):
            allowed = self.grant(text.sender, text.message).persist
            if text.terms.persist and not allowed and text.sender.source != copies.TRACE:
                self.earlier.rewrite(text._replace(terms=Terms(persist=False)))

    # Questions

    def grant(self, sender: Sender, asked: Message) -> Grant:
        return grant(sender, asked, self.config, self.controls)

    def take_alerts(self) -> list[Alert]:
        alerts, self._alerts = self._alerts, []
        return alerts

    def banners(self, now: Now, *, staying: bool = True) -> list[Event]:
        ranked = self.history.ranked()
        return banners.on_banner(ranked, self.controls, self.dnd.active, now, staying=staying)

    def ringing(self, now: Now) -> list[Event]:
        return [event for event in self.banners(now) if event.ring.until > now.awake]

    def has_unread(self) -> bool:
        return bool(self.earlier.missed) or any(event.unread for event in self.history.ranked())

    def next_alert_at(self) -> float:
        """Return when a snooze next ends or an unanswered ring repeats, on the boot clock."""
        return min((each.ring.again_at for each in self.history.events.values()), default=math.inf)

    def sources_seen(self) -> list[Source]:
        """The sources in history and in Earlier, newest first."""
        latest: dict[str, Entry] = {}
        for entry in self.earlier.newest_first():
            latest.setdefault(entry.holder.source_id, entry)
        texts = filter(None, map(self.earlier.text, itertools.islice(latest.values(), EVENTS)))
        sources: dict[str, Source] = {}
        for event in (*reversed(self.history.events.values()), *texts):
            sources.setdefault(event.sender.source.id, event.sender.source)
        return [source for source in sources.values() if source != copies.TRACE][:EVENTS]

    def away(self) -> list[str]:
        """Each reason why the owner counts as away."""
        presence = self.history.presence
        own = [DARK] * presence.dark + [DND] * self.dnd.active
        return list(dict.fromkeys([*own, *presence.reports, *self.held_away]))

    def welcome_until(self) -> float:
        """Return when to stop showing a returning owner what arrived while they were away.

        The time is on the awake clock, and is 0 if there is nothing to show.
        """
        presence = self.history.presence
        if presence.since is None or presence.back_at_alert <= presence.left_at_alert:
            return 0.0
        return presence.since + self.config.banner_seconds

    def default_expiry(self, now: Now) -> float:
        """Return the time an hour from now, on the clock that runs while the owner is present."""
        return self.history.presence.clock(now) + HISTORY_SECONDS

    def _alerting(
        self, event_id: int, sender: Sender, granted: Grant, now: Now, old: Event | None = None
    ) -> tuple[Event, Cue | None]:
        """Make a new event, or an update that alerts again, and choose its cue."""
        message = granted.message
        # An update of a progress bar makes no sound, unless the card has been read and the update
        # changes the text but not the value.
        has_bar = old and None not in (old.message.look.progress, message.look.progress)
        is_progress = bool(old and has_bar and (old.unread or not message.rewords(old.message)))
        plan = self._alerter.plan(
            event_id, sender, granted, self.controls, self.dnd.active, now, is_progress=is_progress
        )
        ids, expiry = (event_id, self.history.last_alert + 1), self.default_expiry(now)
        event = arrivals.new_event(ids, sender, granted, plan, self.config, now, expiry)
        if not plan.why_no_banner and self._takes_offer(granted):
            event = event._replace(banner=event.banner._replace(offer=True))
        return event, plan.cue

    def _outlives(self, event: Event, reason: Reason, now: Now) -> bool:
        """Whether a snooze or a `keep` rule holds an event in history after its app ended it."""
        if reason not in (Reason.EXPIRED, Reason.WITHDRAWN):
            return False
        if event.ring.snoozed:
            return not _is_call(event)
        return event.terms.keep and not event.message.is_brief() and not self._is_stale(event, now)

    def _remember_key(self, event: Event) -> None:
        if key := event.message.key:
            use = KeyUse(event.id, event.sender.identity if event.terms.persist else "")
            self.history.remember_key(key_digest(event.sender.identity, key), use)

    def _keep_replaced_words(self, old: Event, message: Message, now: Now) -> None:
        if not message.has_words_of(old.message) and not message.is_step_from(old.message):
            text = copies.text_only(old, unread=False, persist=False)
            text = text._replace(id=self.history.new_id())
            self._count_dropped(self.earlier.add(text, old.id, Reason.REPLACED, now.boot))

    def _advance_event(self, event: Event, now: Now) -> None:
        if event.expires <= now.boot and not event.ring.snoozed:
            self.close(event, Reason.EXPIRED, now)
        elif event.ring.again_at <= now.boot:
            self._alert_again(event, now)
        elif self._is_stale(event, now) and is_waiting(event):
            self.update(event.id, stale_at=self.default_expiry(now))
        elif self._is_stale(event, now):
            self.close(event, Reason.EXPIRED, now)

    def _alert_again(self, event: Event, now: Now) -> None:
        """Alert anew for an event whose snooze is over, or whose ring nobody answered."""
        asked = event.message._replace(manner=event.message.manner._replace(quiet=False))
        fresh, cue = self._alerting(event.id, event.sender, self.grant(event.sender, asked), now)
        again = arrivals.again(event, fresh, now)
        self.history.put(again)
        self._alerts.append(Alert(again, cue, ()))

    def _takes_offer(self, granted: Grant) -> bool:
        """Return whether this banner should offer to show text on banners, and record the offer.

        The offer is made once, on the first banner to hide its text because nobody has chosen.
        """
        notes = self.history.notes
        if notes.offered or not granted.undecided or granted.message.look.level:
            return False
        self.history.set_notes(notes._replace(offered=True))
        return True

    def _is_stale(self, event: Event, now: Now) -> bool:
        return event.stale_at <= self.history.presence.clock(now)

    def _count_dropped(self, more: int) -> None:
        if more:
            notes = self.history.notes
            self.history.set_notes(notes._replace(dropped=notes.dropped + more))

    def _follow_presence(self, now: Now) -> None:
        history = self.history
        if history.presence.reports and history.presence.next_lapse() <= now.boot:
            history.set_presence(history.presence.without_lapsed(now))
        presence = history.presence
        is_away = presence.dark or self.dnd.active or presence.reports or self.held_away
        if is_away and presence.since is not None:
            history.set_presence(presence.left(now, history.last_alert))
        elif not is_away and presence.since is None:
            history.set_presence(presence.came_back(now, history.last_alert))

    def _follow_clock(self, now: Now) -> None:
        """After the wall clock is set, correct this boot's timestamps, snoozes and expiries."""
        before, epoch = self.history.epoch, now.wall - now.boot
        if before is not None and abs(epoch - before) <= CLOCK_STEP_SECONDS:
            return
        self.history.set_epoch(epoch)
        step = 0.0 if before is None else epoch - before
        for event in list(self.history.events.values()):
            self.update(event.id, timestamp=copies.with_clock_moved(event, step).timestamp)
            self.update(event.id, ring=copies.snooze_by_clock(event.ring, epoch, step))
            if copies.expired_while_off(event, epoch, now.boot):
                self.update(event.id, expires=now.boot)
        for entry in self.earlier if step else ():
            if entry.arrived > 0 and (text := self.earlier.text(entry)):
                self.earlier.rewrite(copies.with_clock_moved(text, step))


def _is_call(event: Event) -> bool:
    return bool(event.message.category) and cues.kind_of(event.message) is CueKind.CALL
