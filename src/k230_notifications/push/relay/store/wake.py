"""The datagram socket by which commands tell a folder's server what they have changed."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NoReturn

import asyncio_dgram

SOCKET = "wake.sock"
SEND_SECONDS = 1


async def send(folder: Path, notices: Iterable[str]) -> None:
    """A server that is not running, or not reading, finds the change by itself."""
    with contextlib.suppress(OSError, asyncio_dgram.TransportClosed), _address(folder) as address:
        async with asyncio.timeout(SEND_SECONDS):
            with contextlib.closing(await asyncio_dgram.connect(address)) as server:
                for notice in notices:
                    await server.send(notice.encode())


async def listen(folder: Path, heard: Callable[[str], None]) -> NoReturn:
    """Only for the holder of the folder's lock."""
    (folder / SOCKET).unlink(missing_ok=True)
    with _address(folder) as address:
        commands = await asyncio_dgram.bind(address)
    with contextlib.closing(commands):
        while True:
            notice, _ = await commands.recv()
            heard(notice.decode(errors="replace"))


@contextlib.contextmanager
def _address(folder: Path) -> Iterator[str]:
    """A socket's address holds only 107 bytes, and a folder's path may have more."""
    descriptor = os.open(folder, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{descriptor}/{SOCKET}"
    finally:
        os.close(descriptor)
