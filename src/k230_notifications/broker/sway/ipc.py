"""Blocking conversations with Sway, through i3ipc."""

import contextlib
import os
import re
import socket
from pathlib import Path
from typing import NamedTuple

import i3ipc

from ...base.wall_timer import boot_time
from ...wire.address import runtime_folder
from ..model.windows import Windows

ANSWER_SECONDS = 5.0  # frees a thread; clients are answered sooner, by their own limit


class Instance(NamedTuple):
    path: str
    run: str  # differs after a restart, even where the path is the same


def find_sway() -> Instance | None:
    """$SWAYSOCK's, unless that one has died. Then the newest that is running."""
    if (named := os.environ.get("SWAYSOCK")) and (found := _instance(named)):
        return found
    usual = Path(runtime_folder()).glob(f"sway-ipc.{os.getuid()}.*.sock")
    return max(filter(None, map(_instance, map(str, usual))), key=lambda i: i.run, default=None)


def _instance(path: str) -> Instance | None:
    # A killed Sway leaves its socket behind, with its pid in the name.
    pid = re.search(r"sway-ipc\.\d+\.(\d+)\.sock$", path)
    with contextlib.suppress(OSError):
        if pid is None or os.path.exists(f"/proc/{pid[1]}"):
            status = os.stat(path)
            return Instance(path, f"{status.st_mtime_ns:020}.{status.st_ino}")
    return None


class Conversation(i3ipc.Connection):  # type: ignore[misc]
    """Raises OSError if Sway is gone or frozen."""

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance.path)
        self._run = instance.run
        self._cmd_socket.settimeout(ANSWER_SECONDS)

    def close(self) -> None:
        self._cmd_socket.close()

    def windows(self) -> Windows:
        taken = boot_time()
        containers = [node for node in self.get_tree() if node.type in ("con", "floating_con")]
        by_app_id = {node.app_id.lower(): node.id for node in containers if node.app_id}
        return Windows(self._run, frozenset(node.id for node in containers), by_app_id, taken)

    def focus(self, container: int) -> bool:
        return all(reply.success for reply in self.command(f"[con_id={container:d}] focus"))

    def _ipc_recv(self, sock: socket.socket) -> tuple[str, int]:
        # i3ipc's own spins for ever if Sway dies in mid-message, and can read into the next one.
        header = _receive(sock, self._struct_header_size)
        _, size, kind = self._unpack_header(header)
        return self._unpack(header + _receive(sock, size)), kind


def _receive(sock: socket.socket, size: int) -> bytes:
    received = b""
    while len(received) < size:
        if not (part := sock.recv(size - len(received))):
            raise ConnectionResetError("Sway closed the connection")
        received += part
    return received
