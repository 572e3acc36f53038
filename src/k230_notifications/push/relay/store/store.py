"""Database transactions, and telling listeners what each one changed once it commits."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import fields, replace
from typing import Any, NoReturn

from ....base.program import Failure
from ...api import PAGE_EVENTS
from .. import limits
from ..errors import Unavailable
from ..model import Reader, Registration, Settings, next_cursor
from . import notices
from .devices import Devices
from .engine import Engine, Mode, Sql
from .events import Events
from .expiry import Expiry
from .feeds import Feeds
from .outbox import Outbox
from .schema import VERSION
from .users import Users

_FOR_A_DISPATCHER = {notices.OUTBOX, notices.OUTBOX_SOON}
_SETTINGS = [field.name for field in fields(Settings)]


class Transaction:
    """One transaction's queries. It may hold a lock, so await only the store while it is open."""

    def __init__(self, sql: Sql) -> None:
        self.sql = sql
        self.notices: set[str] = set()
        self.users = Users(sql, self.notices)
        self.events = Events(sql, self.notices)
        self.expiry = Expiry(sql)
        self.feeds = Feeds(sql)
        self.outbox = Outbox(sql, self.notices)
        self.devices = Devices(sql, self.notices)
        self._settings: Settings | None = None

    async def settings(self, *, lock: bool = False, again: bool = False) -> Settings:
        if again or not self._settings:
            query = f"SELECT version, {', '.join(_SETTINGS)} FROM settings"
            rows = await self.sql.run(f"{query} FOR UPDATE" if lock else query)
            if not rows:
                raise Unavailable("it has no settings")
            if rows[0]["version"] != VERSION:
                raise Unavailable("a later release has upgraded it")
            self._settings = Settings(**{name: rows[0][name] for name in _SETTINGS})
        return self._settings

    async def change_settings(self, **changes: Any) -> None:
        self._settings = replace(await self.settings(), **changes)
        assignments = ", ".join(f"{name} = :{name}" for name in changes)
        await self.sql.run(f"UPDATE settings SET {assignments}", **changes)

    async def mark_gap(self, now: float) -> None:
        """Tell each device, when it next reads its events, that some may have been lost."""
        cursor = next_cursor((await self.settings()).last_cursor, now)
        await self.change_settings(last_cursor=cursor, gap_cursor=cursor)

    async def refresh(self, registration: Registration, now: float) -> None:
        """Recompute which events a device gets, and its next push, from its user's permissions."""
        device, subscription = registration.device, registration.subscription
        if not subscription:
            return
        grant = (await self.users.grants(registration.user)).get(device.profile)
        inbox = grant.inbox(device.profile) if grant else device.profile
        reader = Reader(inbox, registration.user, subscription.scope.within(grant))
        await self.devices.save_interests(device, reader)
        hinted = await self.outbox.open(device, subscription.origin, registration.first_cursor, now)
        waiting = await self.feeds.events(reader, hinted, PAGE_EVENTS, int(now), newest_first=True)
        await self.outbox.replace_hint(device, waiting[::-1], now)
        if reader.scope.sessions == frozenset():
            await self.outbox.start_afresh(device, None, now)  # cancels a waiting challenge too


class Store:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.listeners: list[Callable[[str], None]] = []
        # Whether this process sends pushes itself. If so, it need not wake other servers to send.
        self.sends_hints = False

    def reading(self, *, bulk: bool = False) -> contextlib.AbstractAsyncContextManager[Transaction]:
        return self._transaction(Mode.READ, bulk)

    @contextlib.asynccontextmanager
    async def writing(self, *, bulk: bool = False) -> AsyncIterator[Transaction]:
        """Open a write transaction that survives a power cut.

        The writers of all servers take turns on one lock, so events commit in cursor order.
        """
        async with self._transaction(Mode.WRITE, bulk) as tx:
            await tx.settings(lock=True)
            yield tx

    def noting(self) -> contextlib.AbstractAsyncContextManager[Transaction]:
        """Open a transaction for the send queue, without the lock that `writing` takes.

        A power cut may undo it. To avoid deadlocks, callers must wait for at most one row's lock.
        """
        return self._transaction(Mode.NOTE, False)

    async def sweep(self, now: int) -> None:
        """Erase the text and pictures of expired events, and delete the oldest expired rows."""
        long_ago, most = now - limits.EXPIRED_SECONDS, limits.SWEPT_EVENTS
        while True:
            async with self.reading() as tx:
                if not await tx.expiry.any_to_sweep(now, long_ago):
                    break
            async with self.writing() as tx:
                for publisher in await tx.expiry.erase_expired(now, most):
                    await tx.expiry.forget_beyond(publisher, limits.EXPIRED_EVENTS, most)
                await tx.expiry.forget_before(long_ago, most)
            await asyncio.sleep(0)  # let other tasks run, since SQLite's calls never yield
        await self.engine.scrub()

    async def listen(self) -> NoReturn:
        await self.engine.listen(self._tell)

    async def aclose(self) -> None:
        await self.engine.aclose()

    @contextlib.asynccontextmanager
    async def _transaction(self, mode: Mode, bulk: bool) -> AsyncIterator[Transaction]:
        async with self.engine.transaction(mode, bulk=bulk) as sql:
            yield (tx := Transaction(sql))
            if for_others := tx.notices - (_FOR_A_DISPATCHER if self.sends_hints else set()):
                await sql.announce(for_others)
        for notice in tx.notices:
            self._tell(notice)

    def _tell(self, notice: str) -> None:
        for listener in self.listeners:
            listener(notice)


def refuse_newer(place: object, version: int) -> None:
    if version > VERSION:
        raise Failure(f"{place} has format {version}, and this release reads {VERSION}; upgrade")
