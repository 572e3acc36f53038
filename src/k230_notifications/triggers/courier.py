"""The triggers' side of the broker: delivering the outbox, and hearing of buttons."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from ..base import libc
from ..base.tasks import wait_until_set
from ..wire.async_client import AsyncClient
from ..wire.errors import BrokerAway, BrokerError, Refused
from . import system_clock
from .cards import request_for
from .state import Parcel

FIRST_RETRY_SECONDS = 0.1
LAST_RETRY_SECONDS = 5.0
UNTRUSTED_RETRY_SECONDS = 300.0

log = logging.getLogger(__name__)


class Courier:
    def __init__(self, socket: str | None) -> None:
        self._broker = AsyncClient(socket)
        self._woken = asyncio.Event()
        self._delivered = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def deliver(
        self, outbox: Callable[[], list[Parcel]], done: Callable[[set[str]], None]
    ) -> NoReturn:
        """A parcel leaves the outbox only once the broker has it. Its key stops a duplicate."""
        while True:
            self._woken.clear()
            sent, patience = set(), None
            try:
                for parcel in list(outbox()):
                    await self._send_or_drop(parcel)
                    sent.add(parcel.key)
            except BrokerError:
                patience = LAST_RETRY_SECONDS
            if sent:
                done(sent)
                self._delivered.set()
            await wait_until_set(self._woken, patience)

    async def listen(self, pressed: Callable[[str, int], None]) -> NoReturn:
        pause, trouble = FIRST_RETRY_SECONDS, None
        while True:
            try:
                async for notice in self._broker.stream("listen"):
                    pause, trouble = FIRST_RETRY_SECONDS, None
                    self.wake()
                    if notice.get("notice") == "invoked" and notice["index"] is not None:
                        pressed(notice["tag"] or "", notice["index"])
            except BrokerError as error:
                if type(error) is not trouble:
                    log.warning("%s", error)
                trouble = type(error)
            pause = min(2 * pause, LAST_RETRY_SECONDS)
            self._delivered.clear()
            patience = pause if trouble is BrokerAway else UNTRUSTED_RETRY_SECONDS
            await wait_until_set(self._delivered, patience)

    async def send(self, parcel: Parcel) -> None:
        if not parcel.fields:
            await self._broker.request("withdraw", tag=parcel.tag)
        elif fields := request_for(parcel, system_clock.now()):
            with _as_file(fields["image"]) as image:
                reply = await self._broker.request("emit", **fields | {"image": image})
            if "detail" in reply:
                log.warning("%s: %s", parcel.type_id, reply["detail"])

    async def _send_or_drop(self, parcel: Parcel) -> None:
        try:
            await self.send(parcel)
        except Refused as refusal:
            if refusal.retry:
                raise
            if parcel.fields:
                log.error("%s: the broker refused its card: %s", parcel.type_id, refusal)


@contextlib.contextmanager
def _as_file(image: Any) -> Iterator[str | None]:
    """The broker copies a picture from a path. One in memory spares the disk."""
    if not isinstance(image, bytes):
        yield image
        return
    with open(libc.memfd_create(b"image"), "wb", buffering=0) as file:
        file.write(image)
        yield f"/proc/{os.getpid()}/fd/{file.fileno()}"
