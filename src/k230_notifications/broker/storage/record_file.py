"""A file of records that are added, read and erased one at a time, to spare memory and flash."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

import cbor2

from ...base import stored
from ...base.files import open_private, write_at, write_atomically
from ...base.stored import MALFORMED, Damage, Format, Record

SLACK_BYTES = 64 * 1024  # of erased records, beyond as much again as the live ones


class RecordFile:
    """An erased record is overwritten with zeros. A file with no records does not exist."""

    def __init__(self, path: Path, form: Format) -> None:
        self.path = path
        self.places: dict[int, tuple[int, int]] = {}  # each record's offset and size, by its id
        self._form = form
        self._end_mark = stored.frame(form.version, None)
        self._descriptor: int | None = None
        self._size = self._live_bytes = 0  # the size leaves out the end mark

    def load(self, take: Callable[[Record], int]) -> Damage | None:
        """`take` sees each record, and gives its id."""
        try:
            content = self.path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            content = b""
        frames = list(stored.frames(content))
        damage = None
        if frames and frames[0].version > self._form.version:
            damage, frames = Damage(self.path, newer=True), []
        elif not frames or frames[-1].payload or not stored.only_zeros_between(content, frames):
            damage = Damage(self.path)
        for frame in [frame for frame in frames if frame.payload]:
            try:
                self.places[take(self._record(frame))] = frame.start, frame.end - frame.start
            except MALFORMED:
                damage = Damage(self.path)
        self._size = frames[-1].start if frames and not damage else len(content)
        self._live_bytes = sum(size for _, size in self.places.values())
        if damage:
            stored.set_aside(damage)
            with contextlib.suppress(OSError):
                self.rewrite(lambda record: record)
        return damage

    def add(self, record_id: int, record: Record) -> None:
        """Raises OSError, and then leaves the file as it was."""
        frame = stored.frame(self._form.version, record)
        descriptor = self._open()
        try:
            write_at(descriptor, frame + self._end_mark, self._size)
        except OSError:
            self._cut_back(descriptor)
            raise
        self.places[record_id] = self._size, len(frame)
        self._size += len(frame)
        self._live_bytes += len(frame)

    def read(self, record_id: int) -> Record | None:
        """None if it is not here, or has been damaged since it was written. Raises OSError."""
        with contextlib.suppress(*MALFORMED):
            offset, size = self.places[record_id]
            with open(self.path, "rb", buffering=0) as file:  # the file may be read-only
                [frame] = stored.frames(os.pread(file.fileno(), size, offset))
            return self._record(frame)
        return None

    def erase(self, record_id: int) -> None:
        if place := self.places.pop(record_id, None):
            offset, size = place
            self._live_bytes -= size
            with contextlib.suppress(OSError):
                write_at(self._open(), bytes(size), offset)

    def tidy(self) -> None:
        """Give back the space of erased records, once that is worth a rewrite."""
        if self._size > (2 * self._live_bytes + SLACK_BYTES if self.places else 0):
            with contextlib.suppress(OSError):
                self.rewrite(lambda record: record)

    def rewrite(self, change: Callable[[Record], Record]) -> None:
        content, places = bytearray(), {}
        for record_id in self.places:
            if (record := self.read(record_id)) is not None:
                frame = stored.frame(self._form.version, change(record))
                places[record_id] = len(content), len(frame)
                content += frame
        if places:
            write_atomically(self.path, bytes(content + self._end_mark))
        else:
            self.path.unlink(missing_ok=True)
        self.close()
        self.places, self._size, self._live_bytes = places, len(content), len(content)

    def sync(self) -> None:
        if self._descriptor is not None:
            os.fsync(self._descriptor)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def _open(self) -> int:
        if self._descriptor is None:
            self._descriptor = open_private(self.path, os.O_RDWR | os.O_CREAT)
        return self._descriptor

    def _cut_back(self, descriptor: int) -> None:
        if self._size:
            write_at(descriptor, self._end_mark, self._size)
            os.ftruncate(descriptor, self._size + len(self._end_mark))
        else:
            self.rewrite(lambda record: record)

    def _record(self, frame: stored.Frame) -> Record:
        [record] = self._form.migrated(frame.version, [cbor2.loads(frame.payload)])
        return record
