"""The data folder: the database, and the pipe by which commands wake the server."""

import asyncio
import contextlib
import fcntl
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from ...base.program import Failure
from .. import webpush
from . import limits
from .model import Settings
from .store import Store

DATABASE = "relay.sqlite3"
DOORBELL = "doorbell"


def open_store(folder: Path, *, create: bool = False) -> Store:
    path = folder / DATABASE
    try:
        if create:
            _create_private(path)
        path.stat()
    except FileNotFoundError:
        raise Failure(f"{folder} holds no relay; give --data the folder that it serves") from None
    except OSError as error:
        raise Failure(f"cannot use {folder}: {error.strerror}") from error
    fresh = Settings(webpush.new_private_key(), False, limits.EVENT_SECONDS, last_cursor=0)
    return Store(path, fresh)


def ring(folder: Path) -> None:
    """Tell the server that the database has changed. One that is not running looks at start."""
    with contextlib.suppress(OSError):
        pipe = os.open(folder / DOORBELL, os.O_WRONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        with open(pipe, "wb", buffering=0) as doorbell:
            doorbell.write(b"!")


@contextlib.contextmanager
def answering(folder: Path, rung: Callable[[], None]) -> Iterator[None]:
    """Be the folder's one server."""
    with contextlib.suppress(FileExistsError):
        os.mkfifo(folder / DOORBELL, 0o600)
    # Open for writing too, or the pipe would read as ended once a command had closed it.
    with open(folder / DOORBELL, "r+b", buffering=0) as doorbell:
        try:
            fcntl.flock(doorbell, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Failure(f"another relay is serving {folder}") from None

        def answer() -> None:
            doorbell.read(4096)
            rung()

        loop = asyncio.get_running_loop()
        loop.add_reader(doorbell, answer)
        try:
            yield
        finally:
            loop.remove_reader(doorbell)


def _create_private(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
        if os.geteuid() == 0:  # under sudo, the file is still the service's
            folder = path.parent.stat()
            os.lchown(path, folder.st_uid, folder.st_gid)
