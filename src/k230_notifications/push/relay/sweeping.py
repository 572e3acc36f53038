"""Taking the text of expired events off the disk, and forgetting them in the end."""

import asyncio
import contextlib
import time
from typing import NoReturn

from . import limits
from .errors import Unavailable
from .store import Store


async def keep_sweeping(store: Store) -> NoReturn:
    while True:
        with contextlib.suppress(Unavailable):  # the dispatcher logs an outage
            await sweep(store, int(time.time()))
        await asyncio.sleep(limits.SWEEP_SECONDS)


async def sweep(store: Store, now: int) -> None:
    long_ago = now - limits.EXPIRED_SECONDS
    while await _has_work(store, now, long_ago):
        async with store.writing() as tx:
            for publisher in await tx.expiry.erase_expired(now, limits.SWEPT_EVENTS):
                await tx.expiry.forget_beyond(publisher, limits.EXPIRED_EVENTS, limits.SWEPT_EVENTS)
            await tx.expiry.forget_before(long_ago, limits.SWEPT_EVENTS)
        await asyncio.sleep(0)  # SQLite's calls never yield
    await store.engine.scrub()


async def _has_work(store: Store, now: int, long_ago: int) -> bool:
    async with store.reading() as tx:
        return await tx.expiry.any_to_sweep(now, long_ago)
