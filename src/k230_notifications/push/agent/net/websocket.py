"""A WebSocket client built on the `http` module. Import it late: only ntfy needs it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import wsproto
from wsproto import events as frames
from wsproto.utilities import ProtocolError

from .http import PATIENCE_SECONDS, Head, Request, Socket, broken, closed, connected


class WebSocket:
    """A WebSocket that only receives messages. Cancelling a read loses no data."""

    head: Head  # the reply to the handshake; its status is 101 if the server accepted

    def __init__(self, socket: Socket, silence: float) -> None:
        self._socket = socket
        self._silence = silence
        self._protocol = wsproto.WSConnection(wsproto.ConnectionType.CLIENT)

    async def start(self, request: Request) -> None:
        self._send(frames.Request(request.host, request.target, extra_headers=request.headers))
        event = await self._next_event(PATIENCE_SECONDS)
        if isinstance(event, frames.RejectConnection):
            self.head = Head(event.status_code, dict(event.headers))
        else:
            self.head = Head(101, {})

    async def read(self) -> bytes | None:
        """Return the next piece of text, None for a ping, or empty bytes once the server closes.

        A newline is added to each message, so that the caller can split the text into lines.
        """
        while True:
            match await self._next_event(self._silence):
                case frames.TextMessage(data=text, message_finished=is_finished):
                    if piece := text + "\n" * is_finished:
                        return piece.encode()
                case frames.Ping() as ping:
                    self._send(ping.response())
                    return None
                case frames.CloseConnection():
                    return b""

    async def _next_event(self, seconds: float) -> frames.Event:
        while (event := next(self._protocol.events(), None)) is None:
            if not (received := await self._socket.receive(seconds)):
                raise closed(self._socket.peer)
            self._protocol.receive_data(received)
        return event

    def _send(self, event: frames.Event) -> None:
        self._socket.writer.write(self._protocol.send(event))


@asynccontextmanager
async def websocket(request: Request, silence: float) -> AsyncIterator[WebSocket]:
    async with connected(request) as socket:
        response = WebSocket(socket, silence)
        try:
            await response.start(request)
            yield response
        except ProtocolError:
            raise broken(request.peer) from None
