"""The model, joined to the clock, the disk and Sway. Both doors work through this."""

import asyncio
import logging
import os
import time
from collections.abc import Callable
from typing import Self

from ..base import libc
from ..base.language import _
from ..base.stored import Damage
from ..base.wall_timer import WallTimer, boot_time
from ..wire.errors import Refused
from ..wire.limits import EVENTS
from .identity.pins import Pins
from .model.controls import Controls
from .model.core import Alert, Model
from .model.events import SYSTEM, Event, Message, Now, Reason, Sender
from .model.history import Closed, Stored
from .model.names import reserved_names
from .model.pacing import Pacing
from .model.reading import Reading
from .model.rules import Config
from .model.views import Views
from .model.windows import names_a_window
from .storage.pictures import Pictures
from .storage.store import Store
from .sway.screen import Screen
from .sway.windows import SwayWindows

_ITSELF = Sender(SYSTEM, "", SYSTEM.id)

log = logging.getLogger(__name__)


class Broker:
    """Wrap each change in `with`: it gives the time, and afterwards makes the change known."""

    def __init__(self, store: Store, pictures: Pictures) -> None:
        self.model = Model(store.history, store.missed, Config(), store.controls)
        self.reading = Reading(self.model)
        self.views = Views(self.model)
        self.store = store
        self.pictures = pictures
        self.sway = SwayWindows(self.publish_soon)
        self.screen = Screen(self._set_dark, self.reading.can_see)
        self.pins: Pins = {}
        self.reserved_names: frozenset[str] = frozenset()
        self.on_alert: list[Callable[[Alert], None]] = []
        self.on_read: list[Callable[[Event], None]] = []
        self.on_close: list[Callable[[Event, Reason], None]] = []
        self.on_configure: list[Callable[[], None]] = []
        self.on_change: list[Callable[[], None]] = []
        self._loop = asyncio.get_running_loop()
        self._timer = WallTimer(self.publish_soon)
        self._publishing = False
        self._pacing = Pacing()

    def __enter__(self) -> Now:
        return self.now()

    def __exit__(self, *_: object) -> None:
        self._commit()

    def by_owner(self) -> Self:
        """For a change that only a person makes, which shows that somebody is there."""
        self.screen.owner_came()
        return self

    def now(self) -> Now:
        """The time, with everything that was due by then already done."""
        if self.model.config.quiet_hours:
            time.tzset()  # the owner may have changed zone
        self._now = Now(time.time(), boot_time(), time.monotonic())
        self.model.advance(self._now)
        self._commit()
        return self._now

    def configure(self, config: Config, pins: Pins) -> None:
        self.model.config = config
        self.pins = pins
        self.reserved_names = reserved_names(pins.values())
        for configured in self.on_configure:
            configured()
        self._reconsider()
        if not config.persist or any(rule.effects.persist is False for rule in config.rules):
            self.store.take_missed_off_disk(self.model.may_persist, self._now)

    def set_controls(self, controls: Controls) -> None:
        self.model.controls = controls
        self._reconsider()
        try:
            self.store.save_controls(controls)
        except OSError as error:
            log.error("cannot save the switches: %s", error)
            raise Refused("not-saved") from error

    def tell_of(self, damage: Damage) -> None:
        self.tell_owner(damage.summary, damage.body, damage.tag)

    def history(self, *, for_a_shell: bool) -> bytes:
        """A shell that polls reports nothing, so its polls stand for what it has shown."""
        self._keep_up_with_sway(with_windows=True)
        now = self.now()
        if for_a_shell and (shown := self.reading.polled(now)):
            last_alert = self.model.history.last_alert
            self.screen.if_unlocked(lambda: self._read_on_banner(shown, last_alert))
        return self.views.history(self.sway.windows, now)

    def state(self, *, with_events: bool) -> bytes:
        self._keep_up_with_sway(with_windows=with_events)
        return self.views.state(self.sway.windows, self.now(), with_events=with_events)

    def publish_soon(self) -> None:
        """At once after a lull; in a burst, once for many changes."""
        if not self._publishing:
            self._publishing = True
            wait = self._pacing.not_before - time.monotonic()
            if wait > 0:
                self._loop.call_later(wait, self._publish)
            else:
                self._loop.call_soon(self._publish)

    def stop(self) -> None:
        self.store.save(self.now(), everything=True)

    def _keep_up_with_sway(self, *, with_windows: bool) -> None:
        self.screen.keep_up()
        events = self.model.history.events.values()
        if with_windows and any(names_a_window(event.message) for event in events):
            self.sway.keep_up()

    def _reconsider(self) -> None:
        with self as now:
            self.model.reconsider({source.id for source in self.pins.values()}, now)
        self.publish_soon()

    def _set_dark(self, dark: bool) -> None:
        with self:
            self.reading.set_dark(dark)
        self.now()  # the presence clock stops or starts here, and not at the next request

    def _read_on_banner(self, event_id: int, last_alert: int) -> None:
        with self:
            self.reading.shown([event_id], last_alert)

    def tell_owner(self, summary: str, body: str, tag: str) -> None:
        with self as now:
            self.model.accept(_ITSELF, Message(summary, body, tag, private=False), now)

    def _commit(self) -> None:
        if not self.store.is_behind():
            return
        for change in self.store.commit(self._now):
            if isinstance(change, Closed):
                for closed in self.on_close:
                    closed(change.event, change.reason)
            elif isinstance(change, Stored) and names_a_window(change.event.message):
                self.sway.check(change.event.message)
        for event in self.reading.take_newly_read():
            for read in self.on_read:
                read(event)
        if len(self.model.history.events) > EVENTS:
            self._loop.call_soon(self._evict)
        self.publish_soon()

    def _evict(self) -> None:
        os.sched_yield()
        self.now()

    def _publish(self) -> None:
        os.sched_yield()  # on one core, the sender would get its reply only after the shade drew
        now = self.now()
        self._publishing = False
        self._pacing.published(self.model.history.revision, self.model.history.last_id, now.awake)
        for changed in self.on_change:
            changed()
        for alert in self.model.take_alerts():
            for alerted in self.on_alert:
                alerted(alert)
        if self.store.schedule.due <= now.awake:
            self._save(now)
        wait = min(self.model.seconds_to_next_change(now), self.store.schedule.due - now.awake)
        self._timer.set(now.wall + wait)
        self.pictures.sweep()

    def _save(self, now: Now) -> None:
        was_failing = self.store.saving_fails
        self.store.save(now)
        libc.malloc_trim()  # of what the last few seconds' work has freed
        if self.store.saving_fails and not was_failing:
            body = _("A restart would lose them. Make room in {folder}, or make it writable.")
            summary = _("Unread notifications cannot be saved")
            self.tell_owner(summary, body.format(folder=self.store.folder), "unsaved")
