"""The model, joined to the clock, the disk and Sway. Both doors work through this."""

import asyncio
import logging
import math
import os
import time
from collections.abc import Callable
from pathlib import Path

from ..base.wall_timer import WallTimer, boot_time
from ..wire.errors import Refused
from .identity.pins import Pins
from .model.controls import Controls
from .model.core import Model
from .model.events import SYSTEM, UNKNOWN, Closed, Event, Now, Reason, Stored
from .model.names import APP_PREFIX, claimed_source, reserved_names
from .model.rules import Config
from .model.views import Views
from .model.windows import names_a_window
from .storage.controls import load_controls, save_controls
from .storage.journal import Journal
from .storage.pictures import Pictures
from .sway.client import Sway

MERGE_SECONDS = 0.02  # a frame of the panel; watchers could not show changes any faster
FLOOD_SECONDS = 0.1  # nobody can read a flood, and drawing it would only make it last longer
FLOOD_CHANGES = 10  # merged into one state

log = logging.getLogger(__name__)


class Broker:
    """Wrap each change in `with`: it gives the time, and afterwards makes the change known."""

    def __init__(self, journal: Journal, pictures: Pictures, controls_path: Path) -> None:
        self.model = Model(journal.history, Config(), load_controls(controls_path))
        self.views = Views(self.model)
        self.pictures = pictures
        self.sway = Sway(self._publish_soon)
        self.pins: Pins = {}
        self.reserved_names: frozenset[str] = frozenset()
        self.on_close: list[Callable[[Event, Reason], None]] = []
        self.on_configure: list[Callable[[], None]] = []
        self.on_change: list[Callable[[], None]] = []
        self.journal = journal
        self._controls_path = controls_path
        self._loop = asyncio.get_running_loop()
        self._timer = WallTimer(self._publish_soon)
        self._publishing = False
        self._not_before = -math.inf
        self._published_revision = 0

    def __enter__(self) -> Now:
        return self.now()

    def __exit__(self, *_: object) -> None:
        self._commit()

    def now(self) -> Now:
        """The time, with everything that was due by then already gone."""
        if self.model.config.quiet_hours:
            time.tzset()  # the owner may have changed zone
        now = Now(time.time(), boot_time(), time.monotonic())
        if self.model.history.next_expiry() <= now.boot:
            self.model.expire(now)
            self._commit()
        return now

    def configure(self, config: Config, pins: Pins) -> None:
        self.model.config = config
        self.pins = pins
        self.reserved_names = reserved_names(pins.values())
        for configured in self.on_configure:
            configured()
        with self as now:
            self.model.release_unpinned({source.id for source in pins.values()}, now)
        self._publish_soon()

    def set_controls(self, controls: Controls) -> None:
        self.model.controls = controls
        self._publish_soon()
        try:
            save_controls(self._controls_path, controls)
        except OSError as error:
            log.error("cannot write %s: %s", self._controls_path, error.strerror)
            raise Refused("not-saved") from error

    def source_name(self, source_id: str) -> str | None:
        sources = [SYSTEM, UNKNOWN, *self.pins.values()]
        sources += [event.sender.source for event in self.model.history.events.values()]
        sources.append(
            claimed_source(source_id.removeprefix(APP_PREFIX), None, self.reserved_names)
        )
        return next((source.name for source in sources if source.id == source_id), None)

    def history(self) -> bytes:
        self._keep_up_with_sway()
        return self.views.history(self.sway.windows, self.now())

    def state(self, *, with_events: bool) -> bytes:
        if with_events:
            self._keep_up_with_sway()
        return self.views.state(self.sway.windows, self.now(), with_events=with_events)

    def _keep_up_with_sway(self) -> None:
        if any(names_a_window(event.message) for event in self.model.history.events.values()):
            self.sway.keep_up()

    def _commit(self) -> None:
        if not (changes := self.model.history.take_changes()):
            return
        self.journal.append(changes)
        for change in changes:
            if isinstance(change, Closed):
                for closed in self.on_close:
                    closed(change.event, change.reason)
            elif isinstance(change, Stored) and names_a_window(change.event.message):
                self.sway.check(change.event.message)
        self._publish_soon()

    def _publish_soon(self) -> None:
        """At once after a lull; in a burst, once for many changes."""
        if not self._publishing:
            self._publishing = True
            wait = self._not_before - self._loop.time()
            if wait > 0:
                self._loop.call_later(wait, self._publish)
            else:
                self._loop.call_soon(self._publish)

    def _publish(self) -> None:
        os.sched_yield()  # on one core, the sender would get its reply only after the shade drew
        now = self.now()
        self._publishing = False
        merged = self.model.history.revision - self._published_revision
        self._published_revision += merged
        pause = FLOOD_SECONDS if merged >= FLOOD_CHANGES else MERGE_SECONDS
        self._not_before = self._loop.time() + pause
        for changed in self.on_change:
            changed()
        self._timer.set(now.wall + self.model.seconds_to_next_change(now))
        self.pictures.sweep()
