"""The broker's socket on GLib's loop. Nothing here waits, so a frozen broker freezes no finger."""

import logging
import socket
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ...base.backoff import Backoff
from ...wire import operations
from ...wire.address import socket_path
from ...wire.client import PATIENCE_SECONDS, away, check_listener
from ...wire.errors import BrokerError, Refused
from ...wire.framing import decode_reply, encode_request
from ...wire.messages import Done, State
from ..display.loop import Reader, Timer, defer
from ..model.intents import Intent, Verb

if TYPE_CHECKING:
    from ...wire.operations import Call, Reply

FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 0.1, 3.0
REQUESTS_AT_ONCE = 4  # half of what the broker serves
REQUESTS_WAITING = 256  # Clear all makes one for each card

log = logging.getLogger(__name__)


def response_call(intent: Intent, token: str | None) -> "Call[Done]":
    """For a tap on a notification, or a press of one of its buttons."""
    if intent.verb == Verb.TAP:
        return operations.ACTION({"id": intent.subject, "activation_token": token})
    index = intent.detail[0]
    return operations.INVOKE({"id": intent.subject, "index": index, "activation_token": token})


def _ignore(_: object) -> None:
    pass


class BrokerLink:
    """Calls `changed` with each state of the broker, and with None when it goes away."""

    def __init__(self, path: str | None, changed: Callable[[State | None], None]) -> None:
        self.away_reason: str | None = None
        self._path = socket_path(path)
        self._changed = changed
        self._events = False
        self._lost_it = False
        self._watch: _Exchange | None = None
        self._absence: _Exchange | None = None
        self._retry = Timer(lambda: self.watch(events=self._events))
        self._backoff = Backoff(FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS)
        self._waiting: deque[Callable[[], None]] = deque()
        self._in_flight = 0
        self._when_done: Callable[[], None] = lambda: None

    def watch(self, *, events: bool) -> None:
        self._events = events
        self._retry.stop()
        if self._watch:
            self._watch.close()
        call = operations.WATCH({"events": events})
        self._watch = _Exchange(self._path, call, self._heard, self._lost)

    def report_away(self, reason: str | None) -> None:
        """It lasts as long as its connection, and so ends if the shade does."""
        before, self._absence, self.away_reason = self._absence, None, reason
        if reason:
            call = operations.AWAY({"reason": reason, "hold": True})
            self._absence = _Exchange(self._path, call, _ignore, _ignore)
        if before:
            before.close()

    def request(
        self,
        call: "Call[Reply]",
        done: "Callable[[Reply], None]" = _ignore,
        failed: Callable[[BrokerError], None] = _ignore,
    ) -> None:
        def start() -> None:
            def end(tell: Callable[[Any], None], outcome: object) -> None:
                exchange.close()
                self._in_flight -= 1
                defer(self._send_waiting)
                tell(outcome)

            self._in_flight += 1
            exchange = _Exchange(self._path, call, partial(end, done), partial(end, failed))

        if len(self._waiting) < REQUESTS_WAITING:
            self._waiting.append(start)
            self._send_waiting()
        else:
            failed(Refused("busy"))

    def when_done(self, then: Callable[[], None]) -> None:
        """Once every request has been answered, or has failed."""
        self._when_done = then
        self._send_waiting()

    def _send_waiting(self) -> None:
        while self._waiting and self._in_flight < REQUESTS_AT_ONCE:
            self._waiting.popleft()()
        if not self._in_flight:
            self._when_done()

    def _heard(self, state: State) -> None:
        if self._lost_it:
            log.info("the broker is back")
            self._lost_it = False
            self._backoff.reset()
            self.report_away(self.away_reason)
        self._changed(state)

    def _lost(self, error: BrokerError) -> None:
        self._retry.start(self._backoff.next_wait())
        if not self._lost_it:
            log.warning("%s", error)
            self._lost_it = True
            self._changed(None)


class _Exchange:
    """One request and its replies. Of lines that come together, only the last counts."""

    def __init__(
        self,
        path: str,
        call: "Call[Any]",
        heard: Callable[[Any], None],
        failed: Callable[[BrokerError], None],
    ) -> None:
        self._path, self._heard, self._failed = path, heard, failed
        self._unread = b""
        self._reader: Reader | None = None
        self._trouble: BrokerError = away(path, TimeoutError("timed out"))
        self._deadline = Timer(lambda: self._fail(self._trouble))
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        try:
            request = encode_request(*call)
            self._socket.connect(path)
            check_listener(self._socket)
            self._socket.sendall(request)
        except (OSError, Refused) as error:
            # Reported from the loop, as every other outcome is.
            self._trouble = away(path, error) if isinstance(error, OSError) else error
            self._deadline.start(0)
            return
        self._deadline.start(PATIENCE_SECONDS)
        self._reader = Reader(self._socket.fileno(), self._read)

    def close(self) -> None:
        self._deadline.stop()
        if self._reader:
            self._reader.stop()
        self._socket.close()

    def _read(self) -> None:
        try:
            if not (received := self._socket.recv(65536)):
                raise ConnectionResetError("it closed the connection")
            *lines, self._unread = (self._unread + received).rsplit(b"\n", 2)
            reply = decode_reply(lines[-1]) if lines else None
        except OSError as error:
            self._fail(away(self._path, error))
        except BrokerError as error:
            self._fail(error)
        else:
            if reply:
                self._deadline.stop()
                self._heard(reply)

    def _fail(self, error: BrokerError) -> None:
        self.close()
        self._failed(error)
