"""Copying a whole relay: into a backup, back from one, and from a folder to PostgreSQL."""

import contextlib
import sqlite3
import time
from collections.abc import AsyncIterator
from pathlib import Path

from ...base.program import Failure
from .store import Store, Transaction, copying, files, notices, schema
from .store.engine import Mode
from .store.places import Database, Folder
from .store.sqlite import BACKUP, Damaged, Sqlite

AFTER_A_RESTORE = (
    "the relay was restored from a backup, and delivers nothing yet. Check `user list` and"
    " `device list`, repeat each revocation and new token since the backup, then run `resume`"
)


@contextlib.asynccontextmanager
async def opened(
    place: Folder | Database, *, create: bool = False, alone: bool = False
) -> AsyncIterator[Store]:
    """Open the store. Pause a backup restored by hand, since it may hold revoked tokens."""
    async with place.opened(create=create, alone=alone) as store:
        if await store.engine.is_copy():
            async with store.writing() as tx:
                await _hold_back(tx)
            await store.engine.adopt()
        yield store


async def back_up(store: Store, path: Path) -> None:
    try:
        async with store.reading(bulk=True) as tx, files.making(path, is_backup=True) as backup:
            await copying.fill(backup, copying.rows_of(tx.sql), schema.VERSION)
            await backup.run("UPDATE settings SET home = :home", home=BACKUP)
    except FileExistsError:
        raise Failure(f"{path} exists; a backup replaces nothing") from None
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}") from error


async def restore(place: Folder | Database, path: Path) -> None:
    """Replace the store with a backup, and pause delivery. Revoked devices stay revoked."""
    version = _format_of_backup(path)
    async with (
        opened(place, create=True, alone=True) as store,
        contextlib.aclosing(Sqlite(path)) as backup,
        backup.transaction(Mode.READ, bulk=True),
        store.writing(bulk=True) as tx,
    ):
        before, revoked = await tx.settings(), await tx.devices.revoked()
        await copying.empty(tx.sql)
        await copying.fill(tx.sql, copying.rows_of(backup), version)
        for registration in revoked:
            await tx.devices.save(registration)
        after = await tx.settings(again=True)
        await tx.change_settings(
            last_cursor=max(before.last_cursor, after.last_cursor),
            last_user=max(before.last_user, after.last_user),
        )
        await _hold_back(tx)


async def migrate(folder: Folder, database: Database) -> Path:
    """Move a relay from its folder to an empty database. Returns the old file's new path."""
    async with (
        opened(folder, alone=True) as source,
        opened(database, create=True) as target,
        source.writing(bulk=True) as old,
        target.writing(bulk=True) as new,
    ):
        settings = await new.settings()
        if settings.last_user or settings.last_cursor:
            raise Failure("that database already has users or events; give an empty one")
        await copying.fill(new.sql, copying.rows_of(old.sql), schema.VERSION)
        new.notices.add(notices.OUTBOX)
    return folder.retire()


async def _hold_back(tx: Transaction) -> None:
    await tx.change_settings(paused=True, restored=True)
    await tx.mark_gap(time.time())


def _format_of_backup(path: Path) -> int:
    if not path.is_file():
        raise Failure(f"there is no file {path}")
    try:
        return files.format_of(path, thorough=True)
    except Damaged:
        raise Failure(f"{path} is damaged, or is not a relay's backup") from None
    except sqlite3.DatabaseError as error:
        raise Failure(f"cannot read {path}: {error}") from error
