"""The store's engine on one SQLite file.

Calls block the event loop, since they take less time than handing them to a thread would. So a
transaction never yields, and one connection serves all transactions. The operator's commands notify
the running server of their changes over a datagram socket beside the file.
"""

import asyncio
import contextlib
import functools
import json
import os
import re
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NoReturn

import asyncio_dgram

from ... import api
from .. import limits
from ..errors import Unavailable
from . import schema
from .engine import Mode, Row

WAKE_SOCKET = "wake.sock"
WAKE_SECONDS = 1

# Column types. Their constraints let SQLite's integrity check find most corrupted values.
_TYPES = {
    "NUMBER": f"INTEGER CHECK ({{0}} BETWEEN 0 AND {api.LARGEST_NUMBER})",
    "NAME": "TEXT CHECK ({0} NOT GLOB '*[^A-Za-z0-9_.:@/*-]*')",
    "TEXT": "TEXT",
    "BYTES": "BLOB",
}
STATEMENTS = schema.statements(_TYPES, " STRICT")

# The values of `settings.home`, which mark a file as a live database or a backup.
ORIGINAL, BACKUP = 0, 1


class Damaged(Unavailable):
    def __init__(self, reason: object) -> None:
        super().__init__(f"it is damaged ({reason}); `serve` sets it aside when it starts")


def connect(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=limits.BUSY_SECONDS, isolation_level=None)
    database.row_factory = sqlite3.Row
    database.text_factory = lambda raw: raw.decode(errors="replace")
    database.create_function("greatest", 2, max, deterministic=True)
    database.create_function("least", 2, min, deterministic=True)
    return database


def is_damage(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Sqlite:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._damage_found = asyncio.Event()
        self._database = connect(path)
        with self._as_refusal():
            self._database.execute("PRAGMA secure_delete = ON")
        self._announced: list[str] = []
        self._is_listening = False

    @contextlib.asynccontextmanager
    async def transaction(self, mode: Mode, *, bulk: bool) -> AsyncIterator["Sqlite"]:
        self._announced = []
        with self._as_refusal():
            if mode is not Mode.READ:
                level = "FULL" if mode is Mode.WRITE else "NORMAL"
                self._database.execute(f"PRAGMA synchronous = {level}")
            with self._database:
                self._database.execute("BEGIN" if mode is Mode.READ else "BEGIN IMMEDIATE")
                yield self
        if self._announced and not self._is_listening:
            await self._wake_server(self._announced)

    async def run(self, query: str, /, **values: object) -> Sequence[Row]:
        bound = {
            name: json.dumps(v) if type(v) in (list, tuple) else v for name, v in values.items()
        }
        return self._database.execute(_translated(query), bound).fetchall()

    async def run_each(self, query: str, rows: Sequence[Row]) -> None:
        self._database.executemany(_translated(query), rows)

    async def insert(self, table: str, rows: Sequence[Row]) -> None:
        if rows:
            names = list(rows[0])
            query = f"INSERT INTO {table} ({', '.join(names)}) VALUES (:{', :'.join(names)})"
            self._database.executemany(query, rows)

    async def stream(self, query: str, rows_at_once: int) -> AsyncIterator[Row]:
        for row in self._database.execute(query):
            yield dict(row)

    async def announce(self, notices: Iterable[str]) -> None:
        self._announced += notices

    async def listen(self, heard: Callable[[str], None]) -> NoReturn:
        """Hear of changes by the operator's commands. The caller must hold the folder's lock."""
        self._is_listening = True
        self.path.with_name(WAKE_SOCKET).unlink(missing_ok=True)
        with _wake_address(self.path.parent) as address:
            commands = await asyncio_dgram.bind(address)
        with contextlib.closing(commands):
            while True:
                notice, _ = await commands.recv()
                heard(notice.decode(errors="replace"))

    async def is_copy(self) -> bool:
        with self._as_refusal():
            return bool(await self.run(f"SELECT 1 FROM settings WHERE home != {ORIGINAL}"))

    async def adopt(self) -> None:
        with self._as_refusal():
            await self.run("PRAGMA journal_mode = WAL")
            await self.run(f"UPDATE settings SET home = {ORIGINAL}")

    async def scrub(self) -> None:
        """Empty the write-ahead log. If a backup is reading the log, leave it for a later call."""
        with self._as_refusal():
            self._database.execute("PRAGMA busy_timeout = 0")
            try:
                self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                self._database.execute(f"PRAGMA busy_timeout = {limits.BUSY_SECONDS * 1000}")

    async def until_damaged(self) -> None:
        await self._damage_found.wait()

    async def aclose(self) -> None:
        self._database.close()

    async def _wake_server(self, notices: list[str]) -> None:
        """Send notices to the server. If that fails, the server finds the change when it polls."""
        with (
            contextlib.suppress(OSError, asyncio_dgram.TransportClosed),
            _wake_address(self.path.parent) as address,
        ):
            async with asyncio.timeout(WAKE_SECONDS):
                with contextlib.closing(await asyncio_dgram.connect(address)) as server:
                    for notice in notices:
                        await server.send(notice.encode())

    @contextlib.contextmanager
    def _as_refusal(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                self._damage_found.set()
                raise Damaged(error) from error
            if isinstance(error, sqlite3.OperationalError):
                raise Unavailable(str(error)) from error
            raise


@functools.cache
def _translated(query: str) -> str:
    """The query in SQLite's dialect. A writer locks the whole file, so row locks are dropped."""
    unlocked = re.sub(r"FOR UPDATE( SKIP LOCKED)?", "", query)
    return re.sub(r"\bIN (:\w+)", r"IN (SELECT value FROM json_each(\1))", unlocked)


@contextlib.contextmanager
def _wake_address(folder: Path) -> Iterator[str]:
    """Yield a short path to the socket. The real path may exceed an address's 107 bytes."""
    descriptor = os.open(folder, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{descriptor}/{WAKE_SOCKET}"
    finally:
        os.close(descriptor)
