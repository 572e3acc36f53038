"""The socket's server: it reads a request from each connection, and writes the reply.

Up to eight clients are served at once. Each holds one of eight "places" for at most two seconds.
"""

import asyncio
import contextlib
import logging
import socket
from collections.abc import Callable, Coroutine

from ...base.tasks import spawn
from ...wire.errors import Refused
from ...wire.framing import encode
from ...wire.limits import (
    CLIENTS,
    CONNECTION_SECONDS,
    DURABLE_REQUEST_BYTES,
    REQUEST_BYTES,
    STREAMS,
    WAITING_REQUESTS,
)
from ..identity.processes import check_user
from .requests import Operations, Peer, Reply, invalid

_OUT_OF_DESCRIPTORS_SECONDS = 1.0
_READ_BYTES = 64 * 1024
_DISCARDED_READS = 256  # the most reads spent on draining a refused request

log = logging.getLogger(__name__)


class Server:
    def __init__(self, operations: Operations) -> None:
        self._operations = operations
        self._places = asyncio.Semaphore(CLIENTS)
        self._waiting = self._kept = 0

    async def serve(self, listener: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        while True:
            await self._places.acquire()
            try:
                connection, _ = await loop.sock_accept(listener)
            except OSError as error:
                log.error("cannot accept a client: %s", error.strerror)
                await asyncio.sleep(_OUT_OF_DESCRIPTORS_SECONDS)
                self._places.release()
            else:
                spawn(self._attend(Peer(connection)), vital=False)

    async def _attend(self, peer: Peer) -> None:
        # OSError means that the client has gone, or has used up its time.
        with contextlib.closing(peer), contextlib.suppress(OSError):
            with contextlib.ExitStack() as place:
                place.callback(self._places.release)
                goes_on = await self._answer(peer, place.close)
            if goes_on and self._kept < STREAMS:
                await self._keep(peer)

    async def _keep(self, peer: Peer) -> None:
        """Answer further requests on a `keep` connection, outside the limit of eight clients."""
        loop = asyncio.get_running_loop()
        self._kept += 1
        try:
            while True:
                await asyncio.sleep(0)  # let other clients run between this client's requests
                peer.unread = peer.unread or await loop.sock_recv(peer.connection, _READ_BYTES)
                if not peer.unread or not await self._answer(peer, lambda: None):
                    return
        finally:
            self._kept -= 1

    async def _answer(self, peer: Peer, leave_place: Callable[[], None]) -> bool:
        """Answer one request. Returns whether the connection is to stay open for another."""
        deadline = asyncio.get_running_loop().time() + CONNECTION_SECONDS
        line, peer.keeps = None, False
        try:
            line = await _read_line(peer, deadline)
            check_user(peer.uid)
            reply = self._operations.answer(line, peer)
            if isinstance(reply, Coroutine):
                leave_place()
                reply = await self._wait_aside(reply)
        except Refused as refusal:
            reply = refusal.reply()
        if reply is not None:
            encoded = reply if isinstance(reply, bytes) else encode(reply)
            await _write(peer.connection, encoded, deadline)
        if line is None:
            await _discard_input(peer.connection, deadline)
        return peer.keeps and reply is not None

    async def _wait_aside(self, reply: Coroutine[None, None, Reply]) -> Reply:
        """Await a reply that needs Sway or the bus, and let another client be served meanwhile."""
        if self._waiting >= WAITING_REQUESTS:
            reply.close()
            raise Refused("busy")
        self._waiting += 1
        try:
            return await reply
        finally:
            self._waiting -= 1


async def _read_line(peer: Peer, deadline: float) -> bytes:
    received = peer.unread
    while b"\n" not in received[:DURABLE_REQUEST_BYTES]:
        if len(received) >= DURABLE_REQUEST_BYTES:
            raise invalid(f"a request holds at most {REQUEST_BYTES} bytes")
        try:
            part = await _receive(peer.connection, deadline)
        except TimeoutError:
            raise Refused("request-timeout") from None
        if not part:
            return received
        received += part
    line, newline, peer.unread = received.partition(b"\n")
    return line + newline


async def _receive(connection: socket.socket, deadline: float) -> bytes:
    # The request is usually here already, and a timer costs more than the read.
    with contextlib.suppress(BlockingIOError):
        return connection.recv(_READ_BYTES)
    async with asyncio.timeout_at(deadline):
        return await asyncio.get_running_loop().sock_recv(connection, _READ_BYTES)


async def _write(connection: socket.socket, line: bytes, deadline: float) -> None:
    if rest := line[connection.send(line) :]:
        async with asyncio.timeout_at(deadline):
            await asyncio.get_running_loop().sock_sendall(connection, rest)


async def _discard_input(connection: socket.socket, deadline: float) -> None:
    """Read and discard the rest of a refused request. Closing with unread input loses our reply."""
    connection.shutdown(socket.SHUT_WR)
    async with asyncio.timeout_at(deadline):
        for _ in range(_DISCARDED_READS):
            if not await asyncio.get_running_loop().sock_recv(connection, _READ_BYTES):
                break
