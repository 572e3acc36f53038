"""ntfy's JSON stream, kept open for ever."""

import asyncio
import base64
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import NoReturn

import aiohttp

from ...base.program import Failure
from . import web
from .backoff import Backoff, Trouble
from .config import Address

LINE_BYTES = 64 * 1024  # a 4 KiB message of control characters takes 25 KiB
RATE_LIMIT_SECONDS = 10.0  # ntfy sends no Retry-After, and earns back a request every 5 s
STEADY_SECONDS = 10.0  # a stream that ends sooner does not reset the back-off


@dataclass(frozen=True)
class Line:
    event: str
    id: str
    time: int  # by the server's clock
    content: bytes
    title: str
    urgent: bool


def parse_line(raw: bytes) -> Line:
    match json.loads(raw):
        case {"event": str(event), "id": str(line_id), "time": int(time), **rest}:
            text = str(rest.get("message", ""))
            binary = rest.get("encoding") == "base64"
            content = base64.b64decode(text) if binary else text.encode(errors="replace")
            urgent = rest.get("priority") in (4, 5)
            return Line(event, line_id, time, content, str(rest.get("title", "")), urgent)
    raise ValueError("not one of ntfy's events")


class Stream:
    """Follows one topic. `since` says where to resume; `report` hears what is wrong, or None."""

    def __init__(
        self,
        session: aiohttp.ClientSession,
        address: Address,
        *,
        peer: str,
        silence: float,
        since: Callable[[], str],
        receive: Callable[[Line], Awaitable[None]],
        report: Callable[[str | None], None],
    ) -> None:
        self._session = session
        self._address = address
        self._peer = peer
        self._silence = silence
        self._since = since
        self._receive = receive
        self._report = report
        self._backoff = Backoff(address.url)
        self._connection: asyncio.Timeout | None = None

    def reconnect(self) -> None:
        self._backoff.hurry()
        if self._connection and not self._connection.expired():
            self._connection.reschedule(0)

    async def run(self) -> NoReturn:
        while True:
            at_least = 0.0
            try:
                async with asyncio.timeout(None) as self._connection:
                    await self._follow()
            except TimeoutError:
                pass  # `reconnect` asked for this
            except Trouble as trouble:
                self._report(str(trouble))
                at_least = trouble.retry_after
            except Failure as failure:
                self._report(str(failure))
            finally:
                self._connection = None
            await self._backoff.wait(at_least)

    async def _follow(self) -> NoReturn:
        clock = asyncio.get_running_loop().time
        async with web.request(
            self._session,
            "GET",
            f"{self._address.url}/json",
            peer=self._peer,
            token=self._address.token(),
            params={"since": self._since()},
            timeout=aiohttp.ClientTimeout(connect=web.PATIENCE_SECONDS, sock_read=self._silence),
        ) as response:
            if response.status != 200:
                raise self._refusal(response)
            steady_at = clock() + STEADY_SECONDS
            try:
                async for line in self._lines(response):
                    await self._receive(line)
                    self._report(None)
            finally:
                if clock() >= steady_at:
                    self._backoff.reset()
        raise Trouble(f"{self._peer} closed the connection")

    async def _lines(self, response: aiohttp.ClientResponse) -> AsyncIterator[Line]:
        """Whole lines only: a connection can end in the middle of one."""
        unfinished = b""
        async for chunk in response.content.iter_any():
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            if len(unfinished) > LINE_BYTES:
                raise Trouble(f"{self._peer} sent a line of over {LINE_BYTES} bytes")
            for raw in filter(bytes.strip, lines):
                try:
                    line = parse_line(raw)
                except (ValueError, RecursionError):
                    raise Trouble(f"{self._peer} does not answer as ntfy does") from None
                yield line

    def _refusal(self, response: aiohttp.ClientResponse) -> Trouble:
        refused = f"{self._peer} answered {response.status}"
        if response.status in (401, 403):
            return Trouble(f"{refused}; it needs a token that may read the topic")
        if response.status == 429:
            wait = web.retry_after(response) or RATE_LIMIT_SECONDS
            return Trouble(f"{refused}: too many requests", retry_after=wait)
        return Trouble(refused)
