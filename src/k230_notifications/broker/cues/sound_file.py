"""A sound file that a sender names. The player sees a checked copy, and never the sender's path."""

import contextlib
import os
import stat
from collections.abc import Iterator

FILE_BYTES = 8 * 1024 * 1024  # 45 seconds of CD audio

# Some players take a text file for a playlist, and fetch or run what it names.
_AUDIO_STARTS = (b"OggS", b"fLaC")


class NotASound(Exception):
    """Its message is why, and holds nothing of the sender's."""


@contextlib.contextmanager
def checked_copy(path: str) -> Iterator[int]:
    """A descriptor of the copy, which is in memory and which the sender cannot change."""
    with contextlib.ExitStack() as stack:
        try:
            copy = os.memfd_create("sound")
            stack.callback(os.close, copy)
            _copy(path, copy)
        except (OSError, ValueError) as error:
            raise NotASound("it cannot be read") from error
        start = os.pread(copy, 12, 0)
        if not (start.startswith(_AUDIO_STARTS) or (start[:4], start[8:]) == (b"RIFF", b"WAVE")):
            raise NotASound("it is not Ogg, WAV or FLAC")
        yield copy


def _copy(path: str, copy: int) -> None:
    # O_PATH finds the file without opening it, which for a device or a pipe would have effects.
    found = os.open(path, os.O_PATH)
    try:
        status = os.fstat(found)
        if not stat.S_ISREG(status.st_mode):
            raise NotASound("it is not a regular file")
        if status.st_size > FILE_BYTES:
            raise NotASound(f"it is over {FILE_BYTES // 2**20} MiB")
        with open(f"/proc/self/fd/{found}", "rb", buffering=0) as source:
            os.sendfile(copy, source.fileno(), 0, status.st_size)
    finally:
        os.close(found)
