"""Binding the broker's socket in a private folder, replacing any that a dead broker left.

This imports little, so that the broker can listen before it loads the rest. An early sender then
waits in the backlog, and is not refused.
"""

import contextlib
import os
import socket
import stat
from collections.abc import Iterator
from pathlib import Path

from .files import lock
from .program import Failure

BACKLOG = 1024  # large, as the K230's own shell does not retry if the backlog is full
_LONGEST_PATH_BYTES = 107


@contextlib.contextmanager
def listen_at(path: Path) -> Iterator[socket.socket]:
    if len(os.fsencode(path)) > _LONGEST_PATH_BYTES:
        raise Failure(f"{path} is too long for a socket; keep it to {_LONGEST_PATH_BYTES} bytes")
    with contextlib.ExitStack() as stack:
        try:
            _make_private_folder(path)
            if (held := lock(Path(f"{path}.lock"))) is None:
                raise Failure(f"a broker already runs at {path}; stop it, or use another --socket")
            stack.callback(os.close, held)
            _remove_if_stale(path)
            listener = stack.enter_context(socket.socket(socket.AF_UNIX))
            os.fchmod(listener.fileno(), 0o600)  # on Linux, the mode that bind gives the file
            listener.bind(str(path))
        except OSError as error:
            raise Failure(
                f"cannot listen at {path}: {error.strerror}; choose another --socket"
            ) from error
        stack.callback(_remove_if_same, path, path.lstat())
        listener.listen(BACKLOG)
        listener.setblocking(False)
        yield listener


def _make_private_folder(path: Path) -> None:
    folder = path.parent
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid():
        raise Failure(
            f"{folder} is a symlink or another user's; give the socket a folder of its own"
        )
    if stat.S_IMODE(status.st_mode) != 0o700:
        if any(not entry.name.startswith(path.name) for entry in folder.iterdir()):
            raise Failure(f"{folder} is not private; chmod it to 700, or give the socket its own")
        folder.chmod(0o700)


def _remove_if_stale(path: Path) -> None:
    if not os.path.lexists(path):
        return
    status = path.lstat()
    if not stat.S_ISSOCK(status.st_mode) or status.st_uid != os.getuid():
        raise Failure(f"{path} is not a broker's socket; move it, or use another --socket")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(str(path))
        except ConnectionRefusedError:
            path.unlink()
            return
    raise Failure(f"another program listens at {path}; stop it, or use another --socket")


def _remove_if_same(path: Path, bound: os.stat_result) -> None:
    with contextlib.suppress(FileNotFoundError):
        if os.path.samestat(path.lstat(), bound):
            path.unlink()
