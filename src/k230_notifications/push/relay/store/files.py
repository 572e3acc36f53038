"""Creating a SQLite file, reading its format version, upgrading it and repairing it."""

import contextlib
import logging
import os
import sqlite3
import tempfile
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path

from ..errors import Unavailable
from . import copying, schema, upgrades
from .engine import Mode, Row
from .sqlite import BACKUP, STATEMENTS, Damaged, Sqlite, connect
from .store import Transaction, refuse_newer

log = logging.getLogger(__name__)

_UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError)
# These errors are about the disk or the locks, and not about what the file holds.
_NOT_DAMAGE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
)


@contextlib.asynccontextmanager
async def making(
    path: Path, *, replace: bool = False, is_backup: bool = False, engine: type[Sqlite] = Sqlite
) -> AsyncIterator[Sqlite]:
    """Create a database for the caller to fill. The file appears at `path` only when complete."""
    descriptor, name = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
    try:
        if os.geteuid() == 0 and not is_backup:  # under sudo, give it to the folder's owner
            folder = path.parent.stat()
            os.fchown(descriptor, folder.st_uid, folder.st_gid)
        async with contextlib.aclosing(engine(Path(name))) as new:
            async with new.transaction(Mode.WRITE, bulk=True):
                await _create_tables(new)
                yield new
            if not is_backup:  # a backup stays a single file, readable from a read-only folder
                await new.run("PRAGMA journal_mode = WAL")
        (os.replace if replace else os.link)(name, path)
    finally:
        os.close(descriptor)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(name)


def format_of(path: Path, *, thorough: bool) -> int:
    """Return the file's format version. Raises Damaged, or Failure if the format is too new.

    With `thorough`, also run SQLite's integrity check on every page.
    """
    try:
        if thorough:
            _check_header(path)
        with contextlib.closing(connect(path)) as database:
            version = _version(database, path)
            if thorough:
                [verdict] = database.execute("PRAGMA integrity_check(1)").fetchone()
                if verdict != "ok":
                    raise Damaged("it fails SQLite's check")
            return version
    except _UNREADABLE as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_DAMAGE:
            raise
        raise Damaged("SQLite cannot read it") from error


async def upgrade(path: Path) -> None:
    """Upgrade in place and in one transaction, so that no process is left with the old file."""
    try:
        await _upgrade(path)
    except (Unavailable, KeyError, TypeError) as error:
        cause = getattr(error.__cause__, "sqlite_errorcode", None)
        if not isinstance(error, Unavailable) or cause == sqlite3.SQLITE_ERROR:  # missing column
            raise Damaged("its tables are not as they were made") from error
        raise


async def _upgrade(path: Path) -> None:
    async with contextlib.aclosing(Sqlite(path)) as new, contextlib.aclosing(Sqlite(path)) as old:
        # In WAL mode, `old` still reads the old tables until `new` commits.
        await new.run("PRAGMA journal_mode = WAL")
        async with new.transaction(Mode.WRITE, bulk=True):
            [row] = await new.run("PRAGMA user_version")
            if (version := row["user_version"]) < schema.VERSION:  # not upgraded meanwhile
                for table in upgrades.TABLES[version]:
                    await new.run(f"DROP TABLE {table}")
                await _create_tables(new)
                await copying.fill(new, copying.rows_of(old), version)
                if version > 1 and await old.run("SELECT 1 FROM settings WHERE home != 0"):
                    await new.run("UPDATE settings SET home = :home", home=BACKUP)


async def repair(path: Path) -> None:
    """Set a damaged file aside, and replace it with a new file of the rows that are readable.

    The caller must hold the folder's lock.
    """
    with contextlib.closing(connect(path)) as damaged:
        async with making(path, replace=True, engine=_Forgiving) as new:
            await copying.fill(new, _readable(damaged), schema.VERSION)
            await Transaction(new).mark_gap(time.time())
            saved = [
                f"{(await new.run(f'SELECT count(*) AS n FROM {table}'))[0]['n']} {table}"
                for table in ("users", "registrations", "events")
            ]
            damaged.close()
            aside = _set_aside(path)
    log.error(
        "%s was damaged, and is now %s. What could be read is in use: %s. Check `user list` and"
        " `device list`; if any are missing, stop the relay and `restore` a backup",
        *(path, aside, ", ".join(saved)),
    )


def _readable(damaged: sqlite3.Connection) -> upgrades.Source:
    """The rows that can be read, in this release's format."""

    def query(text: str) -> Iterator[Row]:
        with contextlib.suppress(*_UNREADABLE):
            yield from map(dict, damaged.execute(text))

    async def stored(table: str) -> AsyncIterator[Row]:
        # A query stops at the first bad page, so read the table forwards and then backwards.
        seen = set()
        for order in ("ASC", "DESC"):
            for row in query(f"SELECT rowid AS row_id, * FROM {table} ORDER BY rowid {order}"):
                if row["row_id"] in seen:
                    break
                seen.add(row["row_id"])
                yield {name: value for name, value in row.items() if name != "row_id"}

    async def upgraded(table: str) -> AsyncIterator[Row]:
        with contextlib.suppress(KeyError, TypeError):  # a column's name or type is damaged
            async for row in upgrades.upgraded(stored, version)(table):
                if table != "settings" or row.keys() <= set(schema.columns(table)):
                    yield row

    # The stored version may itself be damaged, so infer the format from the table names.
    tables = {row["name"] for row in query("SELECT name FROM sqlite_schema")}
    version = 3 if "pictures" in tables else 2 if "dismissals" in tables else 1
    return upgraded


class _Forgiving(Sqlite):
    """An engine for repairs, which skips any damaged row that breaks its table's constraints."""

    async def run(self, query: str, /, **values: object) -> Sequence[Row]:
        with contextlib.suppress(sqlite3.IntegrityError):
            return await super().run(query, **values)
        return []

    async def insert(self, table: str, rows: Sequence[Row]) -> None:
        columns = set(schema.columns(table))
        for row in rows:
            with contextlib.suppress(sqlite3.IntegrityError):
                await super().insert(table, [row] if row.keys() <= columns else [])


def _set_aside(path: Path) -> Path:
    aside = path.with_name(f"{path.name}.damaged")
    aside.unlink(missing_ok=True)
    aside.hardlink_to(path)
    for suffix in ("-wal", "-shm"):  # SQLite must not apply the old log to the new file
        with contextlib.suppress(FileNotFoundError):
            os.replace(f"{path}{suffix}", f"{aside}{suffix}")
    return aside


async def _create_tables(sql: Sqlite) -> None:
    for statement in STATEMENTS.values():
        await sql.run(statement)
    await sql.run(f"PRAGMA user_version = {schema.VERSION}")


def _check_header(path: Path) -> None:
    """Check the header's version bytes. If they are damaged, SQLite may open the file read-only."""
    with path.open("rb") as file:
        if file.read(20)[18:] not in (b"\1\1", b"\2\2"):
            raise Damaged("its header is wrong")


def _version(database: sqlite3.Connection, path: Path) -> int:
    """Read the format version. It is stored twice, so that damage is not taken for a new format."""
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    column = "1" if version == 1 else "version"
    if [row[0] for row in database.execute(f"SELECT {column} FROM settings")] != [version]:
        raise Damaged("its settings are missing or wrong")
    refuse_newer(path, version)
    statements = dict(database.execute("SELECT name, sql FROM sqlite_schema").fetchall())
    if version == schema.VERSION and not STATEMENTS.items() <= statements.items():
        raise Damaged("its tables are not as they were made")
    return version
