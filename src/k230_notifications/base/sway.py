"""Finding Sway, framing its IPC messages, and having it start a program.

sway-ipc(7) describes the protocol: a fixed header, then a command or some JSON.
"""

import contextlib
import json
import os
import re
import socket
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..wire.address import runtime_folder

ANSWER_SECONDS = 1.5  # the wait for Sway; under the two seconds that the broker has for a request

HEADER = struct.Struct("=6sII")  # the magic word, the payload's size, and the message's type
RUN_COMMAND = 0


class SwaySocket(NamedTuple):
    path: str
    run: str  # identifies this run of Sway, even if a restart reuses the path


def find_sway() -> SwaySocket | None:
    """Return $SWAYSOCK or, if that Sway has died, the socket of the newest one that runs."""
    if (named := os.environ.get("SWAYSOCK")) and (found := _if_alive(named)):
        return found
    usual = Path(runtime_folder()).glob(f"sway-ipc.{os.getuid()}.*.sock")
    alive = filter(None, map(_if_alive, map(str, usual)))
    return max(alive, key=lambda each: each.run, default=None)


def frame(kind: int, payload: str = "") -> bytes:
    encoded = os.fsencode(payload)
    return HEADER.pack(b"i3-ipc", len(encoded), kind) + encoded


def exec_command(words: Sequence[str]) -> str:
    """Write the Sway command that starts a program with exactly these words.

    The words are quoted for two readers: Sway looks in the line for its own separators and
    variables, and then passes the line to a shell.
    """
    line = " ".join(re.sub(r"[^\w/.=:+-]", _quoted, word) or "''" for word in words)
    return f"exec exec {line}"


def sway_exec(words: Sequence[str]) -> bool:
    """Have Sway start a program, which then runs in the session and outside our sandbox.

    This blocks until Sway answers. It returns False if Sway is absent, is silent or refuses.
    """
    if not (sway := find_sway()):
        return False
    with (
        contextlib.suppress(OSError, ValueError, struct.error),
        socket.socket(socket.AF_UNIX) as connection,
        connection.makefile("rb") as replies,
    ):
        connection.settimeout(ANSWER_SECONDS)
        connection.connect(sway.path)
        connection.sendall(frame(RUN_COMMAND, exec_command(words)))
        _, size, _ = HEADER.unpack(replies.read(HEADER.size))
        return all(each["success"] for each in json.loads(replies.read(size)))
    return False


def _if_alive(path: str) -> SwaySocket | None:
    # A killed Sway leaves its socket behind, with its pid in the name.
    pid = re.search(r"sway-ipc\.\d+\.(\d+)\.sock$", path)
    with contextlib.suppress(OSError):
        if pid is None or os.path.exists(f"/proc/{pid[1]}"):
            status = os.stat(path)
            return SwaySocket(path, f"{status.st_mtime_ns:020}.{status.st_ino}")
    return None


def _quoted(sign: re.Match[str]) -> str:
    return {"'": '"\'"', "\\": "\\\\", "$": "'$$'"}.get(sign[0], f"'{sign[0]}'")
