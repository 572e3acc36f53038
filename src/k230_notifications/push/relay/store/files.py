"""Whole SQLite files: making one, telling its format, upgrading it and repairing it."""

import contextlib
import logging
import os
import sqlite3
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from . import copying, salvage, schema, upgrades
from .engine import Mode, Row
from .sqlite import STATEMENTS, Damaged, Sqlite, connect
from .store import Transaction, refuse_newer

log = logging.getLogger(__name__)

# These say nothing of what the file holds.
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
    """Empty tables to fill. The file appears only once it is whole. Mode 0600."""
    descriptor, name = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
    try:
        if os.geteuid() == 0 and not is_backup:  # under sudo, the file is still the service's
            folder = path.parent.stat()
            os.fchown(descriptor, folder.st_uid, folder.st_gid)
        async with contextlib.aclosing(engine(Path(name))) as new:
            await new.run(f"PRAGMA page_size = {salvage.PAGE_BYTES}")
            async with new.transaction(Mode.WRITE, bulk=True):
                await _create_tables(new)
                yield new
            if not is_backup:  # which stays one file, and can be read where nothing can be written
                await new.run("PRAGMA journal_mode = WAL")
        (os.replace if replace else os.link)(name, path)
    finally:
        os.close(descriptor)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(name)


def format_of(path: Path, *, thorough: bool) -> int:
    """Raises Damaged, and Failure for a later release's. A thorough look reads the whole file."""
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
    except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_DAMAGE:
            raise
        raise Damaged("SQLite cannot read it") from error


async def upgrade(path: Path) -> None:
    """In place and in one transaction, so that no process is left with a file of its own."""
    async with contextlib.aclosing(Sqlite(path)) as new, contextlib.aclosing(Sqlite(path)) as old:
        await new.run("PRAGMA journal_mode = WAL")  # `old` sees nothing of `new` until the commit
        async with new.transaction(Mode.WRITE, bulk=True):
            [row] = await new.run("PRAGMA user_version")
            if (version := row["user_version"]) < schema.VERSION:  # or another process came first
                for table in upgrades.FORMATS[version].keys() - {"sqlite_sequence"}:
                    await new.run(f"DROP TABLE {table}")
                await _create_tables(new)
                await copying.fill(new, copying.rows_of(old, version), version)


async def repair(path: Path) -> None:
    """Only for the holder of the folder's lock."""
    version, tables = salvage.tables_in(path.read_bytes())  # noqa: ASYNC240 (nothing else runs)

    async def rows(table: str) -> AsyncIterator[Row]:
        for row in tables[table]:
            yield row

    async with making(path, replace=True, engine=_Forgiving) as new:
        await copying.fill(new, rows, version)
        await Transaction(new).mark_gap(time.time())
        aside = _set_aside(path)
    saved = ", ".join(f"{len(tables[table])} {table}" for table in _WORTH_NAMING)
    log.error(
        "%s was damaged. What could be read is in use: %s. Check `user list` and `device list`,"
        " then delete the original, %s",
        *(path, saved, aside),
    )


_WORTH_NAMING = ("users", "registrations", "events")


class _Forgiving(Sqlite):
    """Damage can give two rows one key."""

    async def insert(self, table: str, rows: Sequence[Row]) -> None:
        for row in rows:
            with contextlib.suppress(sqlite3.IntegrityError):
                await super().insert(table, [row])


def _set_aside(path: Path) -> Path:
    aside = path.with_name(f"{path.name}.damaged")
    aside.unlink(missing_ok=True)
    aside.hardlink_to(path)
    for suffix in ("-wal", "-shm"):  # the new file must not take them for its own
        with contextlib.suppress(FileNotFoundError):
            os.replace(f"{path}{suffix}", f"{aside}{suffix}")
    return aside


async def _create_tables(sql: Sqlite) -> None:
    for statement in STATEMENTS.values():
        await sql.run(statement)
    await sql.run(f"PRAGMA user_version = {schema.VERSION}")


def _check_header(path: Path) -> None:
    """SQLite takes a higher number here for a file that it may read but not write."""
    with path.open("rb") as file:
        if file.read(20)[18:] not in (b"\1\1", b"\2\2"):
            raise Damaged("its header is wrong")


def _version(database: sqlite3.Connection, path: Path) -> int:
    """From format 2 on it is written twice, so that one flipped bit is not a later release."""
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    column = "1" if version == 1 else "version"
    if [row[0] for row in database.execute(f"SELECT {column} FROM settings")] != [version]:
        raise Damaged("its settings are missing or wrong")
    refuse_newer(path, version)
    statements = dict(database.execute("SELECT name, sql FROM sqlite_schema").fetchall())
    if version == schema.VERSION:
        is_as_made = STATEMENTS.items() <= statements.items()
    else:
        is_as_made = all(
            [row["name"] for row in database.execute(f"PRAGMA table_info({table})")]
            == [name for name, _, _ in schema.COLUMN.findall(definition)]
            for table, definition in upgrades.FORMATS[version].items()
        )
    if not is_as_made:
        raise Damaged("its tables are not as they were made")
    return version
