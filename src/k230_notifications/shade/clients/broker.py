"""The broker's client, on GLib's loop. It never blocks, so a frozen broker cannot freeze the UI.

There are up to three connections. One watches the broker's state, one carries requests, and one is
held open for as long as we report that the owner is away.
"""

from __future__ import annotations

import contextlib
import logging
import socket
from collections import deque
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ...base.backoff import Backoff
from ...wire import operations
from ...wire.address import socket_path
from ...wire.client import PATIENCE_SECONDS, away, check_listener
from ...wire.errors import BrokerError, Refused
from ...wire.framing import decode_reply, encode_request
from ..display.loop import Reader, Timer, defer
from ..model.intents import Intent, Verb

if TYPE_CHECKING:
    from ...wire.messages import Done, State
    from ...wire.operations import Call, Reply

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 0.1, 3.0
# The request queue's limit, reached only if the broker is stuck.
REQUESTS_WAITING = 256

log = logging.getLogger(__name__)


def response_call(intent: Intent, token: str | None) -> Call[Done]:
    """The request for a tap on a notification, or for a press of one of its buttons."""
    if intent.verb == Verb.TAP:
        return operations.ACTION({"id": intent.subject, "activation_token": token})
    index = intent.detail[0]
    return operations.INVOKE({"id": intent.subject, "index": index, "activation_token": token})


def _ignore(_: object) -> None:
    pass


class BrokerClient:
    """Calls `changed` with each state of the broker, and with None when the broker goes away."""

    def __init__(self, path: str | None, changed: Callable[[State | None], None]) -> None:
        self.away_reason: str | None = None
        self._path = socket_path(path)
        self._changed = changed
        self._with_events = False
        self._is_lost = False
        self._watch: _Stream | None = None
        self._absence: _Stream | None = None
        self._requests = _RequestQueue(self._path)
        self._retry = Timer(lambda: self.watch(events=self._with_events))
        self._backoff = Backoff(FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS)

    def watch(self, *, events: bool) -> None:
        """Subscribe to the broker's state. Without `events`, the state holds no private text."""
        self._with_events = events
        self._retry.stop()
        if self._watch:
            self._watch.close()
        self._watch = _Stream(self._path, self._heard, self._lost)
        self._watch.send(operations.WATCH({"events": events}))

    def report_away(self, reason: str | None) -> None:
        """Tell the broker why the owner is away, or withdraw the report if `reason` is None.

        A report lasts as long as its connection, so it ends if the shade crashes.
        """
        before, self._absence, self.away_reason = self._absence, None, reason
        if reason:
            self._absence = _Stream(self._path, _ignore, _ignore)
            self._absence.send(operations.AWAY({"reason": reason, "hold": True}))
        if before:
            before.close()

    def request(
        self,
        call: Call[Reply],
        done: Callable[[Reply], None] = _ignore,
        failed: Callable[[BrokerError], None] = _ignore,
    ) -> None:
        self._requests.add(_Request(call, done, failed))

    def report_read(self, event_ids: list[int]) -> None:
        """Report that these banners were read. This is cheaper than a request: no reply comes."""
        if self._watch:
            self._watch.tell(operations.READ({"ids": event_ids}))

    def when_done(self, then: Callable[[], None]) -> None:
        """Call `then` once every request has been answered, or has failed."""
        self._requests.when_empty(then)

    def _heard(self, line: bytes) -> None:
        try:
            state: Any = decode_reply(line)
        except BrokerError as error:
            self._lost(error)
            return
        if self._is_lost:
            log.info("the broker is back")
            self._is_lost = False
            self._backoff.reset()
            self.report_away(self.away_reason)
        self._changed(state)

    def _lost(self, error: BrokerError) -> None:
        self._retry.start(self._backoff.next_wait())
        if not self._is_lost:
            log.warning("%s", error)
            self._is_lost = True
            self._changed(None)


class _Request(NamedTuple):
    call: Call[Any]
    done: Callable[[Any], None]
    failed: Callable[[BrokerError], None]


class _RequestQueue:
    """Sends requests one at a time, in order, over one connection that is made when needed."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._queue: deque[_Request] = deque()  # the first request is the one in flight
        self._stream: _Stream | None = None
        self._when_empty: Callable[[], None] = lambda: None

    def add(self, request: _Request) -> None:
        if len(self._queue) >= REQUESTS_WAITING:
            request.failed(Refused("busy"))
            return
        self._queue.append(request)
        if len(self._queue) == 1:
            self._send_first()

    def when_empty(self, then: Callable[[], None]) -> None:
        self._when_empty = then
        self._check_empty()

    def _check_empty(self) -> None:
        if not self._queue:
            self._when_empty()

    def _send_first(self) -> None:
        if self._queue:
            operation, fields = self._queue[0].call
            self._stream = self._stream or _Stream(self._path, self._answered, self._dropped)
            self._stream.send((operation, {**fields, "keep": True}))

    def _take_first(self) -> _Request:
        request = self._queue.popleft()
        self._send_first()
        defer(self._check_empty)  # deferred, since the request's callback may add a request
        return request

    def _answered(self, line: bytes) -> None:
        request = self._take_first()
        try:
            reply = decode_reply(line)
        except BrokerError as error:
            request.failed(error)
        else:
            request.done(reply)

    def _dropped(self, error: BrokerError) -> None:
        stream, self._stream = self._stream, None
        if stream and stream.closed_after_reply:
            # The broker limits its open connections, and closed this idle one. Any request in
            # flight was not read, so it is safe to send again.
            self._send_first()
        elif self._queue:
            self._take_first().failed(error)


class _Stream:
    """One connection to the broker. If several lines arrive at once, `heard` gets only the last."""

    def __init__(
        self, path: str, heard: Callable[[bytes], None], failed: Callable[[BrokerError], None]
    ) -> None:
        self.closed_after_reply = False  # the broker answered at least once, and then hung up
        self._path, self._heard, self._failed = path, heard, failed
        self._unread = b""
        self._has_replied = False
        self._reader: Reader | None = None
        self._trouble: BrokerError = away(path, TimeoutError("timed out"))
        self._deadline = Timer(self._fail)
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)

    def send(self, call: tuple[str, Mapping[str, object]]) -> None:
        """Send a request. Even an immediate failure is reported later, from the main loop."""
        self._deadline.start(PATIENCE_SECONDS)
        try:
            line = encode_request(*call)
            if not self._reader:
                self._socket.connect(self._path)
                check_listener(self._socket)
                self._reader = Reader(self._socket.fileno(), self._read)
            self._socket.sendall(line)
        except (OSError, Refused) as error:
            self._note(error)
            self._deadline.start(0)

    def tell(self, call: tuple[str, Mapping[str, object]]) -> None:
        """Send a line that gets no reply. It is lost if the broker is not there to take it."""
        with contextlib.suppress(OSError):
            if self._has_replied:
                self._socket.sendall(encode_request(*call))

    def close(self) -> None:
        self._deadline.stop()
        if self._reader:
            self._reader.stop()
        self._socket.close()

    def _read(self) -> None:
        try:
            if not (received := self._socket.recv(65536)):
                raise ConnectionResetError("it closed the connection")
        except OSError as error:
            self._note(error)
            self._fail()
            return
        *lines, self._unread = (self._unread + received).rsplit(b"\n", 2)
        if lines:
            self._has_replied = True
            self._deadline.stop()
            self._heard(lines[-1])

    def _note(self, error: OSError | Refused) -> None:
        self._trouble = away(self._path, error) if isinstance(error, OSError) else error
        self.closed_after_reply = self._has_replied and isinstance(error, ConnectionError)

    def _fail(self) -> None:
        self.close()
        self._failed(self._trouble)
