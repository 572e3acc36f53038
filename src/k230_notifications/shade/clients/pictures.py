"""Senders' pictures, as the decoder returns them."""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from .. import decoder
from ..display.icons import themed_icon
from ..display.loop import Reader, Timer
from ..display.toolkit import Gdk, GdkPixbuf, GLib

REMEMBERED = 48  # more than a screen of cards can show
LARGEST_KEPT = 72  # pixels a side
GATHER_SECONDS = 0.02  # so that one child serves a screen of cards

log = logging.getLogger(__name__)


class Picture:
    image: Any = None  # cairo's
    failed = False


class _Job(NamedTuple):
    picture: Picture
    path: str
    side: int


class Pictures:
    """Calls `arrived` when a file that was asked for has been decoded, or has failed."""

    def __init__(self, arrived: Callable[[], None]) -> None:
        self._files: dict[tuple[str, int, str], Picture] = {}  # the least recently used first
        self.icon = lru_cache(REMEMBERED)(themed_icon)
        self.decodes = True
        self._arrived = arrived
        # One that falls out of this queue has left the cache too, and will be asked for again.
        self._waiting: deque[_Job] = deque(maxlen=REMEMBERED)
        self._child: _Child | None = None
        self._gather = Timer(self._start)

    def file(self, path: str, side: int, version: str = "") -> Picture:
        """`version` tells apart the contents that one path has had."""
        key = path, side, version
        if not (picture := self._files.pop(key, None)):
            picture = Picture()
            picture.failed = not self.decodes
            if self.decodes:
                self._waiting.append(_Job(picture, path, side))
                self._gather.start_unless_running(GATHER_SECONDS)
        self._files[key] = picture
        if len(self._files) > REMEMBERED:
            del self._files[next(iter(self._files))]
        return picture

    def forget(self, *, everything: bool = False) -> None:
        """Icons stay, because they are small and each app's next banner wants its own again."""
        self._waiting.clear()
        self._files = {
            key: picture
            for key, picture in self._files.items()
            if picture.image and key[1] <= LARGEST_KEPT and not everything
        }

    def _start(self) -> None:
        if self._waiting and not self._child:
            jobs = deque(self._waiting)
            self._waiting.clear()
            try:
                self._child = _Child(jobs, self._arrived, self._ended)
            except OSError as error:
                log.warning("cannot start the picture decoder: %s", error)
                for job in jobs:
                    job.picture.failed = True
                self._arrived()

    def _ended(self, undone: deque[_Job]) -> None:
        self._child = None
        if undone:
            culprit = undone.popleft()
            log.warning("cannot draw %r: it takes too much memory or time", culprit.path)
            culprit.picture.failed = True
            self._waiting.extend(undone)
            self._arrived()
        self._start()


class _Child:
    def __init__(
        self, jobs: deque[_Job], arrived: Callable[[], None], ended: Callable[[deque[_Job]], None]
    ) -> None:
        import subprocess

        self._jobs, self._arrived, self._ended = jobs, arrived, ended
        self._unread = bytearray()
        arguments = [word for job in jobs for word in (str(job.side), job.path)]
        # A Nix wrapper sets sys.path from within. Each thread's stack would count as memory.
        own = {"PYTHONPATH": os.pathsep.join(sys.path), "RAYON_NUM_THREADS": "1"}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", decoder.__name__, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            env=os.environ | own,
        )
        assert self._process.stdout
        self._pipe = self._process.stdout
        self._reader = Reader(self._pipe.fileno(), self._read)

    def _read(self) -> None:
        received = os.read(self._pipe.fileno(), 1 << 16)
        self._unread += received
        while self._jobs and len(self._unread) >= decoder.HEADER.size:
            width, height = decoder.HEADER.unpack_from(self._unread)
            if max(width, height) > self._jobs[0].side:
                received = b""
                break
            if len(self._unread) < (end := decoder.HEADER.size + 4 * width * height):
                break
            picture, pixels = self._jobs.popleft().picture, self._unread[decoder.HEADER.size : end]
            del self._unread[:end]
            picture.image = _image(bytes(pixels), width, height) if pixels else None
            picture.failed = not pixels
            self._arrived()
        if not received or not self._jobs:
            self._reader.stop()
            self._pipe.close()
            self._process.kill()
            self._process.wait()
            self._ended(self._jobs)


def _image(pixels: bytes, width: int, height: int) -> Any:
    form = GdkPixbuf.Colorspace.RGB, True, 8, width, height, 4 * width
    pixbuf = GdkPixbuf.Pixbuf.new_from_bytes(GLib.Bytes.new(pixels), *form)
    return Gdk.cairo_surface_create_from_pixbuf(pixbuf, 1, None)
