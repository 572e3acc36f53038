"""A stream of lines from a server, which is opened again whenever it ends."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import Generic, NoReturn, TypeVar

from ....base.program import Failure
from .trouble import ServerRetry, Trouble

T = TypeVar("T")

LINE_BYTES = 64 * 1024  # JSON escapes can make ntfy's line for a 4 KiB message 25 KiB long
STEADY_SECONDS = 10.0  # a connection must last this long to reset the back-off


class Lines:
    """Joins the pieces of a body into whole lines."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, piece: bytes) -> list[bytes]:
        """Return the lines that this piece completes. Raises ValueError if a line is too long."""
        *whole, self._unfinished = (self._unfinished + piece).split(b"\n")
        if len(self._unfinished) > LINE_BYTES:
            raise ValueError("a line is too long")
        return [line for line in whole if line.strip()]


class LastingStream(Generic[T]):
    """Keeps a connection to a server open, with a back-off between tries.

    `connect` makes one connection and yields the items received, until it raises `Trouble`. Each
    item is passed to `receive`, and each `Trouble` to `failed`, which may raise to end `run`.
    """

    def __init__(
        self,
        url: str,
        connect: Callable[[], AsyncGenerator[T]],
        receive: Callable[[T], Awaitable[None]],
        failed: Callable[[Trouble], None],
    ) -> None:
        self._connect = connect
        self._receive = receive
        self._failed = failed
        self._retry = ServerRetry(url)
        self._wants_new_connection = False
        self._waiting: asyncio.Timeout | None = None

    def reconnect(self) -> None:
        self._retry.hurry()
        self._wants_new_connection = True
        if self._waiting and not self._waiting.expired():
            self._waiting.reschedule(0)

    async def run(self) -> NoReturn:
        while True:
            at_least = 0.0
            try:
                await self._follow()
            except TimeoutError:
                pass  # `reconnect` ends the wait in `_follow` by expiring its timeout
            except Failure as failure:  # such as a token file that cannot be read
                self._failed(Trouble(str(failure)))
            except Trouble as trouble:
                self._failed(trouble)
                at_least = trouble.retry_after
            await self._retry.wait(at_least)

    async def _follow(self) -> None:
        clock = asyncio.get_running_loop().time
        self._wants_new_connection = False
        steady_at = clock() + STEADY_SECONDS
        async with contextlib.aclosing(self._connect()) as items:
            while not self._wants_new_connection:
                # `reconnect` may interrupt this wait, but never the handling of an item.
                try:
                    async with asyncio.timeout(None) as self._waiting:
                        item = await anext(items)
                finally:
                    self._waiting = None
                await self._receive(item)
                if clock() >= steady_at and not self._wants_new_connection:
                    self._retry.reset()
