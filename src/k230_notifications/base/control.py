"""How commands reach a running service, through a private socket of its own.

One JSON line each way: a `command` with its fields, then the answer or a `failure`.
"""

from __future__ import annotations

import contextlib
import errno
import json
import os
import socket
from collections.abc import Awaitable, Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from ..wire.client import check_listener, peer_of
from ..wire.framing import encode
from .program import Failure

if TYPE_CHECKING:
    import asyncio
    from pathlib import Path

Fields = dict[str, Any]
Answerer = Callable[[Fields], Awaitable[Fields]]

PATIENCE_SECONDS = 90.0  # a command may wait for the network, and queue behind another
REQUEST_SECONDS = 5.0
REQUEST_BYTES = 64 * 1024

_FIRST_PASSED_DESCRIPTOR = 3  # sd_listen_fds(3)


def ask(
    path: Path, request: Mapping[str, object], seconds: float = PATIENCE_SECONDS
) -> Fields | None:
    """Send a command and return the answer, or None if the service is not running."""
    try:
        with (
            _address(path) as address,
            socket.socket(socket.AF_UNIX) as connection,
            connection.makefile("rb") as lines,
        ):
            connection.settimeout(seconds)
            connection.connect(address)
            # A root listener is fine: that is systemd's socket unit.
            if peer_of(connection)[1] != 0:
                check_listener(connection)
            connection.sendall(encode(request))
            line = lines.readline()
    except (FileNotFoundError, ConnectionRefusedError):
        return None
    except PermissionError as error:
        raise Failure(f"{path.parent} belongs to another user; run this as that user") from error
    except OSError as error:
        raise Failure(f"no answer at {path} ({error}); restart the service") from error
    if not line.endswith(b"\n"):
        raise Failure("the service stopped before it answered; check its log, and try again")
    reply: Fields = json.loads(line)
    if "failure" in reply:
        raise Failure(reply["failure"])
    return reply


def is_served(path: Path) -> bool:
    probe = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
    with probe, contextlib.suppress(OSError), _address(path) as address:
        return probe.connect_ex(address) in (0, errno.EAGAIN)
    return False


def is_activated() -> bool:
    """Whether systemd holds the socket, and so starts the service whenever a command comes."""
    return os.environ.get("LISTEN_PID") == str(os.getpid())


def listen(path: Path) -> socket.socket:
    """Return the socket that systemd passed, or else bind a new one over any stale file."""
    if is_activated():
        os.set_inheritable(_FIRST_PASSED_DESCRIPTOR, False)
        return socket.socket(fileno=_FIRST_PASSED_DESCRIPTOR)
    listener = socket.socket(socket.AF_UNIX)
    with _address(path) as address:
        path.unlink(missing_ok=True)
        listener.bind(address)
        path.chmod(0o600)  # safe after bind, since nobody can connect before listen
    listener.listen()
    return listener


async def serve(path: Path, answer: Answerer) -> asyncio.Server:
    """Answer commands at `path`, replacing any socket there. Take the service's lock first."""
    import asyncio  # imported late: it is slow to load, and a client does not need it

    # Avoid `start_unix_server`: from Python 3.13 it deletes the socket's file on closing, even when
    # systemd owns that socket.
    attend = partial(_converse, answer)
    return await asyncio.start_server(attend, sock=listen(path), limit=REQUEST_BYTES)


async def answer_connection(connection: socket.socket, answer: Answerer) -> None:
    """For a service that accepts its own connections: answer one, and close it."""
    import asyncio

    await _converse(answer, *await asyncio.open_connection(sock=connection, limit=REQUEST_BYTES))


async def _converse(
    answer: Answerer, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    import asyncio

    with contextlib.closing(writer), contextlib.suppress(ValueError, OSError):
        async with asyncio.timeout(REQUEST_SECONDS):
            line = await reader.readline()
        try:
            writer.write(encode(await answer(request_in(line))))
        except Failure as failure:
            writer.write(encode({"failure": str(failure)}))
        writer.close()
        async with asyncio.timeout(PATIENCE_SECONDS):
            await writer.wait_closed()  # until all of it is sent


def request_in(line: bytes) -> Fields:
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(request := json.loads(line), dict):
            return request
    raise Failure("a command is one JSON object on one line")


@contextlib.contextmanager
def _address(path: Path) -> Iterator[str]:
    """Yield a short alias for a socket's path, which may exceed the 107 bytes allowed."""
    descriptor = os.open(path.parent, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{descriptor}/{path.name}"
    finally:
        os.close(descriptor)
