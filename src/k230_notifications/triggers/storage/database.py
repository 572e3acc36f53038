"""triggers.sqlite3: one table of named rows. SQLite's errors are raised as OSError.

Each row has a checksum, since SQLite would not notice a changed byte in a value.
"""

import contextlib
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

FILE = "triggers.sqlite3"
OLD_FILE = "triggers.cbor"  # where earlier releases kept the state (formats 1 and 2)
VERSION = 3
REMINDER = "reminder/"  # a reminder's row has a name such as "reminder/12"

Rows = dict[str, bytes]

_BUSY_SECONDS = 60
_HEADER_BYTES = 100
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
_SCHEMA = f"""
    PRAGMA page_size = 1024;
    PRAGMA user_version = {VERSION};
    CREATE TABLE records (name TEXT PRIMARY KEY, value BLOB, checksum INTEGER);
"""
_UPSERT = """
    INSERT INTO records VALUES (?, ?, ?)
    ON CONFLICT (name) DO UPDATE SET value = excluded.value, checksum = excluded.checksum
"""
_SELECT = "SELECT CAST(name AS BLOB), CAST(value AS BLOB), checksum FROM records ORDER BY rowid "


class Contents(NamedTuple):
    rows: Rows
    is_whole: bool = True
    is_newer: bool = False  # a later release wrote it


def read(path: Path) -> Contents:
    """Return every row that is readable and passes its checksum. Damage raises no exception."""
    rows: Rows = {}
    is_whole = True
    # A scan stops at a damaged page. If it does, scan backwards too, for the rows beyond that page.
    for order in ("ASC", "DESC"):
        with contextlib.suppress(OSError), _opened(path) as database:
            database.execute("PRAGMA writable_schema = ON")  # lets a truncated file open
            if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                return Contents({}, is_whole=False, is_newer=True)
            for name, value, checksum in database.execute(_SELECT + order):
                if name and value and checksum == zlib.crc32(name + value):
                    rows[name.decode()] = value
                else:
                    is_whole = False
            break
        is_whole = False
    return Contents(rows, is_whole)


def reminders_in(rows: Rows) -> dict[int, bytes]:
    """Return each reminder's row, as `Reminder.packed` encoded it, by the reminder's number."""
    named = (name for name in rows if name.startswith(REMINDER))
    return dict(sorted((int(name.removeprefix(REMINDER)), rows[name]) for name in named))


def update(path: Path, old: Rows, new: Rows) -> None:
    """Write the changed rows in one transaction. Deleted rows are wiped from the file."""
    try:
        with _opened(path) as database, database:
            database.executescript("PRAGMA journal_mode = TRUNCATE; PRAGMA secure_delete = ON")
            gone = [(name,) for name in old.keys() - new.keys()]
            database.executemany("DELETE FROM records WHERE name = ?", gone)
            _put(database, (row for row in new.items() if row[1] != old.get(row[0])))
    except OSError as error:
        cause = error.__cause__
        if isinstance(cause, sqlite3.Error) and cause.sqlite_errorcode & 0xFF in _DAMAGE_CODES:
            # The file is damaged where `read` does not look, such as in the index. Write it anew.
            create(path, new)
        else:
            raise


def create(path: Path, rows: Rows) -> None:
    """Replace the file with a new one. After a crash it is wholly old or wholly new."""
    from ...base.files import write_atomically

    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.executescript(_SCHEMA)
        with database:
            _put(database, rows.items())
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
        write_atomically(path, database.serialize())


def revision(path: Path) -> object:
    """A value that changes with each write, or None if there is no file."""
    try:
        with path.open("rb") as file:
            return path.stat().st_ino, file.read(_HEADER_BYTES)  # the header has a write counter
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        return error.errno


def _put(database: sqlite3.Connection, rows: Iterable[tuple[str, bytes]]) -> None:
    checked = ((name, value, zlib.crc32(name.encode() + value)) for name, value in rows)
    database.executemany(_UPSERT, checked)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        address = f"{path.absolute().as_uri()}?mode=rw"  # so that a missing file is not created
        with contextlib.closing(
            sqlite3.connect(address, timeout=_BUSY_SECONDS, uri=True)
        ) as database:
            yield database
    # Decoding fails if SQLite's error message quotes damaged bytes.
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise OSError(None, str(error)) from error
