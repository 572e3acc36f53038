"""A sound file that a sender names. The player sees a checked copy, and never the sender's path."""

import io
import logging
import os
import stat
from typing import BinaryIO

from ...base import libc
from ...base.tasks import in_thread

FILE_BYTES = 8 * 1024 * 1024  # 45 seconds of CD audio

# Some players take a text file for a playlist, and fetch or run what it names.
_AUDIO_STARTS = (b"OggS", b"fLaC")

log = logging.getLogger(__name__)


class _NotASound(Exception):
    """Its message is why, and holds nothing of the sender's."""


async def checked_copy(path: str) -> BinaryIO | None:
    """It is in memory, where the sender cannot change it. None if the file is refused."""
    try:
        return await in_thread(lambda: _copy(path))  # the file may be on a mount that hangs
    except (_NotASound, OSError, ValueError) as error:
        why = error if isinstance(error, _NotASound) else "it cannot be read"
        log.info("a notification's sound file was not played: %s", why)
        return None


def _copy(path: str) -> BinaryIO:
    # O_PATH finds the file without opening it, which for a device or a pipe would have effects.
    found = os.open(path, os.O_PATH)
    try:
        status = os.fstat(found)
        if not stat.S_ISREG(status.st_mode):
            raise _NotASound("it is not a regular file")
        if status.st_size > FILE_BYTES:
            raise _NotASound(f"it is over {FILE_BYTES // 2**20} MiB")
        copy = io.FileIO(libc.memfd_create(b"sound"))
        with open(f"/proc/self/fd/{found}", "rb", buffering=0) as source:
            os.sendfile(copy.fileno(), source.fileno(), 0, status.st_size)
    finally:
        os.close(found)
    start = os.pread(copy.fileno(), 12, 0)
    if not (start.startswith(_AUDIO_STARTS) or (start[:4], start[8:]) == (b"RIFF", b"WAVE")):
        raise _NotASound("it is not Ogg, WAV or FLAC")
    return copy
