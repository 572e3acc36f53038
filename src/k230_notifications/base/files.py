"""State files that survive a crash or a power cut."""

import fcntl
import os
from pathlib import Path

from .program import Failure


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file, with mode 0600. After a crash it is wholly old or wholly new."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    with open(draft, "wb", opener=open_private) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def open_private(path: str | Path, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o600)


def lock(path: Path, *, wait: bool = False) -> int | None:
    """Lock a file until the returned descriptor is closed. None if another process has the lock."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = open_private(path, os.O_RDWR | os.O_CREAT)
    except OSError as error:
        raise Failure(f"cannot write in {path.parent}: {error.strerror}") from error
    return _lock_or_close(descriptor, wait=wait)


def lock_folder(path: Path) -> int | None:
    """Like `lock`, but for a folder that exists. It leaves no file behind."""
    return _lock_or_close(os.open(path, os.O_RDONLY | os.O_DIRECTORY), wait=False)


def _lock_or_close(descriptor: int, *, wait: bool) -> int | None:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor
