"""The socket on which the shade takes commands, such as "open", from its CLI and the broker."""

import contextlib
import json
import socket
from pathlib import Path

from ..base import control
from ..base.program import Failure
from ..wire.address import shade_path, socket_path
from ..wire.framing import encode

COMMANDS = ("open", "close", "toggle", "glance")
PATIENCE_SECONDS = 20.0
REQUEST_BYTES = 4096


def send(command: str, broker_socket: str | None) -> None:
    path = _path(broker_socket)
    if control.ask(path, {"command": command}, PATIENCE_SECONDS) is None:
        raise Failure(f"no shade at {path}; start it with `k230-shade run`")


def listen(broker_socket: str | None) -> socket.socket:
    path = _path(broker_socket)
    if control.is_served(path):
        raise Failure(f"another shade is running at {path}; stop it first")
    try:
        # The broker shares this folder and may start later. It refuses a folder that is not
        # private.
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        return control.listen(path)
    except OSError as error:
        raise Failure(f"cannot listen at {path}: {error.strerror or error}") from error


def receive(connection: socket.socket) -> str | None:
    """Return the command that a client sent. For a bad request, send an error and return None."""
    with contextlib.suppress(OSError, ValueError, RecursionError):
        match json.loads(connection.recv(REQUEST_BYTES, socket.MSG_DONTWAIT)):
            case {"command": str(command)} if command in COMMANDS:
                return command
    answer(connection, failure=f"the shade's commands are {', '.join(COMMANDS)}")
    return None


def answer(connection: socket.socket, **fields: str) -> None:
    with connection, contextlib.suppress(OSError):
        connection.send(encode(fields), socket.MSG_DONTWAIT)


def _path(broker_socket: str | None) -> Path:
    return Path(shade_path(socket_path(broker_socket)))
