"""A blocking client for programs that notify."""

from __future__ import annotations

import os
import socket
import struct

from . import operations
from .address import socket_path
from .errors import BrokerAway
from .framing import decode_reply, encode_request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from typing import Any

    from .messages import (
        AskedLink,
        EarlierPage,
        Notice,
        Priority,
        State,
        Subsource,
        Urgency,
    )
    from .operations import Call, Reply

PATIENCE_SECONDS = 10.0  # long enough to wait behind several slow clients, at two seconds each


def peer_of(connection: socket.socket) -> tuple[int, int]:
    """The pid and uid at the other end, as the kernel recorded them."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    pid, uid, _ = struct.unpack("iII", credentials)
    return pid, uid


def check_listener(connection: socket.socket) -> None:
    """Raise PermissionError if another user is listening, so that they get no private text.

    Root may connect to any user's socket.
    """
    _, uid = peer_of(connection)
    if os.geteuid() not in (uid, 0):
        raise PermissionError(f"it belongs to uid {uid}")


def away(path: str, error: OSError) -> BrokerAway:
    advice = "start it with `k230-notifications serve`, or give its --socket"
    if isinstance(error, PermissionError):
        advice = "run this as the broker's user"
    elif isinstance(error, TimeoutError):
        advice = "it may be frozen, so restart it"
    return BrokerAway(f"no answer from the broker at {path} ({error.strerror or error})", advice)


def reply_in(line: bytes) -> dict[str, Any]:
    if not line.endswith(b"\n"):
        raise ConnectionResetError("it closed the connection")
    return decode_reply(line)


class Client:
    """Talks to the broker, with one connection for each call. Raises `Refused` or `BrokerAway`."""

    def __init__(self, path: str | None = None) -> None:
        self.path = socket_path(path)

    def emit(
        self,
        summary: str,
        body: str = "",
        *,
        tag: str | None = None,
        priority: Priority | None = None,
        private: bool | None = None,
        ongoing: bool | None = None,
        target: int | None = None,
        category: str | None = None,
        group: str | None = None,
        ttl: float | None = None,
        progress: int | None = None,
        image: str | None = None,
        actions: Sequence[str] | None = None,
        tap: bool | None = None,
        key: str | None = None,
        on_behalf_of: str | None = None,
        urgency: Urgency | None = None,
        transient: bool | None = None,
        reply: bool | None = None,
        placeholder: str | None = None,
        link: str | None = None,
        sound: str | None = None,
        silent: bool | None = None,
        quiet: bool | None = None,
        age: float | None = None,
        subsource: Subsource | None = None,
        public_actions: bool | None = None,
        storable: bool | None = None,
        breakthrough: bool | None = None,
        resident: bool | None = None,
        links: Sequence[AskedLink] | None = None,
        durable: bool | None = None,
        context: str | None = None,
        update: bool | None = None,
        resolved: bool | None = None,
        discreet: bool | None = None,
        hint: str | None = None,
    ) -> int:
        """Send a notification and return its id. docs/protocol.md describes each field."""
        fields: Any = {name: value for name, value in locals().items() if name != "self"}
        return self.call(operations.EMIT(fields))["id"]

    def history(self, *, full: bool = False) -> dict[str, Any]:
        return self.request("history", full=full, peek=True)

    def state(self) -> State:
        return self.call(operations.STATE({"full": True}))

    def missed(self) -> EarlierPage:
        """Return every unread entry of the archive (Earlier), newest first, in one page."""
        return self._every_page(lambda after: operations.MISSED({"after": after}))

    def earlier(self, words: str | None = None, *, source_id: str | None = None) -> EarlierPage:
        """Search past notifications. Return every match, newest first, in one page."""
        return self._every_page(
            lambda after: operations.EARLIER(
                {"words": words, "source_id": source_id, "after": after}
            )
        )

    def dismiss(self, event_id: int) -> None:
        self.call(operations.DISMISS({"id": event_id}))

    def dismiss_all(self) -> int:
        """Dismiss all that can be dismissed. Returns how many ongoing events remain."""
        return self.call(operations.DISMISS_ALL({}))["remaining"]

    def action(self, event_id: int) -> None:
        self.call(operations.ACTION({"id": event_id}))

    def invoke(self, event_id: int, index: int) -> None:
        self.call(operations.INVOKE({"id": event_id, "index": index}))

    def withdraw(self, event_id: int | None = None, *, tag: str | None = None) -> None:
        self.call(operations.WITHDRAW({"id": event_id, "tag": tag}))

    def watch(self, *, events: bool = True) -> Iterator[State]:
        """The broker's state, at once and after each change."""
        return self.stream(operations.WATCH({"events": events}))

    def listen(self, *, reads: bool = False) -> Iterator[Notice]:
        """Return the notices about this sender's events, such as presses, from now on."""
        notices = self.stream(operations.LISTEN({"reads": reads}))
        next(notices)
        return notices

    def ack(self, receipt: int) -> None:
        """Acknowledge the notice with this `receipt`, so that the broker stops repeating it."""
        self.call(operations.ACK({"receipt": receipt}))

    def call(self, call: Call[Reply]) -> Reply:
        return next(self.stream(call))

    def stream(self, call: Call[Reply]) -> Iterator[Reply]:
        return self._replies(*call)

    def request(self, operation: str, **fields: object) -> dict[str, Any]:
        """Like `call`, for any operation by its name."""
        reply: dict[str, Any] = next(self._replies(operation, fields))
        return reply

    def _every_page(self, ask: Callable[[int | None], Call[EarlierPage]]) -> EarlierPage:
        whole = self.call(ask(None))
        while whole["next"] is not None:
            page = self.call(ask(whole["next"]))
            whole["events"] += page["events"]
            whole["next"] = page["next"]
        return whole

    def _replies(self, operation: str, fields: Mapping[str, object]) -> Iterator[Any]:
        request = encode_request(operation, fields)
        try:
            with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as lines:
                connection.settimeout(PATIENCE_SECONDS)
                connection.connect(self.path)
                check_listener(connection)
                connection.sendall(request)
                while True:
                    yield reply_in(lines.readline())
                    connection.settimeout(None)
        except OSError as error:
            raise away(self.path, error) from error
