"""The triggers' connection to the broker."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn

from ...base import libc
from ...base.broker_link import LONGEST_WAIT_SECONDS, BrokerLink
from ...base.tasks import wait_until_set
from ...wire import operations
from ...wire.errors import BrokerAway, BrokerError, Refused
from ...wire.messages import Notice
from ..engine.cards import Card
from ..storage.store import Store
from ..system import clock
from .outbox import Outbox, Types

log = logging.getLogger(__name__)


class Sender:
    def __init__(self, socket: str | None, types: Types, store: Store) -> None:
        self._link = BrokerLink(socket)
        self._outbox = Outbox(types)
        self._store = store
        self._woken = asyncio.Event()
        self._trouble: type[BrokerError] | None = None

    def wake(self) -> None:
        self._woken.set()

    async def deliver(
        self, checking: Callable[[], set[str]], changed: Callable[[], None]
    ) -> NoReturn:
        """`checking` gives the ids of the types that are running."""
        while True:
            self._woken.clear()
            try:
                while waiting := self._outbox.waiting(self._store.read(), checking()):
                    known = await self._send_or_drop(waiting[0])
                    with self._store.edit_anyway() as state:
                        self._outbox.sent(state, waiting[0], known)
                    changed()
            except BrokerError:
                await wait_until_set(self._woken, LONGEST_WAIT_SECONDS)
            else:
                await self._woken.wait()

    async def listen(self, changed: Callable[[], None]) -> NoReturn:
        def heard(notice: Notice) -> None:
            with self._store.edit_anyway() as state:
                self._outbox.heard(state, notice, clock.now())
            changed()

        await self._link.listen(heard, self._connected, reads=True)

    async def send(self, card: Card) -> str:
        """What the broker knows of it afterwards: unread, read or gone."""
        if not card.fields:
            await self._link.client.call(operations.WITHDRAW({"tag": card.tag}))
            return "gone"
        if not (request := self._outbox.request(card, clock.now())):
            return "gone"
        declared = self._outbox.types.get(card.type_id)
        with _as_field(declared.image if declared else None) as image:
            reply = await self._link.client.call(operations.EMIT(request | {"image": image}))
        if "detail" in reply:
            log.warning("%s: %s", card.type_id, reply["detail"])
        return reply.get("known", "unread")

    async def _send_or_drop(self, card: Card) -> str:
        try:
            return await self.send(card)
        except Refused as refusal:
            if refusal.retry:
                raise
            if card.fields:
                log.error("%s: the broker refused its card: %s", card.type_id, refusal)
            return "gone"

    def _connected(self, error: BrokerError | None) -> None:
        if not error:
            self._outbox.reconnected(self._store.read())
        elif type(error) is not self._trouble:
            log.warning("%s", error)
        if not isinstance(error, BrokerAway):
            self.wake()
        self._trouble = type(error) if error else None


@contextlib.contextmanager
def _as_field(image: str | Path | bytes | None) -> Iterator[str | None]:
    """The broker copies a picture from a path. One in memory spares the disk."""
    if not isinstance(image, bytes):
        yield os.path.abspath(image) if isinstance(image, Path) else image
        return
    with open(libc.memfd_create(b"image"), "wb", buffering=0) as file:
        file.write(image)
        yield f"/proc/{os.getpid()}/fd/{file.fileno()}"
