"""How commands reach a running service, through a socket in its state folder.

One JSON line each way: a `command` with its fields, then the answer or a `failure`.
"""

import contextlib
import json
import os
import socket
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..wire.client import check_listener
from ..wire.framing import encode
from .program import Failure

if TYPE_CHECKING:
    import asyncio

Fields = dict[str, Any]

PATIENCE_SECONDS = 90.0  # a command may wait for the network, and queue behind another


def ask(path: Path, request: Fields) -> Fields | None:
    """The service's answer, or None if it is not running."""
    try:
        with (
            _address(path) as address,
            socket.socket(socket.AF_UNIX) as connection,
            connection.makefile("rb") as lines,
        ):
            connection.settimeout(PATIENCE_SECONDS)
            connection.connect(address)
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


async def serve(path: Path, answer: Callable[[Fields], Awaitable[Fields]]) -> "asyncio.Server":
    """The caller holds the service's lock, so a socket that is there already is a dead one's."""
    import asyncio  # slow, and of no use to a command that only asks

    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(ValueError, OSError):
            request = json.loads(await reader.readline())
            try:
                writer.write(encode(await answer(request)))
            except Failure as failure:
                writer.write(encode({"failure": str(failure)}))

    return await asyncio.start_unix_server(attend, sock=_bind(path))


def _bind(path: Path) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    with _address(path) as address:
        path.unlink(missing_ok=True)
        listener.bind(address)
        path.chmod(0o600)  # nobody can connect until it listens
    return listener


@contextlib.contextmanager
def _address(path: Path) -> Iterator[str]:
    """The real path may not fit in the 107 bytes allowed."""
    descriptor = os.open(path.parent, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{descriptor}/{path.name}"
    finally:
        os.close(descriptor)
