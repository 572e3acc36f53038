"""History on disk, so that it outlives the broker but not the boot.

Two files take turns. The live one holds a snapshot and then a record for each change. When it
is full, a new snapshot goes to the other, and only then is the first wiped. Both keep their
space, so a full disk costs nothing, and a kill at any moment leaves one of them whole.

A file is a sequence of CBOR pairs `[crc32, bytes]`, followed by zeros. Nothing is synced: the
page cache survives a crash of the broker, and a power cut ends the session anyway.
"""

import contextlib
import io
import logging
import os
import zlib
from pathlib import Path
from typing import Any

import cbor2

from ...base.files import open_private
from ..model.events import Change
from ..model.history import History
from . import records

RESERVED_BYTES = 256 * 1024  # for each file: ten times an ordinary full history

log = logging.getLogger(__name__)


class Journal:
    def __init__(self, stem: Path, boot_id: str) -> None:
        self._paths = [Path(f"{stem}-0"), Path(f"{stem}-1")]
        self._boot_id = boot_id
        self._generation = 0  # the live file is this, modulo two
        self._live: int | None = None  # its descriptor, unless it has missed a change
        self._size = self._limit = 0
        self.failing = False
        self.history = self._load()
        self._start_afresh()

    def append(self, changes: list[Change]) -> None:
        """Never raises: with nowhere to write, the broker goes on from memory."""
        frame = _frame(records.record(changes))
        if self._live is not None and self._size + len(frame) <= self._limit:
            try:
                _write(self._live, frame, self._size)
                self._size += len(frame)
            except OSError:
                self._start_afresh()
        else:
            self._start_afresh()

    def close(self) -> None:
        if self._live is not None:
            os.close(self._live)
            self._live = None

    def _load(self) -> History:
        found = [values for path in self._paths if (values := _read(path))]
        if any(values[0]["version"] > records.VERSION for values in found):
            log.warning("the journal is from a newer release; it is set aside as *.newer")
            for path in filter(Path.exists, self._paths):
                path.replace(f"{path}.newer")
            return History()
        if not found:
            return History()
        start, *changes = max(found, key=lambda values: values[0]["generation"])
        self._generation = start["generation"]
        return records.replay(start, changes) if start["boot"] == self._boot_id else History()

    def _start_afresh(self) -> None:
        self.close()
        try:
            self._switch_files()
        except OSError as error:
            if not self.failing:
                log.error(
                    "cannot write the journal (%s); a crash would lose events", error.strerror
                )
            self.failing = True
        else:
            if self.failing:
                log.info("the journal is whole again")
            self.failing = False

    def _switch_files(self) -> None:
        generation = self._generation + 1
        header = {"version": records.VERSION, "generation": generation, "boot": self._boot_id}
        frame = _frame(header | records.snapshot(self.history))
        descriptor = _wipe(self._paths[generation % 2])
        try:
            _write(descriptor, frame, 0)
        except OSError:
            os.close(descriptor)
            raise
        self._generation, self._live = generation, descriptor
        self._size, self._limit = len(frame), max(RESERVED_BYTES, 2 * len(frame))
        os.close(_wipe(self._paths[(generation + 1) % 2]))


def _frame(value: object) -> bytes:
    payload = cbor2.dumps(value)
    return cbor2.dumps([zlib.crc32(payload), payload])


def _read(path: Path) -> list[Any]:
    """Each value, up to the zeros or a torn record."""
    values = []
    with contextlib.suppress(FileNotFoundError, cbor2.CBORDecodeError):
        decoder = cbor2.CBORDecoder(io.BytesIO(path.read_bytes()))
        while True:
            match decoder.decode():
                case [int(crc), bytes(payload)] if payload and crc == zlib.crc32(payload):
                    values.append(cbor2.loads(payload))
                case _:
                    break
    return values


def _wipe(path: Path) -> int:
    descriptor = open_private(path, os.O_WRONLY | os.O_CREAT)
    # On a full disk the file keeps whatever space it had, which may well be enough.
    with contextlib.suppress(OSError):
        os.ftruncate(descriptor, os.pwrite(descriptor, bytes(RESERVED_BYTES), 0))
    return descriptor


def _write(descriptor: int, content: bytes, offset: int) -> None:
    while content:
        written = os.pwrite(descriptor, content, offset)
        content, offset = content[written:], offset + written
