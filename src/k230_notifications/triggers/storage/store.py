"""Loading and saving the state. The service and the commands both change it, under a file lock."""

import contextlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path

from ...base import stored
from ...base.files import lock
from ...base.language import _
from ...base.program import Failure
from ...wire.messages import Emit
from .. import clock
from ..engine.cards import new_card
from ..engine.state import State
from . import database, migration
from .records import rows_of, state_of

_UNSAVED_TAG = "unsaved"

log = logging.getLogger(__name__)


class Store:
    """The state in memory, read again whenever another process has changed the database."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / database.FILE
        self.problem: str | None = None  # why the last change could not be written to disk
        self.damage: stored.Damage | None = None  # damage found in the file, and not yet repaired
        self._old_path = folder / database.OLD_FILE
        self._state, self._saved = State(), State()
        # the rows now on disk; None if the file must be created anew
        self._rows: database.Rows | None = None
        self._revision: object = "not read yet"

    def read(self) -> State:
        """Return the state, writing nothing. If the file is damaged, queue a card that says so."""
        if (revision := database.revision(self.path)) != self._revision:
            self._revision = revision
            self._load()
        return self._state

    @contextlib.contextmanager
    def edit(self) -> Iterator[State]:
        """Change the state for a command. If it cannot be saved, undo it and raise Failure."""
        with self._locked():
            before = self.read().copy()
            yield self._state
            if problem := self._save():
                self._state = before
                raise Failure(problem)

    @contextlib.contextmanager
    def edit_anyway(self) -> Iterator[State]:
        """Change the state for the service. If saving fails, keep the change and tell the owner."""
        with self._locked():
            yield self.read()
            if (problem := self._save()) and not self.problem:
                self.problem = problem
                log.error("%s; going on from memory", problem)
                summary = _("Reminders cannot be saved")
                _tell(self._state, _UNSAVED_TAG, {"summary": summary, "body": problem})

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        with contextlib.ExitStack() as held:
            # A read-only folder needs no lock, as nobody can write.
            with contextlib.suppress(Failure):
                if (descriptor := lock(self.path.with_suffix(".edit"), wait=True)) is not None:
                    held.callback(os.close, descriptor)
            yield

    def _load(self) -> None:
        source = self.path if self._revision else self._old_path
        if source == self.path:
            rows, is_whole, is_newer = database.read(source)
            self.damage = None if is_whole else stored.Damage(source, is_newer)
        else:
            rows, self.damage = migration.read(source)
        self._state, is_whole = state_of(rows)
        if not is_whole:
            self.damage = stored.Damage(source)
        self._saved = self._state.copy() if source == self.path else State()
        self._rows = rows if source == self.path and not self.damage else None
        if damage := self.damage:
            _tell(self._state, damage.tag, {"summary": damage.summary, "body": damage.body})

    def _save(self) -> str | None:
        """Write any changes to disk. Return None, or the reason why the write failed."""
        state = self._state.copy()
        if self.problem:
            # Withdraw the "cannot be saved" card. `state` is a copy, kept only if this save works.
            _tell(state, _UNSAVED_TAG, None)
        if state == self._saved and not self.damage:
            return None
        if self.damage and os.access(self.path.parent, os.W_OK):
            stored.set_aside(self.damage)
            self.damage = None
        rows, is_first = rows_of(state), not self._revision
        try:
            if self._rows is None:
                database.create(self.path, rows)
            else:
                database.update(self.path, self._rows, rows)
            if is_first:
                self._old_path.unlink(missing_ok=True)
        except OSError as error:
            return _("cannot write {path}: {reason}").format(path=self.path, reason=error.strerror)
        finally:
            self._revision = database.revision(self.path)
        self._state, self._saved, self._rows, self.problem = state, state.copy(), rows, None
        return None


def _tell(state: State, tag: str, fields: Emit | None) -> None:
    """Queue a card about the state file itself or, if `fields` is None, that card's withdrawal."""
    state.post(new_card("", tag, clock.now(), fields and fields | {"private": False}))
