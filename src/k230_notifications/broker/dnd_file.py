"""Following a file in which a desktop shell records whether its own Do Not Disturb is on."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable
from pathlib import Path

from ..base import libc

# From inotify(7): IN_CLOSE_WRITE, IN_MOVED_FROM, IN_MOVED_TO, IN_DELETE, and the folder's own
# IN_DELETE_SELF and IN_MOVE_SELF. A new file is still empty at IN_CREATE, so IN_CREATE is added
# only while waiting for a missing folder to appear.
_CHANGES = 0x8 | 0x40 | 0x80 | 0x200 | 0x400 | 0x800
_CREATE = 0x100
_ON = (b"on", b"true", b"1")

log = logging.getLogger(__name__)


class DndFile:
    """Calls `changed` with the file's first value, and with each new one. No file means off."""

    def __init__(self, path: Path, changed: Callable[[bool], None]) -> None:
        self.path = path
        self._changed = changed
        self._loop = asyncio.get_running_loop()
        self._watch: int | None = None
        self._on: bool | None = None
        self._look()

    def close(self) -> None:
        if self._watch is not None:
            self._loop.remove_reader(self._watch)
            os.close(self._watch)
            self._watch = None

    def _look(self) -> None:
        """Renew the inotify watch, then read the file. In that order, no change is missed."""
        self.close()
        try:
            while self._watch is None:
                folder = self._nearest_folder()
                mask = _CHANGES if folder == self.path.parent else _CHANGES | _CREATE
                self._watch = libc.inotify(os.fsencode(folder), mask)
                self._loop.add_reader(self._watch, self._look)
                if folder != self._nearest_folder():
                    self.close()
        except OSError as error:
            log.warning("cannot follow the dnd_file %s: %s", self.path, error.strerror)
        if (on := self._read()) != self._on:
            self._on = on
            self._changed(on)

    def _nearest_folder(self) -> Path:
        """Return the file's nearest existing parent, as the shell may not have made its folder."""
        return next(filter(os.path.isdir, self.path.parents))

    def _read(self) -> bool:
        with contextlib.suppress(OSError):
            descriptor = os.open(self.path, os.O_RDONLY | os.O_NONBLOCK)  # a pipe would block
            try:
                return os.read(descriptor, 64).strip().lower() in _ON
            finally:
                os.close(descriptor)
        return False
