"""The state file. The manager and the commands both change it, in turn."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from ..base.files import load_state, lock, save_state
from ..base.program import Failure
from .state import VERSION, State


class Store:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "triggers.cbor"
        self._state = State()
        self._saved = self._state.to_fields()
        self._version_on_disk: object = None

    def read(self) -> State:
        if (version := self._version()) != self._version_on_disk:
            fields = load_state(self.path, VERSION)
            try:
                self._state = State.from_fields(fields) if fields is not None else State()
            except (KeyError, TypeError, AttributeError):
                raise Failure(f"{self.path} is damaged; move it away to start afresh") from None
            self._saved, self._version_on_disk = self._state.to_fields(), version
        return self._state

    @contextlib.contextmanager
    def edit(self) -> Iterator[State]:
        """Writes only if something changed. If it cannot, the change still holds in memory."""
        descriptor = lock(self.path.with_suffix(".edit"), wait=True)
        assert descriptor is not None
        try:
            yield self.read()
            self._save()
        finally:
            os.close(descriptor)

    def _save(self) -> None:
        if (fields := self._state.to_fields()) != self._saved:
            try:
                save_state(self.path, VERSION, fields)
            except OSError as error:
                raise Unsaved(f"cannot write {self.path}: {error.strerror}") from error
            self._saved, self._version_on_disk = fields, self._version()

    def _version(self) -> object:
        with contextlib.suppress(OSError):
            status = self.path.stat()
            return status.st_ino, status.st_ctime_ns, status.st_size
        return None


class Unsaved(Failure):
    pass
