"""An event's arrival and updates, the passing of time, and the ways in which it ends.

What the owner does to it is in `reading.py`.
"""

import math
from collections import Counter
from collections.abc import Container
from typing import Literal, NamedTuple

from ...wire.errors import Refused
from ...wire.limits import EVENTS, HISTORY_SECONDS
from . import banners, copies, cues, lifetimes
from .controls import Controls
from .cues import Cue, CueLimiter
from .events import Event, Message, Now, PreviewLevel, Reason, Sender, Source, Trust
from .explanation import Endings
from .history import Closed, History, KeyUsed, Stored
from .missed import MissedList
from .policy import Grant, grant
from .presence import DARK, DND
from .resends import Resends
from .rules import Command, Config

CLOCK_STEP_SECONDS = 2.0  # a smaller change is drift

Known = Literal["unread", "read", "gone"]


class Alert(NamedTuple):
    """What is to be done outside the model, once the sender has its reply."""

    event: Event
    cue: Cue | None
    commands: tuple[Command, ...]


class Model:
    """Call `advance` before anything else that takes the time."""

    def __init__(
        self, history: History, missed: MissedList, config: Config, controls: Controls
    ) -> None:
        self.history = history
        self.missed = missed
        self.config = config
        self.controls = controls
        self.held_away: Counter[str] = Counter()  # the reasons of reporters that are connected
        self.endings = Endings()
        self.resends = Resends()
        self.dnd = Controls().dnd(None, 0)
        self._limiter = CueLimiter()
        self._alerts: list[Alert] = []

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

        History may then hold one too many. The next `advance` evicts, after the sender's reply.
        """
        history = self.history
        granted = grant(sender, asked, self.config, self.controls)
        message, decision = granted.message, granted.decision
        earlier = replacing or history.tagged(sender.owner, message.tag)
        event_id = earlier.id if earlier else history.last_id + 1
        if not earlier and history.evictable.is_empty() and len(history.events) >= EVENTS:
            raise Refused("history-full")

        if earlier and quietly and message.priority <= earlier.message.priority:
            event = self._updated(earlier, sender, granted, now)
        else:
            is_progress = bool(earlier and None not in (earlier.message.progress, message.progress))
            event, cue = self._alerting(event_id, sender, granted, now, is_progress=is_progress)
            if cue or decision.commands:
                self._alerts.append(Alert(event, cue, decision.commands))
        if message.key:
            history.apply(KeyUsed(sender.owner, message.key, event_id))
        if decision.effects.block:
            self.close(event, Reason.BLOCKED, now)
        else:
            history.apply(Stored(event))
            if entry := self.missed.tagged(sender.owner, message.tag):
                self.missed.remove(entry.id)
            if (original := self.resends.take_original(sender, message)) and original != event_id:
                self.withdraw_own(sender.owner, original, now)
        return event_id

    def repeat(self, sender: Sender, asked: Message, now: Now) -> tuple[int, Known] | None:
        """None unless its key is known. It fills in what a reboot took, and no more."""
        history = self.history
        event_id = history.keys.get(sender.owner, {}).get(asked.key or "")
        if event_id is None:
            return None
        granted = grant(sender, asked._replace(quiet=True), self.config, self.controls)
        event, resumable = history.events.get(event_id), history.notes.resumable
        if event and event.restored and event.message.key == asked.key:
            history.apply(Stored(self._updated(event, sender, granted, now)))
        elif event_id in resumable:
            rest = tuple(each for each in resumable if each != event_id)
            history.apply(history.notes._replace(resumable=rest))
            if not history.tagged(sender.owner, asked.tag) and not granted.decision.effects.block:
                event, _ = self._alerting(event_id, sender, granted, now)
                history.apply(Stored(event := event._replace(unread=False)))
        return event_id, "gone" if not event else "unread" if event.unread else "read"

    def withdraw(self, event: Event, now: Now) -> None:
        self.close(event, Reason.WITHDRAWN, now)

    def withdraw_own(self, owner: str, id_or_tag: int | str, now: Now) -> bool:
        """From history and from the missed list. False if the owner has it in neither."""
        if isinstance(id_or_tag, str):
            event = self.history.tagged(owner, id_or_tag)
            entry = self.missed.tagged(owner, id_or_tag)
        else:
            event, entry = self.history.events.get(id_or_tag), self.missed.entries.get(id_or_tag)
            event = event if event and event.sender.owner == owner else None
            entry = entry if entry and entry.owner == owner else None
        if event:
            self.withdraw(event, now)
        if entry:
            self.missed.remove(entry.id)
        return bool(event or entry)

    def close(self, event: Event, reason: Reason, now: Now) -> None:
        """The one way out of history, so that nothing unread can slip away."""
        self.history.apply(Closed(event, reason))
        kept = event.keep and not event.message.transient and not event.message.level
        ran_out = reason in (Reason.EXPIRED, Reason.EVICTED)
        missed = False
        if kept and reason in (Reason.EXPIRED, Reason.WITHDRAWN) and not self._is_stale(event, now):
            self.history.apply(Stored(copies.inert(event, self.an_hour_on(now))))
        elif ran_out and event.unread:
            self._count_dropped(self.missed.add(copies.text_only(event), now.boot))
            missed = True
        self.endings.note(event, reason, missed=missed)

    def update(self, event_id: int, **fields: object) -> None:
        """Change an event, if it is still there."""
        event = self.history.events.get(event_id)
        if event and (changed := event._replace(**fields)) != event:  # type: ignore[arg-type]
            self.history.apply(Stored(changed))

    def advance(self, now: Now) -> None:
        """Do whatever has become due."""
        history = self.history
        self._follow_clock(now)
        self.dnd = self.controls.dnd(self.config.quiet_hours, now.wall)
        self._follow_presence(now)
        while len(history.events) > EVENTS:
            newcomer = next(reversed(history.events.values()))
            self.close(history.evictable.victim(newcomer), Reason.EVICTED, now)
        if now.boot >= history.due_boot or history.presence.clock(now) >= history.due_present:
            for event in list(history.events.values()):
                if event.expires <= now.boot or self._is_stale(event, now):
                    self.close(event, Reason.EXPIRED, now)
                elif event.again_at <= now.boot:
                    self._alert_again(event, now)
            history.recount_deadlines()
        if self.missed.entries:
            self._count_dropped(self.missed.expire(now.boot))

    def seconds_to_next_change(self, now: Now) -> float:
        """Infinite if nothing will change by itself."""
        history = self.history
        history.recount_deadlines()
        on_boot_clock = history.due_boot, history.presence.next_lapse(), self.missed.next_expiry()
        waits = [min(on_boot_clock) - now.boot, self.dnd.next_change - now.wall]
        waits += [mute.period.end - now.wall for mute in self.controls.mutes(now.wall).values()]
        if history.presence.since is not None:
            waits.append(history.due_present - history.presence.clock(now))
        ends = self.welcome_until(), banners.next_end(self.banners(now), now)
        return min(waits + [end - now.awake for end in ends if end > now.awake])

    def take_alerts(self) -> list[Alert]:
        alerts, self._alerts = self._alerts, []
        return alerts

    def banners(self, now: Now) -> list[Event]:
        return banners.on_banner(self.history.ranked(), self.controls, self.dnd.active, now)

    def ringing(self, now: Now) -> list[Event]:
        return [event for event in self.banners(now) if event.ring_until > now.awake]

    def sources_seen(self) -> list[Source]:
        sources = [event.sender.source for event in reversed(self.history.events.values())]
        return list({source.id: source for source in sources}.values())

    def has_unread(self) -> bool:
        return bool(self.missed.entries) or any(event.unread for event in self.history.ranked())

    def next_alert_at(self) -> float:
        return self.history.earliest("again_at")

    def away(self) -> list[str]:
        """Each reason why the owner counts as away."""
        presence = self.history.presence
        own = [DARK] * presence.dark + [DND] * self.dnd.active
        return list(dict.fromkeys([*own, *presence.reports, *self.held_away]))

    def welcome_until(self) -> float:
        """How long an owner who has come back is shown what arrived meanwhile."""
        presence = self.history.presence
        if presence.since is None or presence.back_at_alert <= presence.left_at_alert:
            return 0.0
        return presence.since + self.config.banner_seconds

    def an_hour_on(self, now: Now) -> float:
        return self.history.presence.clock(now) + HISTORY_SECONDS

    def reconsider(self, pinned_ids: Container[str], now: Now) -> None:
        """Apply new rules, switches and pins to the events that are here."""
        for event in list(self.history.events.values()):
            source, message = event.sender.source, event.message
            granted = grant(event.sender, message, self.config, self.controls)
            self.update(
                event.id, preview=granted.preview, persist=event.persist and granted.persist
            )
            if (
                message.ongoing
                and source.trust is Trust.PINNED
                and source.ids[-1] not in pinned_ids
            ):
                # Nobody can resolve it any more, so let the owner dismiss it.
                released = message._replace(ongoing=False)
                self.update(event.id, message=released, stale_at=self.an_hour_on(now))

    def may_persist(self, event: Event) -> bool:
        return grant(event.sender, event.message, self.config, self.controls).persist

    def _alerting(
        self, event_id: int, sender: Sender, granted: Grant, now: Now, *, is_progress: bool = False
    ) -> tuple[Event, Cue | None]:
        message, (effects, matched, _) = granted.message, granted.decision
        muted = self.controls.is_muted(sender.source, now.wall)
        no_banner = (
            "blocked" if effects.block else banners.why_no_banner(granted, muted, self.dnd.active)
        )
        no_cue = no_banner or ("quiet" if message.quiet else "progress" if is_progress else "")
        cue = None
        if not no_cue:
            cue = cues.wanted_cue(sender, message, effects)
            cue = self._limiter.limited(cue, sender, message.urgency, now)
            no_cue = "flood" if not cue else "" if cue.audible else "silent"

        ring = cue.ring_seconds if cue else 0.0
        rings_left = cues.MORE_RINGS.get(cue.kind, 0) if cue and sender.source.verified else 0
        seconds = max(ring, lifetimes.banner_seconds(message, effects, self.config))
        event = Event(
            event_id,
            sender,
            message,
            alert=self.history.last_alert + 1,
            timestamp=max(0, int(now.wall - message.age)),
            since_boot=now.boot - message.age,
            unread=not message.level,
            preview=granted.preview,
            preview_seconds=seconds,
            preview_until=0.0 if no_banner else now.awake + seconds,
            expires=now.boot + lifetimes.senders_seconds(message, seconds),
            stale_at=self.history.presence.clock(now) + lifetimes.default_seconds(message),
            breakthrough=granted.breakthrough,
            keep=bool(effects.keep),
            persist=granted.persist,
            rules=matched,
            why_no_banner=no_banner,
            why_no_cue=no_cue,
            ring_until=ring and now.awake + ring,
            rings_left=rings_left,
            again_at=now.boot + cues.RING_AGAIN_SECONDS if rings_left else math.inf,
            hint=not no_banner and self._takes_hint(sender, granted),
        )
        return event, cue

    def _updated(self, earlier: Event, sender: Sender, granted: Grant, now: Now) -> Event:
        """New content, with no new alert."""
        message, (effects, matched, _) = granted.message, granted.decision
        seconds = lifetimes.banner_seconds(message, effects, self.config)
        default = math.inf if earlier.snoozed else lifetimes.default_seconds(message)
        return earlier._replace(
            sender=sender,
            message=message,
            preview=granted.preview,
            expires=now.boot + lifetimes.senders_seconds(message, seconds),
            stale_at=self.history.presence.clock(now) + default,
            breakthrough=granted.breakthrough,
            keep=bool(effects.keep),
            persist=granted.persist,
            rules=matched,
            restored=False,
            error=None,
        )

    def _alert_again(self, event: Event, now: Now) -> None:
        """A snooze is over, or it rang and nobody came."""
        asked = event.message._replace(quiet=False)
        granted = grant(event.sender, asked, self.config, self.controls)
        fresh, cue = self._alerting(event.id, event.sender, granted, now)
        rings_left = fresh.rings_left if event.snoozed else event.rings_left - 1
        again = fresh._replace(
            message=event.message,
            timestamp=event.timestamp,
            since_boot=event.since_boot,
            expires=event.expires,
            persist=event.persist,
            restored=event.restored,
            rings_left=rings_left,
            again_at=now.boot + cues.RING_AGAIN_SECONDS if rings_left else math.inf,
        )
        self.history.apply(Stored(again))
        self._alerts.append(Alert(again, cue, ()))

    def _takes_hint(self, sender: Sender, granted: Grant) -> bool:
        """The first banner that is private only because the owner has yet to choose."""
        if self.history.notes.hinted or granted.preview is not PreviewLevel.HIDDEN:
            return False
        chosen = self.config.show_previews or self.controls.preview_of(sender.source)
        if chosen or granted.decision.effects.show_previews or granted.message.private:
            return False
        self.history.apply(self.history.notes._replace(hinted=True))
        return True

    def _is_stale(self, event: Event, now: Now) -> bool:
        return event.stale_at <= self.history.presence.clock(now)

    def _count_dropped(self, more: int) -> None:
        if more:
            notes = self.history.notes
            self.history.apply(notes._replace(dropped=notes.dropped + more))

    def _follow_presence(self, now: Now) -> None:
        history = self.history
        if history.presence.reports and history.presence.next_lapse() <= now.boot:
            history.apply(history.presence.without_lapsed(now))
        presence = history.presence
        is_away = presence.dark or self.dnd.active or presence.reports or self.held_away
        if is_away and presence.since is not None:
            history.apply(presence.left(now, history.last_alert))
        elif not is_away and presence.since is None:
            history.apply(presence.came_back(now, history.last_alert))

    def _follow_clock(self, now: Now) -> None:
        history, epoch = self.history, now.wall - now.boot
        before = history.notes.epoch
        if before is None or abs(epoch - before) > CLOCK_STEP_SECONDS:
            history.apply(history.notes._replace(epoch=epoch))
            for event in list(history.events.values()):
                moved = event if before is None else copies.with_clock_moved(event, epoch - before)
                if copies.expired_while_off(moved, epoch, now.boot):
                    moved = moved._replace(expires=now.boot)
                if moved != event:
                    history.apply(Stored(moved))
