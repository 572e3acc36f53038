"""A client of the broker for asyncio programs."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, closing
from typing import TYPE_CHECKING, Any

from .address import socket_path
from .client import PATIENCE_SECONDS, away, check_listener, reply_in
from .framing import encode_request

if TYPE_CHECKING:
    from .operations import Call, Reply

LONGEST_LINE_BYTES = 4 * 1024 * 1024  # fits a full state, with every text at its limit


class AsyncClient:
    """Talks to the broker, with one connection for each call. Raises `Refused` or `BrokerAway`."""

    def __init__(self, path: str | None = None) -> None:
        self.path = socket_path(path)

    async def call(self, call: Call[Reply]) -> Reply:
        async with aclosing(self.follow(call)) as replies:
            return await anext(replies)

    def follow(self, call: Call[Reply]) -> AsyncGenerator[Reply]:
        """Yield each reply to a streaming call, such as `watch`. Raises BrokerAway when it ends."""
        return self._replies(*call)

    async def request(self, operation: str, **fields: object) -> dict[str, Any]:
        """Like `call`, for any operation by its name."""
        async with aclosing(self.stream(operation, **fields)) as replies:
            return await anext(replies)

    def stream(self, operation: str, **fields: object) -> AsyncGenerator[dict[str, Any]]:
        """Like `follow`, for any operation by its name."""
        return self._replies(operation, fields)

    async def _replies(self, operation: str, fields: Mapping[str, object]) -> AsyncGenerator[Any]:
        request = encode_request(operation, fields)
        try:
            reader, writer = await asyncio.open_unix_connection(self.path, limit=LONGEST_LINE_BYTES)
            with closing(writer):
                check_listener(writer.get_extra_info("socket"))
                writer.write(request)
                async with asyncio.timeout(PATIENCE_SECONDS):
                    line = await reader.readline()
                while True:
                    yield reply_in(line)
                    line = await reader.readline()
        except OSError as error:
            raise away(self.path, error) from error
