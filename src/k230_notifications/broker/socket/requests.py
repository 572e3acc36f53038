"""Parsing a request line and calling its operation's handler, as docs/protocol.md specifies.

Whatever is wrong with a request raises Refused, which the server sends back as the reply.
"""

import errno
import json
import os
import socket
from collections.abc import Callable, Coroutine, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from ...base.fields import Fields
from ...wire.client import peer_of
from ...wire.errors import Refused
from ...wire.framing import longest_request
from ...wire.limits import LINE_BYTES, LONGEST_TTL_SECONDS
from ...wire.messages import Priority
from ..identity.processes import Process, examine, open_pidfd

if TYPE_CHECKING:
    from ...wire.operations import Call, Operation

Asked = TypeVar("Asked", bound=Mapping[str, object])
Answer = TypeVar("Answer", bound=Mapping[str, object])
Number = TypeVar("Number", int, float)

# A handler's result: fields to encode, an encoded line, or None if the server is to send nothing.
Reply = Mapping[str, object] | bytes | None

_SO_PEERPIDFD = 77


class Peer:
    """The process at the other end of a connection."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.unread = b""  # bytes received after the last whole line
        self.keeps = False  # whether the last request asked to keep the connection open
        self.pid, self.uid = peer_of(connection)
        self._pidfd: int | None
        try:
            self._pidfd = connection.getsockopt(socket.SOL_SOCKET, _SO_PEERPIDFD)
        except OSError as error:
            # Linux before 6.5 lacks SO_PEERPIDFD. Open a pidfd at once, before the pid can be
            # reused.
            self._pidfd = open_pidfd(self.pid) if error.errno == errno.ENOPROTOOPT else None

    def process(self) -> Process:
        return examine(self.pid, self.uid, self._pidfd)

    def close(self) -> None:
        self.connection.close()
        if self._pidfd is not None:
            os.close(self._pidfd)


class Operations:
    """The table of operations: each one's name, the shape of its request, and its handler."""

    def __init__(self) -> None:
        self._table: dict[str, tuple[Any, Callable[[Any, Any], Any]]] = {}

    def add(
        self,
        operation: "Operation[Asked, Answer]",
        shape: type[Asked],
        handler: Callable[[Asked, Peer], Answer | bytes | Coroutine[None, None, Answer] | None],
    ) -> None:
        """Register a handler. Use a coroutine only for one that must wait for another program."""
        self._table[operation] = shape, handler

    def answer(self, line: bytes, peer: Peer) -> Reply | Coroutine[None, None, Reply]:
        request = read_request(line)
        peer.keeps = request.get("keep", bool, False)
        if (operation := request.require("operation", str)) not in self._table:
            raise Refused("unknown-operation")
        shape, handler = self._table[operation]
        # A bad priority has its own error code in the protocol, so check it before other fields.
        priority = request.unchecked("priority") if operation == "emit" else None
        if priority not in (None, *get_args(Priority)):
            raise Refused("invalid-priority")
        reply: Reply | Coroutine[None, None, Reply] = handler(request.shaped(shape), peer)
        return reply

    async def perform(self, call: "Call[Any]") -> None:
        """Run an operation for a key binding. There is no peer, so the handler must not use one."""
        operation, request = call
        reply = self._table[operation][1](request, None)
        if isinstance(reply, Coroutine):
            await reply


def read_request(line: bytes) -> Fields:
    if not line.endswith(b"\n"):
        raise invalid("a request ends with a newline")
    try:
        fields = json.loads(line.decode())
    except (ValueError, RecursionError):
        raise invalid("the request is not JSON in UTF-8") from None
    if not isinstance(fields, dict):
        raise invalid("a request is a JSON object")
    if len(line) > longest_request(fields):
        raise invalid(f"a request holds at most {longest_request(fields)} bytes")
    return Fields(fields, invalid)


def invalid(detail: str) -> Refused:
    return Refused("invalid-request", detail)


def within(name: str, value: Number | None, least: Number, most: Number) -> Number | None:
    if value is not None and not least <= value <= most:
        raise invalid(f"{name} must be from {least} to {most}")
    return value


def seconds(name: str, value: float | None) -> float | None:
    if value is not None and not 0 < value <= LONGEST_TTL_SECONDS:
        raise invalid(f"{name} must be a number of seconds above 0, and at most 30 days")
    return value


def short(name: str, value: str | None, most_bytes: int = LINE_BYTES) -> str | None:
    """Return the string, or None if it is empty. Raise Refused if it is too long."""
    if value and len(value.encode()) > most_bytes:
        raise invalid(f"{name} holds at most {most_bytes} bytes")
    return value or None


def word(name: str, value: str | None) -> str | None:
    """Like `short`, for a name that must also be printable."""
    if value and not value.isprintable():
        raise invalid(f"{name} holds a control character")
    return short(name, value)
