"""Opening a relay's store, in a folder with a SQLite file or in a PostgreSQL database."""

import contextlib
import os
import sqlite3
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path

from ....base.files import lock_folder
from ....base.program import Failure
from . import copying, files, schema
from .sqlite import Damaged, Sqlite
from .store import Store

DATABASE = "relay.sqlite3"
MIGRATED = f"{DATABASE}.migrated"


@dataclass(frozen=True)
class Folder:
    path: Path

    @contextlib.asynccontextmanager
    async def opened(self, *, create: bool = False, alone: bool = False) -> AsyncIterator[Store]:
        """Open the store. With `alone`, lock out any other server, and check the whole file."""
        async with contextlib.AsyncExitStack() as stack:
            try:
                if not self._holds_relay():
                    await self._create(create)
                if alone:
                    stack.callback(os.close, self._lock())
                await (self._mend() if alone else self._upgrade(thorough=False))
                store = Store(Sqlite(self.path / DATABASE))
            except (OSError, sqlite3.DatabaseError) as error:
                reason = getattr(error, "strerror", error)
                raise Failure(f"cannot use {self.path}: {reason}") from error
            stack.push_async_callback(store.aclose)
            yield store

    def retire(self) -> Path:
        """Rename the file after a migration, so that no command uses it by mistake."""
        return (self.path / DATABASE).replace(self.path / MIGRATED)

    def _holds_relay(self) -> bool:
        try:
            (self.path / DATABASE).stat()
        except FileNotFoundError:
            return False
        if not all(
            os.access(each, os.R_OK | os.W_OK) for each in (self.path, self.path / DATABASE)
        ):
            raise Failure(f"cannot write in {self.path}; run this as the folder's owner")
        return True

    async def _create(self, may_create: bool) -> None:
        if (self.path / MIGRATED).exists():
            raise Failure(f"the relay in {self.path} has moved to PostgreSQL; give --database")
        if not may_create:
            raise Failure(f"{self.path} holds no relay; give --data the folder that it serves")
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with contextlib.suppress(FileExistsError):  # another process has just created it
            async with files.making(self.path / DATABASE) as new:
                await copying.fill(new, copying.no_rows, schema.VERSION)

    async def _upgrade(self, *, thorough: bool) -> None:
        if files.format_of(self.path / DATABASE, thorough=thorough) < schema.VERSION:
            await files.upgrade(self.path / DATABASE)

    async def _mend(self) -> None:
        try:
            await self._upgrade(thorough=True)
            # Recount events, as SQLite cannot check totals, and requeue a killed server's sends.
            async with (
                contextlib.aclosing(Store(Sqlite(self.path / DATABASE))) as store,
                store.writing(bulk=True) as tx,
            ):
                await copying.derive(tx)
        except (Damaged, sqlite3.IntegrityError):
            await files.repair(self.path / DATABASE)

    def _lock(self) -> int:
        if (descriptor := lock_folder(self.path)) is None:
            raise Failure(f"another relay is serving {self.path}; stop it first")
        return descriptor


@dataclass(frozen=True)
class Database:
    url: str
    password: str | None = field(default=None, repr=False)

    @contextlib.asynccontextmanager
    async def opened(self, *, create: bool = False, alone: bool = False) -> AsyncIterator[Store]:
        """Open the store. `alone` is ignored: servers share PostgreSQL, which checks its files."""
        from .postgres import Postgres  # imported late, since asyncpg is an optional dependency

        engine = await Postgres(self.url, self.password).open(create=create)
        async with contextlib.aclosing(Store(engine)) as store:
            yield store
