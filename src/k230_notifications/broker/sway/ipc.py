"""One persistent connection to Sway, which carries both our requests and its events.

Sway answers requests in order, so each reply belongs to the oldest request that has none yet.
Nothing here blocks: a frozen Sway only leaves requests waiting.
"""

import asyncio
import contextlib
import json
import socket
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any

from ...base.sway import ANSWER_SECONDS, HEADER, RUN_COMMAND, SwaySocket, frame
from ...base.tasks import spawn

# Message types, from sway-ipc(7).
SUBSCRIBE, GET_OUTPUTS, GET_TREE = 2, 3, 4
_EVENT_BIT = 1 << 31
OUTPUT_EVENT, WINDOW_EVENT, BINDING_EVENT = _EVENT_BIT | 1, _EVENT_BIT | 3, _EVENT_BIT | 5

# The most requests that may await a reply. Further requests fail at once, so that a frozen Sway's
# socket never fills.
UNANSWERED_REQUESTS = 64
_READ_BYTES = 64 * 1024


class SwayIpc:
    def __init__(self, on_event: Callable[[int, Any], None], on_lost: Callable[[], None]) -> None:
        self.run: str | None = None  # identifies the connected Sway instance; None if there is none
        self._on_event = on_event
        self._on_lost = on_lost
        self._loop = asyncio.get_running_loop()
        self._socket: socket.socket | None = None
        self._received = bytearray()
        self._unanswered: deque[asyncio.Future[Any]] = deque()

    def connect(self, sway: SwaySocket) -> bool:
        connection = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        if connection.connect_ex(sway.path):
            connection.close()
            return False
        self._socket, self.run = connection, sway.run
        self._loop.add_reader(connection, self._read, connection)
        return True

    def send(self, kind: int, payload: str = "") -> asyncio.Future[Any]:
        """Send a request now. The future gets Sway's reply, or None if Sway is gone."""
        reply: asyncio.Future[Any] = self._loop.create_future()
        if not self._socket or len(self._unanswered) >= UNANSWERED_REQUESTS:
            reply.set_result(None)
            return reply
        self._unanswered.append(reply)
        try:
            self._socket.sendall(frame(kind, payload))
        except OSError:
            self.close()
        return reply

    async def ask(self, kind: int, payload: str = "") -> Any:
        """Send a request and await its reply. Return None if Sway is gone or answers too late."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                return await self.send(kind, payload)
        return None

    async def command(self, text: str) -> bool | None:
        """Return whether the command succeeded, or None if Sway does not answer."""
        results = await self.ask(RUN_COMMAND, text)
        return None if results is None else all(each["success"] for each in results)

    def _read(self, connection: socket.socket) -> None:
        try:
            part = connection.recv(_READ_BYTES)
        except OSError:
            part = b""
        if not part:
            self.close()
        self._received += part
        while len(self._received) >= HEADER.size:
            _, size, kind = HEADER.unpack_from(self._received)
            if len(self._received) < (end := HEADER.size + size):
                break
            # A window's title need not be UTF-8.
            content = json.loads(self._received[HEADER.size : end].decode(errors="replace"))
            del self._received[:end]
            if kind & _EVENT_BIT:
                self._on_event(kind, content)
            elif not (reply := self._unanswered.popleft()).cancelled():
                reply.set_result(content)

    def close(self) -> None:
        if self._socket:
            self._loop.remove_reader(self._socket)
            self._socket.close()
        self._socket = self.run = None
        self._received.clear()
        while self._unanswered:
            if not (reply := self._unanswered.popleft()).cancelled():
                reply.set_result(None)
        self._on_lost()


class Refresher:
    """Runs `refresh` after each call. Calls that come while it runs share one more run."""

    def __init__(self, refresh: Callable[[], Awaitable[None]]) -> None:
        self._refresh = refresh
        self._task: asyncio.Task[None] | None = None
        self._again = False

    def __call__(self) -> None:
        self._again = True
        if self._task is None or self._task.done():
            self._task = spawn(self._refresh_until_current())

    async def _refresh_until_current(self) -> None:
        while self._again:
            self._again = False
            await self._refresh()
