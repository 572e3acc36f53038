"""Transactions, and the news that they leave."""

import contextlib
from collections.abc import AsyncIterator, Callable
from dataclasses import fields, replace
from typing import Any, NoReturn

from ....base.program import Failure
from ...api import PAGE_EVENTS
from ..errors import Unavailable
from ..model import Reader, Registration, Settings
from .devices import Devices
from .engine import Connection, Engine, Mode
from .events import Events
from .expiry import Expiry
from .feeds import Feeds
from .outbox import Outbox
from .schema import VERSION
from .users import Users

_SETTINGS = [field.name for field in fields(Settings)]


class Transaction:
    """Await nothing but the store while it is open."""

    def __init__(self, sql: Connection) -> None:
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
        """Each device's next page will say that events may have been lost."""
        cursor = (await self.settings()).next_cursor(now)
        await self.change_settings(last_cursor=cursor, gap_cursor=cursor)

    async def refresh(self, registration: Registration, now: float) -> None:
        """Bring a device's interests and hint into line with its registration and its grant."""
        device, subscription = registration.device, registration.subscription
        if not subscription:
            return
        grant = (await self.users.grants(registration.user)).get(device.profile)
        reader = Reader(device.profile, registration.user, subscription.scope.within(grant))
        await self.devices.save_interests(device, reader)
        hinted = await self.outbox.open(device, subscription.origin, registration.first_cursor, now)
        waiting = await self.feeds.events(reader, hinted, PAGE_EVENTS, int(now), newest_first=True)
        await self.outbox.replace_hint(device, waiting, now)
        if reader.scope.sessions == frozenset():
            await self.outbox.start_afresh(device, None, now)  # so that no challenge goes either


class Store:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.listeners: list[Callable[[str], None]] = []

    def reading(self, *, bulk: bool = False) -> contextlib.AbstractAsyncContextManager[Transaction]:
        return self._transaction(Mode.READ, bulk)

    @contextlib.asynccontextmanager
    async def writing(self, *, bulk: bool = False) -> AsyncIterator[Transaction]:
        """One at a time across all servers, so events commit in the order of their cursors."""
        async with self._transaction(Mode.WRITE, bulk) as tx:
            await tx.settings(lock=True)
            yield tx

    def noting(self) -> contextlib.AbstractAsyncContextManager[Transaction]:
        """For the outbox alone, beside any other transaction. A power cut may undo it.

        It waits for at most one row, and so cannot deadlock.
        """
        return self._transaction(Mode.NOTE, False)

    async def listen(self) -> NoReturn:
        await self.engine.listen(self._tell)

    async def aclose(self) -> None:
        await self.engine.aclose()

    @contextlib.asynccontextmanager
    async def _transaction(self, mode: Mode, bulk: bool) -> AsyncIterator[Transaction]:
        async with self.engine.transaction(mode, bulk=bulk) as sql:
            yield (tx := Transaction(sql))
            if tx.notices:
                await sql.announce(tx.notices)
        for notice in tx.notices:
            self._tell(notice)

    def _tell(self, notice: str) -> None:
        for listener in self.listeners:
            listener(notice)


def refuse_newer(place: object, version: int) -> None:
    if version > VERSION:
        raise Failure(f"{place} has format {version}, and this release reads {VERSION}; upgrade")
