"""Which file holds what, when each is written, and how history is put together at a start."""

import contextlib
import logging
import math
import os
from pathlib import Path

from ...base.files import lock
from ...base.program import Failure
from ..model.controls import Controls
from ..model.events import Event, Now
from ..model.history import Change, Closed, History, Stored
from ..model.missed import Miss, MissedList
from . import unread
from .controls import load_controls, save_controls
from .journal import Journal
from .missed import MissedFiles

SAVE_SECONDS = 10.0  # longer than a banner, so that what is read at once is never written
ERASE_SECONDS = 1.0  # for text that is on the disk and has been read

log = logging.getLogger(__name__)


class Store:
    """Call `save` when the awake clock reaches `save_at`."""

    def __init__(self, socket: Path, state_folder: Path, boot_id: str) -> None:
        self._lock, folder = _claim(state_folder, socket)
        self.folder = folder
        self._boot_id = boot_id
        self._unread_path = folder / "unread.cbor"
        self.journal = Journal(Path(f"{socket}.journal"), boot_id)
        self.missed_files = MissedFiles(Path(f"{socket}.missed"), folder / "missed.cbor", boot_id)
        self.missed = MissedList()
        self.save_at = 0.0  # a crash may have left the state folder behind
        self.saving_fails = False

        saved = unread.load_unread(self._unread_path)
        self._on_disk = _signatures(list(saved.history.events.values()))
        self._rest_on_disk = _rest(saved.history)
        self.history = history = self._begin(saved)
        uptimes = {saved.saving.boot: saved.saving.uptime}
        found = self.missed_files.load(self.missed, history.events, uptimes)
        self._controls_path = state_folder / "controls.cbor"
        self.controls, of_controls = load_controls(self._controls_path)
        self.damages = [*filter(None, (self.journal.damage, saved.damage, of_controls)), *found]
        for entry in self.missed.entries.values():
            history.last_id = max(history.last_id, entry.id)
            history.last_alert = max(history.last_alert, entry.alert)
        self._epoch = history.notes.epoch
        self.journal.start(history)

    def is_behind(self) -> bool:
        return bool(self.history.changes or self.missed.changes)

    def commit(self, now: Now) -> list[Change]:
        """Make the model's changes safe from a crash, and return them."""
        changes, misses = self.history.take_changes(), self.missed.take_changes()
        if self._epoch != self.history.notes.epoch:
            before, self._epoch = self._epoch, self.history.notes.epoch
            if before is not None and self._epoch is not None:
                self.missed_files.move_clock(self._epoch - before)
        # In this order a crash can leave an event in both places, but never in neither.
        for miss in misses:
            if isinstance(miss, Miss):
                self.missed_files.add(miss)
        self.journal.append(changes, self.history.revision)
        for miss in misses:
            if isinstance(miss, int):
                self.missed_files.erase(miss)
                self.missed_files.tidy()
        if self.journal.failing:
            self.save(now, everything=True)
        else:
            erases = self._on_disk and self._ends_saved_text(changes, misses)
            self.save_at = min(
                self.save_at, now.awake + (ERASE_SECONDS if erases else SAVE_SECONDS)
            )
        return changes

    def save(self, now: Now, *, everything: bool = False) -> None:
        """Unless it is to be everything, the newest events wait for the next time."""
        everything = everything or self.journal.failing
        waiting = [event for event in self.history.events.values() if event.unread]
        events = [e for e in waiting if everything or self._is_ripe(e, now)]
        self.save_at = math.inf if len(events) == len(waiting) else now.awake + SAVE_SECONDS
        try:
            self.missed_files.save()
            changed = (_signatures(events), _rest(self.history)) != (
                self._on_disk,
                self._rest_on_disk,
            )
            if changed or (everything and (events or self.missed.entries or self.journal.failing)):
                unread.save_unread(self._unread_path, self._saving(now), self.history, events)
                self._on_disk, self._rest_on_disk = _signatures(events), _rest(self.history)
        except OSError as error:
            if not self.saving_fails:
                log.error("cannot write in %s: %s", self.folder, error.strerror)
            self.saving_fails = True
        else:
            self.saving_fails = False

    def save_controls(self, controls: Controls) -> None:
        """At once. Raises OSError."""
        save_controls(self._controls_path, controls)

    def close(self) -> None:
        self.journal.close()
        self.missed_files.close()
        if self._lock is not None:
            os.close(self._lock)

    def _begin(self, saved: unread.Saved) -> History:
        history, this_boot = self.journal.history, saved.saving.boot == self._boot_id
        stood_in = this_boot and saved.saving.for_journal
        if history is None:
            return saved.history if stood_in else unread.after_reboot(saved, self._boot_id)
        if self.journal.damage and not this_boot:
            unread.after_reboot(saved, self._boot_id)
        if self.journal.damage or (stood_in and saved.saving.revision > history.revision):
            unread.catch_up(history, saved)
        return history

    def _is_ripe(self, event: Event, now: Now) -> bool:
        return event.id in self._on_disk or event.since_boot <= now.boot - SAVE_SECONDS + 0.5

    def _ends_saved_text(self, changes: list[Change], misses: list[Miss | int]) -> bool:
        moved = {miss.event.id for miss in misses if isinstance(miss, Miss)}
        ended = {miss for miss in misses if isinstance(miss, int)}
        for change in changes:
            is_read = isinstance(change, Stored) and not change.event.unread
            if isinstance(change, Closed | Stored) and (is_read or isinstance(change, Closed)):
                ended.add(change.event.id)
        return not (ended - moved).isdisjoint(self._on_disk)

    def _saving(self, now: Now) -> unread.Saving:
        history = self.history
        return unread.Saving(
            self._boot_id,
            now.boot,
            history.presence.clock(now),
            history.revision,
            tuple(event.id for event in history.events.values() if not event.unread),
            self.journal.failing,
        )


def _signatures(events: list[Event]) -> dict[int, object]:
    """These leave out an update of progress, which is not worth a write."""
    return {e.id: (e.alert, e.timestamp, e.persist, e.snoozed, e.rings_left) for e in events}


def _rest(history: History) -> object:
    """Whatever else is worth a write. A read event is, only if its sender could repeat it."""
    keys = [(len(keys), next(reversed(keys), None)) for keys in history.keys.values()]
    keyed = [event.id for event in history.events.values() if event.message.key]
    return keys, sorted(keyed), history.notes._replace(epoch=None)


def _claim(state_folder: Path, socket: Path) -> tuple[int | None, Path]:
    """A second broker of the same user keeps its files beside its own socket."""
    with contextlib.suppress(Failure):  # it may be read-only, and still hold what was saved
        if (descriptor := lock(state_folder / "broker.lock")) is None:
            (own := Path(f"{socket}.state")).mkdir(mode=0o700, exist_ok=True)
            return None, own
        return descriptor, state_folder
    return None, state_folder
