"""The broker's socket on GLib's loop. Nothing here waits, so a frozen broker freezes no finger."""

import logging
import socket
from collections.abc import Callable
from typing import Any

from gi.repository import GLib

from ..wire.address import socket_path
from ..wire.client import PATIENCE_SECONDS, away, check_listener
from ..wire.errors import BrokerError
from ..wire.framing import decode_reply, encode_request
from .timer import Timer

Reply = dict[str, Any]

FIRST_RETRY_SECONDS = 0.1
LAST_RETRY_SECONDS = 3.0

log = logging.getLogger(__name__)


class Link:
    """Calls `changed` with each state of the broker, and with None when it goes away."""

    def __init__(self, path: str | None, changed: Callable[[Reply | None], None]) -> None:
        self.path = socket_path(path)
        self._changed = changed
        self._events = False
        self._away = False
        self._watch: _Exchange | None = None
        self._retry = Timer(lambda: self.watch(events=self._events))
        self._pause = FIRST_RETRY_SECONDS

    def watch(self, *, events: bool) -> None:
        self._events = events
        self._retry.stop()
        if self._watch:
            self._watch.close()
        request = encode_request("watch", {"events": events})
        self._watch = _Exchange(self.path, request, self._heard, self._lost)

    def request(
        self, operation: str, done: Callable[[BrokerError | None], None], **fields: object
    ) -> None:
        def succeeded(_: Reply) -> None:
            exchange.close()
            done(None)

        exchange = _Exchange(self.path, encode_request(operation, fields), succeeded, done)

    def _heard(self, state: Reply) -> None:
        if self._away:
            log.info("the broker is back")
            self._away, self._pause = False, FIRST_RETRY_SECONDS
        self._changed(state)

    def _lost(self, error: BrokerError) -> None:
        self._retry.start(self._pause)
        self._pause = min(2 * self._pause, LAST_RETRY_SECONDS)
        if not self._away:
            log.warning("%s", error)
            self._away = True
            self._changed(None)


class _Exchange:
    """One request and its replies. Of lines that come together, only the last counts."""

    def __init__(
        self,
        path: str,
        request: bytes,
        heard: Callable[[Reply], None],
        failed: Callable[[BrokerError], None],
    ) -> None:
        self._path, self._heard, self._failed = path, heard, failed
        self._unread = b""
        self._source = 0
        self._trouble: OSError = TimeoutError("timed out")
        self._deadline = Timer(lambda: self._fail(away(path, self._trouble)))
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
        try:
            self._socket.connect(path)
            check_listener(self._socket)
            self._socket.sendall(request)
        except OSError as error:
            # Reported from the loop, as every other outcome is.
            self._trouble = error
            self._deadline.start(0)
            return
        self._deadline.start(PATIENCE_SECONDS)
        self._source = on_readable(self._socket, self._read)

    def close(self) -> None:
        self._deadline.stop()
        if self._source:
            GLib.source_remove(self._source)
            self._source = 0
        self._socket.close()

    def _read(self) -> None:
        try:
            if not (received := self._socket.recv(65536)):
                raise ConnectionResetError("it closed the connection")
            *lines, self._unread = (self._unread + received).split(b"\n")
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


def on_readable(source: socket.socket, read: Callable[[], None]) -> int:
    def ready(*_: object) -> bool:
        # GLib would drop a callback that raised, and leave the shade deaf for good.
        try:
            read()
        except Exception:
            log.exception("could not handle a message")
        return True

    return int(
        GLib.unix_fd_add_full(GLib.PRIORITY_DEFAULT, source.fileno(), GLib.IOCondition.IN, ready)
    )
