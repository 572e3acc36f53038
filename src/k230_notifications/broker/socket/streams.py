"""`watch` and `listen`: connections that stay open, and that never make the broker wait."""

import asyncio
import contextlib
import select
import socket
from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from ...wire.errors import Refused
from ...wire.framing import encode
from ...wire.limits import REQUEST_BYTES, STREAMS
from ...wire.messages import Listen, Notice
from ..model.events import SYSTEM, Now
from ..model.notices import Outcome

# A listener is disconnected when this many bytes wait for it, beyond the kernel's buffer.
UNREAD_BYTES = 64 * 1024


class Stream:
    """A connection that we write lines to without blocking.

    `drained` is called when a backlog has all been sent. `heard` is given each line that the client
    writes, until it raises Refused; the client's later lines are left unread.
    """

    def __init__(
        self,
        connection: socket.socket,
        drained: Callable[["Stream"], None] = lambda _: None,
        heard: Callable[[bytes], None] | None = None,
    ) -> None:
        self.unsent = self._unread = b""
        self.closed = False
        self._connection = socket.socket(fileno=connection.detach())
        self._connection.setblocking(False)
        self._drained, self._heard = drained, heard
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
        with contextlib.suppress(OSError, Refused):
            if self._heard and (received := self._connection.recv(REQUEST_BYTES)):
                *lines, self._unread = (self._unread + received).split(b"\n")
                for line in lines:
                    self._heard(line + b"\n")
                if len(self._unread) < REQUEST_BYTES:
                    return
        # A client may close its sending half and go on reading, as `echo | socat` does.
        if self.is_alive():
            self._loop.remove_reader(self._connection)


def has_hung_up(connection: socket.socket) -> bool:
    poll = select.poll()
    poll.register(connection, select.POLLHUP)
    return bool(poll.poll(0))


def _admit(streams: list[Stream]) -> None:
    """Raise Refused unless there is room for one more stream."""
    if sum(stream.is_alive() for stream in streams) >= STREAMS:
        raise Refused("too-many-streams")


class Watchers:
    """The `watch` connections. Each gets the state, at once and after every change."""

    def __init__(self, state: Callable[[bool, Now | None], bytes]) -> None:
        self._state = state
        self._wants_events: dict[Stream, bool] = {}
        self._last_sent: dict[Stream, int] = {}  # the hash of the last line sent to each watcher

    def add(
        self, connection: socket.socket, heard: Callable[[bytes], None], *, with_events: bool
    ) -> None:
        _admit(list(self._wants_events))
        self._forget_closed()
        stream = Stream(connection, self._catch_up, heard)
        self._wants_events[stream] = with_events
        self._catch_up(stream)

    def publish(self, now: Now) -> None:
        self._forget_closed()
        # Skip a watcher whose last line is still being sent. `_catch_up` sends it the state later.
        ready = {stream: wants for stream, wants in self._wants_events.items() if not stream.unsent}
        for with_events in sorted(set(ready.values())):
            line = self._state(with_events, now)
            for stream, wants in ready.items():
                if wants == with_events:
                    self._send(stream, line)

    def _catch_up(self, stream: Stream) -> None:
        self._send(stream, self._state(self._wants_events[stream], None))

    def _send(self, stream: Stream, line: bytes) -> None:
        if self._last_sent.get(stream) != hash(line):
            self._last_sent[stream] = hash(line)
            stream.send(line)

    def _forget_closed(self) -> None:
        for stream in [stream for stream in self._wants_events if stream.closed]:
            del self._wants_events[stream]
            self._last_sent.pop(stream, None)


class _Interest(NamedTuple):
    identity: str
    reads: bool
    receipts_only: bool
    most_unsent: int

    def covers(self, outcome: Outcome) -> bool:
        wanted = outcome.receipt if self.receipts_only else outcome.what or self.reads
        return bool(wanted) and self.identity == outcome.event.sender.identity


class Listeners:
    """The `listen` connections. Each tells a sender when its events are answered or closed."""

    def __init__(self) -> None:
        self._streams: dict[Stream, _Interest] = {}

    def add(
        self, connection: socket.socket, identity: str, asked: Listen, kept: Iterable[Notice]
    ) -> None:
        _admit(list(self._streams))
        self._streams = {each: wants for each, wants in self._streams.items() if not each.closed}
        stream = Stream(connection)
        backlog = encode({"state": "listening"}) + b"".join(map(encode, kept))
        wants = bool(asked.get("reads")), bool(asked.get("receipts_only"))
        self._streams[stream] = _Interest(identity, *wants, UNREAD_BYTES + len(backlog))
        stream.send(backlog)

    def drop_unpinned(self, pinned_ids: Container[str]) -> None:
        for stream, interest in self._streams.items():
            if interest.identity != SYSTEM.id and interest.identity not in pinned_ids:
                stream.close()

    def tell(self, outcome: Outcome) -> bool:
        """Send an outcome to its sender's listeners. Returns whether there were any."""
        heard = False
        for stream, interest in self._streams.items():
            if not stream.closed and interest.covers(outcome):
                stream.send(encode(outcome.notice()))
                if len(stream.unsent) > interest.most_unsent:
                    stream.close()
                heard = heard or not stream.closed
        return heard
