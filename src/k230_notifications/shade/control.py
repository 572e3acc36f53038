"""The socket, beside the broker's, that takes `open`, `close` and `toggle`."""

import os
import socket
from pathlib import Path

from ..base import control
from ..base.program import Failure
from ..wire.address import socket_path

PATIENCE_SECONDS = 20.0


def send(command: str, broker_socket: str | None) -> None:
    path = _path(broker_socket)
    if control.ask(path, {"command": command}, PATIENCE_SECONDS) is None:
        raise Failure(f"no shade at {path}; start it with `k230-shade run`")


def listen(broker_socket: str | None) -> socket.socket:
    path = _path(broker_socket)
    if control.is_served(path):
        raise Failure(f"another shade is running at {path}; stop it first")
    try:
        # The broker may start later, and accepts only a private folder.
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        return control.listen(path)
    except OSError as error:
        raise Failure(f"cannot listen at {path}: {error.strerror or error}") from error


def _path(broker_socket: str | None) -> Path:
    return Path(os.path.abspath(socket_path(broker_socket)).removesuffix(".sock") + ".shade")
