"""One SQLite file of the store: its schema, and what to do when it is damaged or unwritable."""

import contextlib
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...base.files import write_atomically
from ...base.stored import Damage, set_aside

VERSION = 1
PAGE_BYTES = 4096  # of the runtime file
# Free pages reserved in the runtime file, and as many in its log: room for about 600 notifications.
SPARE_PAGES = 96

_SCHEMA = f"""
PRAGMA user_version = {VERSION};
CREATE TABLE events (id INTEGER PRIMARY KEY, base, entry, name, summary, body, record, checksum);
CREATE TABLE facts (kind, number, value, position, PRIMARY KEY (kind, number)) WITHOUT ROWID;
"""
_COMMON = """
PRAGMA locking_mode = exclusive;
PRAGMA secure_delete = on;
PRAGMA cache_size = -48;
PRAGMA temp_store = memory;
"""
# A write-ahead log makes commits cheapest, but it holds erased text until `tidy` empties it.
IN_MEMORY_FOLDER = f"""
PRAGMA page_size = {PAGE_BYTES};
PRAGMA synchronous = off;
PRAGMA journal_mode = wal;
PRAGMA wal_autocheckpoint = 32;
"""
# Small pages make small writes. A page size takes effect only when a file is made.
ON_DISK = """
PRAGMA page_size = 1024;
PRAGMA synchronous = full;
PRAGMA journal_mode = truncate;
"""

_PUT_ROW = "REPLACE INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
_PUT_FACT = "REPLACE INTO facts VALUES (?, ?, ?, ?)"
_SEARCH = "SELECT id FROM events WHERE lower(name || ' ' || summary || ' ' || body) GLOB ?"
_UNREADABLE = (sqlite3.Error, UnicodeError, MemoryError)

FAILURES = (sqlite3.Error, OSError)  # what a failed write raises


class Row(NamedTuple):
    id: int
    base: float  # the device's total uptime before the boot from which this row's times count
    entry: str = ""  # the event's `Entry` as JSON if it is in Earlier; empty if it is in history
    name: str = ""  # the source's name; a search looks at name, summary and body
    summary: str = ""
    body: str = ""
    record: str = ""  # the rest of the event as JSON; empty in a tombstone


class Fact(NamedTuple):
    """A stored value other than an event, such as a retry key, a kept notice or a counter."""

    kind: str
    number: int
    value: str | None  # JSON; None in a tombstone
    position: int = 0  # the order of writing, so that retry keys are loaded oldest first


class Database:
    """One SQLite file. If it is missing or damaged, its rows are held in memory until `settle`."""

    def __init__(self, path: Path, pragmas: str) -> None:
        self.path = path
        self.damage: Damage | None = None
        self.in_memory = False
        self._pragmas = pragmas
        self._connection = _connect(":memory:")
        if not os.path.lexists(path):
            self._move_to_memory((), ())
        elif damage := self._open_and_check():
            self.give_up(damage)

    def rows(self) -> Iterator[Row]:
        return map(_row, self._connection.execute("SELECT * FROM events"))

    def facts(self) -> list[Fact]:
        found = self._connection.execute("SELECT * FROM facts ORDER BY position")
        return [Fact(*values) for values in found]

    def row(self, row_id: int) -> Row | None:
        found = self._connection.execute("SELECT * FROM events WHERE id = ?", (row_id,)).fetchone()
        return found and _row(found)

    def fact(self, kind: str, number: int) -> Fact | None:
        query = "SELECT * FROM facts WHERE kind = ? AND number = ?"
        found = self._connection.execute(query, (kind, number)).fetchone()
        return found and Fact(*found)

    def count(self) -> int:
        [(rows,)] = self._connection.execute("SELECT count(*) FROM events WHERE record != ''")
        return int(rows)

    def containing(self, word: str) -> set[int]:
        """The ids of the rows whose text has this word, in any case."""
        # SQLite changes the case of ASCII only, so any other letter is given in both cases.
        plain = (c if c.isascii() and c not in "*?[" else f"[{c}{c.upper()}]" for c in word.lower())
        return {each for (each,) in self._connection.execute(_SEARCH, (f"*{''.join(plain)}*",))}

    def write(self, items: Sequence[Row | Fact], *, tombstones: bool = False) -> None:
        """Write the items in one transaction.

        A tombstone deletes its row, unless `tombstones` is set, in which case it is stored.
        """
        execute = self._connection.execute
        with self._connection:
            if len(items) > 1:  # a single statement is a transaction by itself, and a cheaper one
                execute("BEGIN")
            for item in items:
                if isinstance(item, Row) and (item.record or tombstones):
                    execute(_PUT_ROW, (*item, _checksum(item)))
                elif isinstance(item, Row):
                    execute("DELETE FROM events WHERE id = ?", item[:1])
                elif item.value or tombstones:
                    execute(_PUT_FACT, item)
                else:
                    execute("DELETE FROM facts WHERE kind = ? AND number = ?", item[:2])

    def tidy(self, *, scrub: bool) -> None:
        """Keep some space in reserve, so that writes still succeed when the folder is full.

        The file is also shrunk after a flood. With `scrub`, the write-ahead log is emptied, so that
        no erased text remains in it.
        """
        execute = self._connection.execute
        [(free,)], [(pages,)] = execute("PRAGMA freelist_count"), execute("PRAGMA page_count")
        with contextlib.suppress(*FAILURES):  # the folder may be full already
            if free > max(2 * SPARE_PAGES, pages * 3 // 4):
                execute("VACUUM")
                free = 0
            if free < SPARE_PAGES // 2:
                self._add_spare_pages()
                scrub = True
        with contextlib.suppress(*FAILURES):
            if scrub:
                execute("PRAGMA wal_checkpoint(TRUNCATE)")
                with open(f"{self.path}-wal", "r+b") as log:
                    os.posix_fallocate(log.fileno(), 0, SPARE_PAGES * PAGE_BYTES)

    def settle(self) -> None:
        """If the rows are held in memory, write them to the file and use it. Raises FAILURES."""
        if self.in_memory:
            self._remove_logs()
            write_atomically(self.path, self._connection.serialize())
            try:
                self.reopen()
            except sqlite3.Error:
                self.path.unlink()  # the file would miss later writes, yet be loaded as current
                raise
            self.in_memory = False

    def reopen(self) -> None:
        """Open the file anew. Only then does SQLite notice that the file has become writable."""
        if not self.in_memory:
            self._connection.close()
        connection = _connect(self.path)
        try:
            connection.executescript(_COMMON + self._pragmas)
        except sqlite3.Error:
            connection.close()
            raise
        self._connection.close()
        self._connection = connection

    def give_up(self, damage: Damage | None = None, *, keep: bool = True) -> None:
        """Stop using the file, and continue in memory with its readable rows (none without `keep`).

        A damaged file is set aside, and any other is deleted.
        """
        keep = keep and not (damage and damage.newer)
        rows = self._readable("events", "id") if keep else []
        facts = self._readable("facts", "kind") if keep else []
        self._move_to_memory(filter(_is_intact, rows), facts)
        if damage:
            self.damage = damage
            set_aside(damage)
        else:
            with contextlib.suppress(OSError):
                self.path.unlink(missing_ok=True)
                self._remove_logs()

    def close(self) -> None:
        self._connection.close()

    def _add_spare_pages(self) -> None:
        """Reserve space by inserting and deleting a large row, whose pages stay in the file."""
        space = SPARE_PAGES * PAGE_BYTES
        if (folder := os.statvfs(self.path)).f_bavail * folder.f_frsize > 3 * space:
            with self._connection as connection:
                connection.execute("BEGIN")
                connection.execute(
                    "INSERT INTO events (id, body) VALUES (0, zeroblob(?))", (space,)
                )
                connection.execute("DELETE FROM events WHERE id = 0")

    def _open_and_check(self) -> Damage | None:
        with contextlib.suppress(*_UNREADABLE):
            self._connection = connection = _connect(self.path)
            connection.executescript(_COMMON)
            [(version,)] = connection.execute("PRAGMA user_version")
            if version > VERSION:
                return Damage(self.path, newer=True)
            [(verdict,)] = connection.execute("PRAGMA quick_check(1)")
            self.facts()
            if verdict == "ok" and all(map(_is_intact, connection.execute("SELECT * FROM events"))):
                with contextlib.suppress(sqlite3.OperationalError):  # a full folder is no damage
                    connection.executescript(self._pragmas)
                return None
        return Damage(self.path)

    def _readable(self, table: str, key: str) -> list[Any]:
        """The rows that lie before the first damage, and those after the last."""
        found: list[Any] = []
        with contextlib.suppress(*_UNREADABLE):
            self._connection.text_factory = lambda text: text.decode(errors="replace")
            # Lets SQLite read a truncated file.
            self._connection.execute("PRAGMA writable_schema = on")
        for order in ("ASC", "DESC"):
            with contextlib.suppress(*_UNREADABLE):
                found.extend(
                    self._connection.execute(f"SELECT * FROM {table} ORDER BY {key} {order}")
                )
                break
        return found

    def _move_to_memory(self, rows: Iterable[Any], facts: Iterable[Any]) -> None:
        self._connection.close()
        self._connection = _connect(":memory:")
        self._connection.executescript(self._pragmas + _SCHEMA + _COMMON)
        for query, items in ((_PUT_ROW, rows), (_PUT_FACT, facts)):
            for item in items:
                with contextlib.suppress(sqlite3.Error):
                    self._connection.execute(query, item)
        self.in_memory = True

    def _remove_logs(self) -> None:
        for suffix in ("-wal", "-journal"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None)


def _row(values: tuple[Any, ...]) -> Row:
    return Row(*values[:-1])


def _checksum(row: tuple[Any, ...]) -> int:
    """A row's checksum. SQLite notices damage to its own structure, but not a changed letter."""
    return zlib.crc32(" ".join(map(str, row)).encode())


def _is_intact(values: tuple[Any, ...]) -> bool:
    return len(values) == len(Row._fields) + 1 and values[-1] == _checksum(values[:-1])
