"""The datagram socket, beside the broker's, that takes `open`, `close` and `toggle`."""

import contextlib
import os
import socket

from ..base.program import Failure
from ..wire.address import socket_path


def send(word: str, broker_socket: str | None) -> None:
    path = _path(broker_socket)
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.sendto(word.encode(), socket.MSG_DONTWAIT, path)
    except OSError as error:
        raise Failure(
            f"no shade at {path} ({error.strerror or error}); start it with `k230-shade run`"
        ) from error


def listen(broker_socket: str | None) -> socket.socket:
    path = _path(broker_socket)
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
            if probe.connect_ex(path) == 0:
                raise Failure(f"another shade is running at {path}; stop it first")
        # The broker may start later, and accepts only a private folder.
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        listener.bind(path)
        os.chmod(path, 0o600)
    except OSError as error:
        raise Failure(f"cannot listen at {path}: {error.strerror or error}") from error
    return listener


def _path(broker_socket: str | None) -> str:
    return os.path.abspath(socket_path(broker_socket)).removesuffix(".sock") + ".shade"
