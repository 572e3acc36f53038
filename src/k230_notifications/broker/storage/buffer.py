"""The write buffer: a small file that holds the latest changes until SQLite takes them in a batch.

A sender gets its reply only when its notification would survive a crash of the broker. One SQLite
transaction for that would be a quarter of the sender's wait, and appending a line here is far less.

Each line is a CRC-32 in hex, a space, and the JSON array `[version, boot id, rows and facts]`. The
file's space is allocated in advance, so that appending works even when the folder is full.
"""

import contextlib
import json
import os
import zlib
from pathlib import Path
from typing import Any

from ...base.files import open_private
from ...base.stored import Damage, set_aside
from ...wire.framing import to_json
from .database import Fact, Row

VERSION = 1
FILE_BYTES = 64 * 1024  # about 80 changes to short notifications


class WriteBuffer:
    """`rows` and `facts` hold the latest of each item in the file, from before a crash too."""

    def __init__(self, path: Path, boot_id: str) -> None:
        self.rows: dict[int, Row] = {}
        self.facts: dict[tuple[str, int], Fact] = {}
        self.damage: Damage | None = None
        self._boot_id = boot_id
        self._descriptor: int | None = None
        self._used = FILE_BYTES  # so that nothing is appended before the first `clear`
        with contextlib.suppress(OSError):
            self._read(path)
        with contextlib.suppress(OSError):  # without a file, `append` always returns False
            self._descriptor = open_private(path, os.O_WRONLY | os.O_CREAT)

    def append(self, items: list[Row | Fact]) -> bool:
        """Add the items to `rows` and `facts`. Returns False if the file could not take them."""
        self._remember(items)
        encoded = to_json([VERSION, self._boot_id, items]).encode()
        line = b"%08x %b\n" % (zlib.crc32(encoded), encoded)
        if self._descriptor is None or self._used + len(line) > FILE_BYTES:
            return False
        at, self._used = self._used, self._used + len(line)
        try:
            return os.pwrite(self._descriptor, line, at) == len(line)
        except OSError:
            return False

    def containing(self, word: str) -> set[int]:
        """The ids of the rows whose text has this word, in any case."""
        texts = ((row.id, f"{row.name} {row.summary} {row.body}") for row in self.rows.values())
        return {row_id for row_id, text in texts if word.lower() in text.lower()}

    def clear(self) -> None:
        """Forget the items, and overwrite the file with zeros, which also allocates its space."""
        self.rows, self.facts = {}, {}
        if self._descriptor is not None and self._used:
            with contextlib.suppress(OSError):
                os.pwrite(self._descriptor, bytes(self._used), 0)
                self._used = 0

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def _remember(self, items: list[Row | Fact]) -> None:
        for item in items:
            if isinstance(item, Row):
                self.rows[item.id] = item
            else:
                self.facts[item.kind, item.number] = item

    def _read(self, path: Path) -> None:
        # After the last newline come zeros, and perhaps part of a line that a crash cut short.
        for line in path.read_bytes().split(b"\n")[:-1]:
            checksum, _, encoded = line.partition(b" ")
            if checksum != b"%08x" % zlib.crc32(encoded):
                self.damage = Damage(path)
            elif (fields := json.loads(encoded))[0] > VERSION:
                self.damage = Damage(path, newer=True)
            elif fields[1] == self._boot_id:
                self._remember([_item(values) for values in fields[2]])
        if self.damage:
            set_aside(self.damage)


def _item(values: list[Any]) -> Row | Fact:
    return Row(*values) if len(values) == len(Row._fields) else Fact(*values)
