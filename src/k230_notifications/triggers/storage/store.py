"""The state file. The manager and the commands both change it, in turn."""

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
from ..engine.cards import new_card
from ..engine.state import State
from ..system import clock
from .records import FORMAT, StateReader, records_of

_UNSAVED_TAG = "unsaved:triggers.cbor"

log = logging.getLogger(__name__)


class Store:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "triggers.cbor"
        self.problem: str | None = None  # why the last change is only in memory
        self._state, self._saved = State(), State()
        self.damage: stored.Damage | None = None  # until the file has been set aside
        self._on_disk: object = None

    def read(self) -> State:
        """All that is whole in the file, with a card about any that is not. It writes nothing."""
        if (identity := self._identity()) != self._on_disk:
            reader = StateReader()
            self.damage = stored.read(self.path, FORMAT, reader.add).damage
            state = reader.state()
            self._state, self._saved, self._on_disk = state, state.copy(), identity
            if damage := self.damage:
                _tell(state, damage.tag, {"summary": damage.summary, "body": damage.body})
        return self._state

    @contextlib.contextmanager
    def edit(self) -> Iterator[State]:
        """For a command: its change is saved, or else undone with a Failure."""
        with self._locked():
            before = self.read().copy()
            yield self._state
            if problem := self._save():
                self._state = before
                raise Failure(problem)

    @contextlib.contextmanager
    def edit_anyway(self) -> Iterator[State]:
        """For the manager. A full disk is one of the things to warn of, so it must go on."""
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
            with contextlib.suppress(Failure):  # a read-only folder, where nobody can write
                if (descriptor := lock(self.path.with_suffix(".edit"), wait=True)) is not None:
                    held.callback(os.close, descriptor)
            yield

    def _save(self) -> str | None:
        """Writes only if something changed. Returns what went wrong."""
        state = self._state.copy()
        if self.problem:
            _tell(state, _UNSAVED_TAG, None)  # which takes effect only if this save succeeds
        if state == self._saved and not self.damage:
            return None
        if self.damage and os.access(self.path.parent, os.W_OK):
            stored.set_aside(self.damage)
            self.damage = None
        try:
            stored.save(self.path, FORMAT, records_of(state))
        except OSError as error:
            return _("cannot write {path}: {reason}").format(path=self.path, reason=error.strerror)
        finally:
            self._on_disk = self._identity()
        self._state, self._saved, self.problem = state, state.copy(), None
        return None

    def _identity(self) -> object:
        with contextlib.suppress(OSError):
            status = self.path.stat()
            return status.st_ino, status.st_ctime_ns, status.st_size
        return None


def _tell(state: State, tag: str, fields: Emit | None) -> None:
    """A card of the manager's own or, with no fields, its withdrawal."""
    state.post(new_card("", tag, clock.now(), fields and fields | {"private": False}))
