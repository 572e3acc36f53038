"""ntfy's JSON stream, kept open for ever."""

import asyncio
import contextlib
from collections.abc import AsyncGenerator
from typing import NoReturn, Protocol

from ....base.language import _
from ....base.program import Failure
from ..config import Address
from .http import Http, Response, retry_after
from .ntfy_line import Line, parse_line
from .trouble import ServerRetry, Trouble

LINE_BYTES = 64 * 1024  # a 4 KiB message of control characters takes 25 KiB
RATE_LIMIT_SECONDS = 10.0  # ntfy sends no Retry-After, and earns back a request every 5 s
STEADY_SECONDS = 10.0  # a stream that ends sooner does not reset the back-off
REPLAY_PAUSE_SECONDS = 0.3  # nothing marks the end of a replay but a pause
BATCH_LINES = 100


class Listener(Protocol):
    def since(self) -> str:
        """Where a new connection is to resume."""

    async def receive(self, lines: list[Line]) -> None: ...

    def failed(self, reason: str) -> None: ...


class TopicRefused(Trouble):
    """The server will not serve one of the topics, and does not say which."""


class NtfyStream:
    """The address ends in a topic, or in several with commas between."""

    def __init__(
        self, http: Http, address: Address, listener: Listener, *, peer: str, silence: float
    ) -> None:
        self._http = http
        self._address = address
        self._listener = listener
        self._peer = peer
        self._silence = silence
        self._retry = ServerRetry(address.url)
        self._wants_new_connection = False
        self._connection: asyncio.Timeout | None = None

    def reconnect(self) -> None:
        self._retry.hurry()
        self._wants_new_connection = True
        if self._connection and not self._connection.expired():
            self._connection.reschedule(0)

    async def run(self, *, raise_refusal: bool = False) -> NoReturn:
        while True:
            at_least = 0.0
            try:
                await self._follow()
            except TimeoutError:
                pass  # `reconnect` asked for this
            except (Trouble, Failure) as trouble:
                if raise_refusal and isinstance(trouble, TopicRefused):
                    raise
                self._listener.failed(str(trouble))
                at_least = trouble.retry_after if isinstance(trouble, Trouble) else 0
            await self._retry.wait(at_least)

    async def _follow(self) -> None:
        clock = asyncio.get_running_loop().time
        self._wants_new_connection = False
        steady_at = clock() + STEADY_SECONDS
        async with contextlib.aclosing(self._batches()) as batches:
            while not self._wants_new_connection:
                # Only the wait for the server can be cut short: what was read is seen through.
                try:
                    async with asyncio.timeout(None) as self._connection:
                        lines = await anext(batches)
                finally:
                    self._connection = None
                await self._listener.receive(lines)
                if clock() >= steady_at and not self._wants_new_connection:
                    self._retry.reset()

    async def _batches(self) -> AsyncGenerator[list[Line]]:
        """A live message comes at once. Replayed ones come together, to share one cue."""
        async with self._http.request(
            "GET",
            f"{self._address.url}/json",
            peer=self._peer,
            token=self._address.token(),
            silence=self._silence,
            params={"since": self._listener.since()},
        ) as response:
            if response.status != 200:
                raise self._refusal(response)
            unfinished, opened_at = b"", 0
            batch: list[Line] = []
            while True:
                try:
                    async with asyncio.timeout(REPLAY_PAUSE_SECONDS if batch else None) as pause:
                        chunk = await response.content.readany()
                except TimeoutError:
                    if not pause.expired():
                        raise
                    yield batch
                    batch = []
                    continue
                if not chunk:
                    break
                *whole, unfinished = (unfinished + chunk).split(b"\n")
                if len(unfinished) > LINE_BYTES:
                    raise self._foreign()
                for line in map(self._parsed, filter(bytes.strip, whole)):
                    opened_at = opened_at or line.time
                    batch.append(line)
                    if len(batch) == BATCH_LINES:
                        yield batch
                        batch = []
                if batch and batch[-1].time >= opened_at:
                    yield batch
                    batch = []
        if batch:
            yield batch
        raise Trouble(_("{peer} closed the connection").format(peer=self._peer))

    def _parsed(self, raw: bytes) -> Line:
        try:
            return parse_line(raw)
        except (ValueError, RecursionError):
            raise self._foreign() from None

    def _foreign(self) -> Trouble:
        return Trouble(_("{peer} does not answer as ntfy does").format(peer=self._peer))

    def _refusal(self, response: Response) -> Trouble:
        status = response.status
        answered = _("{peer} answered {status}").format(peer=self._peer, status=status)
        if status in (401, 403):
            return TopicRefused(f"{answered}; " + _("it needs a token that may read the topic"))
        if status == 429:
            wait = retry_after(response) or RATE_LIMIT_SECONDS
            return Trouble(f"{answered}: " + _("too many requests"), retry_after=wait)
        return TopicRefused(answered) if status == 400 else Trouble(answered)
