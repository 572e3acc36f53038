"""The model, joined to the clock, the store and Sway. The socket and D-Bus both use this class.

Every change to an event is made inside `with broker as now`. Two methods then act on the change:
`_commit` runs before the sender gets its reply, and `_publish` runs soon after.

The model's inputs (the rules, the switches and the held reasons for being away) are set directly.
They take effect at the next `with`, which first brings the model up to date.
"""

import asyncio
import logging
import math
import os
import time
from typing import TYPE_CHECKING, Self

from ..base import libc
from ..base.language import _
from ..base.wall_timer import WallTimer, boot_time
from ..wire.errors import Refused
from ..wire.limits import READ_EARLY_SECONDS
from .identity.pins import Pins
from .model.controls import Controls
from .model.core import Model
from .model.events import SYSTEM, Message, Now, Sender
from .model.names import reserved_names
from .model.pacing import Pacing
from .model.reading import Reading
from .model.rules import Config
from .model.views import Views
from .model.windows import names_a_window
from .socket.streams import Listeners, Watchers
from .storage.pictures import NoRoom, Pictures, Pixels
from .storage.store import Store
from .sway.session import Sway

if TYPE_CHECKING:
    from .attention import Attention
    from .dbus.signals import Signals

_ITSELF = Sender(SYSTEM, "", SYSTEM.id)
_UNSAVED = "unsaved"  # the tag of the card that warns that notifications cannot be saved

log = logging.getLogger(__name__)


class Broker:
    # `attention` and `signals` need the broker, so they are set after it is constructed.
    attention: "Attention"
    signals: "Signals | None" = None

    def __init__(self, store: Store, pictures: Pictures) -> None:
        self.model = Model(store.history, store.earlier, Config(), store.controls)
        self.reading = Reading(self.model)
        self.views = Views(self.model)
        self.store = store
        self.sway = Sway(self.publish_soon, self._set_dark)
        self.screen = self.sway.screen
        self.listeners = Listeners()
        self.watchers = Watchers(self.state)
        self.pins: Pins = {}
        self.reserved_names: frozenset[str] = frozenset()
        self.polled_at = -math.inf  # when a device's own UI last requested `history` (monotonic)
        self._pictures = pictures
        self._loop = asyncio.get_running_loop()
        self._timer = WallTimer(self.publish_soon)
        self._timer_at = math.inf
        self._read_ids: list[int] = []  # events that the next `with` is to mark as read
        self._publishing = self._warned_of_saving = False
        self._pacing = Pacing()

    def __enter__(self) -> Now:
        self._now = self.now()
        if self._read_ids:  # before `advance`, which may expire these events as missed
            self.reading.shown(self._read_ids, self._now)
            self._read_ids = []
        self.model.advance(self._now)
        return self._now

    def __exit__(self, *_: object) -> None:
        if self.store.is_behind() or self.model.outcomes:
            self._commit()

    def _commit(self) -> None:
        """Store the model's changes, then tell senders what became of their events."""
        history = self.model.history
        changed = [
            history.events.get(number) for kind, number in history.changes if kind == "event"
        ]
        if self.store.is_behind():
            self.store.commit(self._now)
        outcomes, self.model.outcomes = self.model.outcomes, []
        for outcome in outcomes:
            if not outcome.event.message.connection:
                self.listeners.tell(outcome)
            elif self.signals:
                self.signals.announce(outcome)
        for event in changed:
            if event and names_a_window(event.message):
                self.sway.check(event.message)
        self.publish_soon()

    def _publish(self) -> None:
        """Update the watchers, play the alerts, save if due, and set the next deadline's timer."""
        # Let the sender read its reply first. On one core it would otherwise wait while the shade
        # draws.
        os.sched_yield()
        now = self.catch_up()
        self._publishing = False
        self._pacing.published(self.model.history.revision, self.model.history.last_id, now.awake)
        self.watchers.publish(now)
        self.attention.changed()
        for alert in self.model.take_alerts():
            self.attention.alerted(alert)
        if self.signals:
            self.signals.follow_apps()
        if self.store.due <= now.awake:
            self.store.save(now)
            self._report_saving()
            libc.malloc_trim()  # give back the memory that recent work has freed
        self._pictures.sweep()
        wait = min(self.model.seconds_to_next_change(now), self.store.due - now.awake)
        self._timer_at = now.wall + wait
        self._timer.set(self._timer_at)

    def now(self) -> Now:
        if self.model.dnd.next_change < math.inf:
            time.tzset()  # quiet hours are local, and the owner may have changed zone
        return Now(time.time(), boot_time(), time.monotonic())

    def catch_up(self) -> Now:
        """Do whatever has become due, and return the time."""
        with self as now:
            return now

    def by_owner(self) -> Self:
        """Use in `with` for a change that only a person makes. It notes that the owner is here."""
        self.screen.owner_came()
        return self

    def publish_soon(self) -> None:
        """Schedule `_publish`: at once when idle, but only once for a burst of changes."""
        if not self._publishing:
            self._publishing = True
            wait = self._pacing.not_before - time.monotonic()
            if wait > 0:
                self._loop.call_later(wait, self._publish)
            else:
                self._loop.call_soon(self._publish)

    def read_soon(self, ids: list[int]) -> None:
        """Mark events as read, together with the next change if one is about to come.

        A banner is reported read just before it ends. Waiting for that end saves a write to the
        store and a state for each watcher. A crash meanwhile only leaves the event unread.
        """
        if self._read_ids:
            self.catch_up()
        if self.reading.can_see():
            self._read_ids = ids
            if self._timer_at > time.time() + READ_EARLY_SECONDS:
                self.publish_soon()

    def configure(self, config: Config, pins: Pins) -> None:
        self.model.config = config
        self.pins = pins
        self.reserved_names = reserved_names(pins.values())
        self.listeners.drop_unpinned({source.id for source in pins.values()})
        with self as now:
            self.model.reconsider_earlier()
            self._reconsider(now)

    def set_controls(self, controls: Controls) -> None:
        self.model.controls = controls
        with self as now:
            self._reconsider(now)
        try:
            self.store.save_controls(controls)
        except OSError as error:
            log.error("cannot save the switches: %s", error)
            raise Refused("not-saved") from error

    def tell_owner(self, summary: str, body: str, tag: str) -> None:
        with self as now:
            self.model.accept(_ITSELF, Message(summary, body, tag, private=False), now)

    def keep_picture(self, picture: str | Pixels) -> str:
        """Copy a picture and return the copy's path.

        Call this inside `with`, because older cards lose their pictures if there is no room.
        """
        self.publish_soon()  # `_publish` deletes the copy if no card uses it by then
        while True:
            try:
                return self._pictures.keep(picture)
            except NoRoom:
                if not (event := self._pictures.oldest_of_greediest()):
                    raise
                look = event.message.look._replace(image=None, icon_file=None)
                self.model.update(event.id, message=event.message._replace(look=look))

    def history(self, *, for_a_shell: bool) -> bytes:
        self._keep_up_with_sway(with_windows=True)
        now = self.catch_up()
        if for_a_shell:
            self.polled_at = now.awake
        return self.views.history(self.sway.windows, now, missed_row=for_a_shell)

    def state(self, with_events: bool, now: Now | None = None) -> bytes:
        """Encode the state for a watcher. Pass `now` only if `catch_up` has just returned it."""
        self._keep_up_with_sway(with_windows=with_events)
        now = now or self.catch_up()
        return self.views.state(self.sway.windows, self.screen.view(), now, with_events=with_events)

    def stop(self) -> None:
        self.store.save(self.catch_up(), everything=True)

    def _keep_up_with_sway(self, *, with_windows: bool) -> None:
        events = self.model.history.events.values()
        with_windows = with_windows and any(names_a_window(event.message) for event in events)
        self.sway.keep_up(with_windows=with_windows)

    def _reconsider(self, now: Now) -> None:
        self.model.reconsider({source.id for source in self.pins.values()}, now)
        self.publish_soon()

    def _set_dark(self, dark: bool) -> None:
        with self as now:
            self.reading.set_dark(dark)
            self.model.advance(now)  # so that the presence clock stops or starts at this moment

    def _report_saving(self) -> None:
        # The warning may be from before the broker's last restart.
        warned = self._warned_of_saving or self.model.history.tagged(_ITSELF.identity, _UNSAVED)
        self._warned_of_saving = self.store.saving_fails
        if self.store.saving_fails and not warned:
            body = _("A restart would lose them. Make room in {folder}, or make it writable.")
            summary = _("Notifications cannot be saved")
            self.tell_owner(summary, body.format(folder=self.store.folder), _UNSAVED)
        elif warned and not self.store.saving_fails:
            with self as now:
                self.model.withdraw(_ITSELF.identity, _UNSAVED, now)
            self.tell_owner(_("Notifications are being saved again"), "", "saved")
