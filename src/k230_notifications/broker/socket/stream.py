"""A connection that stays open to receive lines, and that never makes the broker wait."""

import asyncio
import select
import socket
from collections.abc import Callable

from ...wire.errors import Refused
from ...wire.limits import STREAMS


class Stream:
    def __init__(self, connection: socket.socket, drained: Callable[["Stream"], None]) -> None:
        self.unsent = b""
        self.closed = False
        self._connection = socket.socket(fileno=connection.detach())
        self._connection.setblocking(False)
        self._drained = drained
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._connection, self._readable)

    def send(self, line: bytes) -> None:
        waiting = bool(self.unsent)
        self.unsent += line
        if not waiting and not self._flush():
            self._loop.add_writer(self._connection, self._writable)

    def close(self) -> None:
        if not self.closed:
            self.closed, self.unsent = True, b""
            self._loop.remove_reader(self._connection)
            self._loop.remove_writer(self._connection)
            self._connection.close()

    def is_alive(self) -> bool:
        if not self.closed and has_hung_up(self._connection):
            self.close()
        return not self.closed

    def _flush(self) -> bool:
        try:
            self.unsent = self.unsent[self._connection.send(self.unsent) :]
        except BlockingIOError:
            pass
        except OSError:
            self.close()
        return not self.unsent

    def _writable(self) -> None:
        if self._flush() and not self.closed:
            self._loop.remove_writer(self._connection)
            self._drained(self)

    def _readable(self) -> None:
        # A client may close its sending half and go on reading, as `echo | socat` does.
        # Anything more that it sends is left unread.
        if self.is_alive():
            self._loop.remove_reader(self._connection)


def has_hung_up(connection: socket.socket) -> bool:
    poll = select.poll()
    poll.register(connection, select.POLLHUP)
    return bool(poll.poll(0))


def admit(streams: list[Stream]) -> None:
    """Check that there is room for one more."""
    if sum(stream.is_alive() for stream in streams) >= STREAMS:
        raise Refused("too-many-streams")
