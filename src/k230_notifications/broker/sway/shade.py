"""Sending commands to the shade, the program that draws notifications.

A command comes from a key binding, or asks for the "glance": a black screen with the time and an
unread count, which hides the open app when an alert wakes the screen.
"""

import asyncio
import contextlib
import socket
from collections.abc import Mapping
from pathlib import Path

from ...wire.address import shade_path
from ...wire.framing import encode

ANSWER_SECONDS = 5.0  # the longest wait for the shade's reply, even when an alarm needs the glance


class ShadeRemote:
    """A client of the shade's control socket. Requests do nothing if no shade is running."""

    def __init__(self, broker_socket: Path) -> None:
        self._path = shade_path(str(broker_socket))

    def is_running(self) -> bool:
        with self._new_socket() as connection, contextlib.suppress(OSError):
            connection.connect(self._path)
            return True
        return False

    async def show_glance(self) -> None:
        """Show the glance, and wait until Sway has it, so that it covers the first lit frame."""
        await self.ask({"command": "glance", "woken": True})

    async def ask(self, request: Mapping[str, object]) -> None:
        with self._new_socket() as connection, contextlib.suppress(OSError):
            connection.connect(self._path)
            connection.sendall(encode(request))
            async with asyncio.timeout(ANSWER_SECONDS):
                await asyncio.get_running_loop().sock_recv(connection, 4096)

    @staticmethod
    def _new_socket() -> socket.socket:
        return socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
