"""How commands reach the running agent, which alone may hold the key and write the state.

One JSON line each way: a `command` with its fields, then the status or a `failure`.
"""

import contextlib
import json
import os
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...base.program import Failure
from ...wire.client import check_listener
from ...wire.framing import encode

SOCKET = "push.sock"
PATIENCE_SECONDS = 90.0  # `enable` waits for the relay, and may queue behind another command


@contextlib.contextmanager
def _short_path(folder: Path) -> Iterator[str]:
    """The socket's address. Its real path may not fit in the 107 bytes allowed."""
    descriptor = os.open(folder, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{descriptor}/{SOCKET}"
    finally:
        os.close(descriptor)


def bind(folder: Path) -> socket.socket:
    """The caller holds the vault's lock, so a socket that is there already is a dead agent's."""
    listener = socket.socket(socket.AF_UNIX)
    with _short_path(folder) as path:
        Path(path).unlink(missing_ok=True)
        listener.bind(path)
        os.chmod(path, 0o600)  # nobody can connect until it listens
    return listener


def ask(folder: Path, request: dict[str, Any]) -> dict[str, Any] | None:
    """The agent's status after the request, or None if no agent is running."""
    try:
        with (
            _short_path(folder) as path,
            socket.socket(socket.AF_UNIX) as connection,
            connection.makefile("rb") as lines,
        ):
            connection.settimeout(PATIENCE_SECONDS)
            connection.connect(path)
            check_listener(connection)
            connection.sendall(encode(request))
            line = lines.readline()
    except (FileNotFoundError, ConnectionRefusedError):
        return None
    except PermissionError as error:
        raise Failure(f"{folder} belongs to another user; run this as the agent's user") from error
    except OSError as error:
        raise Failure(f"no answer from the agent in {folder} ({error}); restart it") from error
    if not line.endswith(b"\n"):
        raise Failure("the agent stopped before it answered; see `k230-push-agent status`")
    reply: dict[str, Any] = json.loads(line)
    if "failure" in reply:
        raise Failure(reply["failure"])
    return reply
