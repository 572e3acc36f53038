"""Which file holds what, when each is written, and how history is put together at a start."""

import contextlib
import logging
import os
from collections.abc import Callable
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
from .schedule import SaveSchedule

log = logging.getLogger(__name__)


class Store:
    """Call `save` when the awake clock reaches `schedule.due`."""

    def __init__(self, socket: Path, state_folder: Path, boot_id: str) -> None:
        self._lock, folder = _claim(state_folder, socket)
        self.folder = folder
        self._boot_id = boot_id
        self._unread_path = folder / "unread.cbor"
        self.journal = Journal(Path(f"{socket}.journal"), boot_id)
        self.missed_files = MissedFiles(Path(f"{socket}.missed"), folder / "missed.cbor", boot_id)
        self.missed = MissedList()
        self.saving_fails = False

        saved = unread.load_unread(self._unread_path)
        self.schedule = SaveSchedule(saved.history)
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
        removed = [miss for miss in misses if isinstance(miss, int)]
        erased = self._ends_written_text(changes, misses)
        for event_id in removed:
            self.missed_files.erase(event_id)
        if removed:
            self.missed_files.tidy()
        if self.journal.failing:
            self.save(now, everything=True)
        else:
            self.schedule.changed(self.history, now, erased=erased)
        return changes

    def save(self, now: Now, *, everything: bool = False) -> None:
        history, everything = self.history, everything or self.journal.failing
        events = self.schedule.choose(history, now, everything=everything)
        # At a shutdown the uptime alone is worth a write, as it gives the next boot their ages.
        forced = everything and (events or self.missed.entries or self.journal.failing)
        try:
            self.missed_files.save()
            if forced or self.schedule.is_news(history, events):
                unread.save_unread(self._unread_path, self._saving(now), history, events)
                self.schedule.written(history, events)
        except OSError as error:
            if not self.saving_fails:
                log.error("cannot write in %s: %s", self.folder, error.strerror)
            self.saving_fails = True
        else:
            self.saving_fails = False

    def take_missed_off_disk(self, may_persist: Callable[[Event], bool], now: Now) -> None:
        for event_id in self.missed.entries:
            self.missed_files.keep_in_memory_unless(may_persist, event_id)
        self.schedule.changed(self.history, now, erased=True)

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
        replaced_journal = this_boot and saved.saving.for_journal
        if history is None:
            return saved.history if replaced_journal else unread.after_reboot(saved, self._boot_id)
        if self.journal.damage and not this_boot:
            unread.after_reboot(saved, self._boot_id)
        if self.journal.damage or (replaced_journal and saved.saving.revision > history.revision):
            unread.catch_up(history, saved)
        return history

    def _ends_written_text(self, changes: list[Change], misses: list[Miss | int]) -> bool:
        """Because it was read or removed. Moving to the missed list, or a flood there, can wait."""
        if any(isinstance(miss, Miss) for miss in misses):
            return False
        ended = [miss for miss in misses if isinstance(miss, int)]
        for change in changes:
            if isinstance(change, Closed) or (
                isinstance(change, Stored) and not change.event.unread
            ):
                ended.append(change.event.id)
        return any(self.schedule.is_written(i) or self.missed_files.is_written(i) for i in ended)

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


def _claim(state_folder: Path, socket: Path) -> tuple[int | None, Path]:
    """A second broker of the same user keeps its files beside its own socket."""
    with contextlib.suppress(Failure):  # it may be read-only, and still hold what was saved
        if (descriptor := lock(state_folder / "broker.lock")) is None:
            (own := Path(f"{socket}.state")).mkdir(mode=0o700, exist_ok=True)
            return None, own
        return descriptor, state_folder
    return None, state_folder
