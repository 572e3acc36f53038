"""How a long-running service talks to the broker: it retries and reconnects across restarts."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import aclosing
from typing import TYPE_CHECKING, NoReturn

from ..wire import operations
from ..wire.async_client import AsyncClient
from ..wire.errors import BrokerAway, BrokerError, Refused
from .tasks import Retry

if TYPE_CHECKING:
    from ..wire.messages import Notice
    from ..wire.operations import Call, Reply

FIRST_WAIT_SECONDS = 0.1
LONGEST_WAIT_SECONDS = 5.0  # short, because connecting to a local socket costs almost nothing
UNTRUSTED_WAIT_SECONDS = 300.0  # the wait after `not-trusted`, which only the owner can fix


class BrokerLink:
    def __init__(self, socket: str | None) -> None:
        self.client = AsyncClient(socket)
        self._listening = Retry(FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS)
        self._insisting: set[Retry] = set()

    async def insist(self, call: Call[Reply]) -> Reply:
        """Make a call, and retry while the failure is temporary.

        An `emit` should carry a `key`, so that a retry cannot create a second card. The error
        `not-saved` is raised without a retry, so that a full disk does not hold up the next card.
        """
        retry = Retry(FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS)
        self._insisting.add(retry)
        try:
            while True:
                try:
                    reply = await self.client.call(call)
                except BrokerError as error:
                    if isinstance(error, Refused) and (
                        not error.retry or error.code == "not-saved"
                    ):
                        raise
                    await retry.wait()
                else:
                    self._listening.hurry()
                    return reply
        finally:
            self._insisting.discard(retry)

    async def listen(
        self,
        heard: Callable[[Notice], None],
        connected: Callable[[BrokerError | None], None],
        *,
        reads: bool = False,
    ) -> NoReturn:
        """Pass each of the broker's notices, such as a button press, to `heard`, forever.

        `connected` is called with None at each connection, and with the error at each failure.
        """
        while True:
            try:
                stream = self.client.follow(operations.LISTEN({"reads": reads}))
                async with aclosing(stream) as notices:
                    await anext(notices)
                    self._listening.reset()
                    for retry in self._insisting:
                        retry.hurry()
                    connected(None)
                    async for notice in notices:
                        heard(notice)
            except BrokerError as error:
                connected(error)
                passing = isinstance(error, BrokerAway) or getattr(error, "retry", False)
                await self._listening.wait(0 if passing else UNTRUSTED_WAIT_SECONDS)
