"""Filling an empty store from the rows of another.

An upgrade, a repair, a backup, a restore and a move between engines are each such a copy.
"""

import time
from collections.abc import AsyncIterator
from dataclasses import asdict

from ... import webpush
from ..model import Settings
from . import schema, upgrades
from .engine import Row, Sql
from .store import Transaction
from .upgrades import Source

BATCH_ROWS = 1000
BATCH_PICTURES = 8


async def no_rows(table: str) -> AsyncIterator[Row]:
    none: list[Row] = []
    for row in none:
        yield row


def rows_of(sql: Sql, prefix: str = "") -> Source:
    def rows(table: str) -> AsyncIterator[Row]:
        return sql.stream(f"SELECT * FROM {prefix}{table}", _batch_size(table))

    return rows


async def empty(sql: Sql) -> None:
    """Empty every table but `settings`, whose row is the lock that other writers wait for."""
    for table in schema.TABLES.keys() - {"settings"}:
        await sql.run(f"DELETE FROM {table}")


async def fill(sql: Sql, source: Source, version: int) -> None:
    source = upgrades.upgraded(source, version)
    await _take_settings(sql, [row async for row in source("settings")])
    for table in schema.TABLES:
        if table != "settings" and table not in schema.DERIVED:
            batch = []
            async for row in source(table):
                batch.append(row)
                if len(batch) == _batch_size(table):
                    await sql.insert(table, batch)
                    batch = []
            await sql.insert(table, batch)
    await derive(Transaction(sql))


def _batch_size(table: str) -> int:
    return BATCH_PICTURES if table == "pictures" else BATCH_ROWS


async def _take_settings(sql: Sql, rows: list[Row]) -> None:
    if not await sql.run("SELECT 1 FROM settings"):
        fresh = asdict(Settings(webpush.new_private_key())) | {"paused": 0, "restored": 0}
        await sql.insert("settings", [{**fresh, "version": schema.VERSION, "home": 0}])
    for row in rows[:1]:
        shared = {name: value for name, value in row.items() if name not in ("version", "home")}
        await Transaction(sql).change_settings(**shared)


async def derive(tx: Transaction) -> None:
    """Recompute last ids, event counts, `interests` and queued pushes. Requeue unfinished sends."""
    now = time.time()
    await tx.sql.run(
        """UPDATE settings SET
        last_cursor = greatest(last_cursor, (SELECT coalesce(max(cursor), 0) FROM events)),
        last_user = greatest(last_user, (SELECT coalesce(max(id), 0) FROM (
            SELECT id FROM users UNION SELECT user_id FROM grants
            UNION SELECT inbox_owner FROM grants
            UNION SELECT user_id FROM registrations) AS known))"""
    )
    await tx.expiry.recount()
    await tx.outbox.release_all(now)
    await tx.sql.run("DELETE FROM interests")
    for registration in await tx.devices.live():
        await tx.refresh(registration, now)
