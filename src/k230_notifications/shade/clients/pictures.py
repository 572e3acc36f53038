"""Icons and senders' pictures: asks the decoder child for them, and remembers the results.

Layout never waits. It asks for a picture, gets one that has no image yet, and is laid out again
when the image has arrived. That second layout asks for every picture on the screen once more, so
the cache must never drop one of those, or the screen would be decoded for ever. The cache is
therefore trimmed only when a child ends, and keeps all that was asked for since the last one did.
"""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import cairo

from .. import decoder
from ..display.loop import Reader, Timer

REMEMBERED = 48  # unless the screen shows more; also the most that one child is given
LARGEST_KEPT = 72  # pixels a side, for files once the shade has closed
GATHER_SECONDS = 0.02  # so that one child serves a screen of cards
ANNOUNCE_SECONDS = 0.1  # so that one new layout serves several arrivals

log = logging.getLogger(__name__)


class Picture:
    """It has neither an image nor a failure while the decoder works on it."""

    image: Any = None  # cairo's
    failed = False


class _Key(NamedTuple):
    name: str
    side: int
    version: str

    @property
    def is_file(self) -> bool:
        return self.name.startswith("/")


_Jobs = deque[tuple[_Key, Picture]]


class Pictures:
    """Calls `arrived` when pictures that were asked for have been decoded, or have failed."""

    def __init__(self, arrived: Callable[[], None]) -> None:
        self.decodes = True  # whether senders' files are shown; the theme's icons always are
        self._cache: dict[_Key, Picture] = {}  # the least recently used first
        self._in_use: set[_Key] = set()
        self._child: _Child | None = None
        self._gather, self._announce = Timer(self._start), Timer(arrived)

    def get(self, name: str, side: int, version: str = "") -> Picture:
        """A file by its absolute path, or an icon by its name, fitted to a square of pixels.

        `version` tells apart the contents that one path has had.
        """
        key = _Key(name, side, version)
        picture = self._cache.pop(key, None) or Picture()
        if key.is_file and not self.decodes:
            picture.failed = True
            return picture
        self._cache[key] = picture
        self._in_use.add(key)
        if not picture.image and not picture.failed:
            self._gather.start_unless_running(GATHER_SECONDS)
        return picture

    def forget(self, *, everything: bool = False) -> None:
        """Drop the large pictures. Icons stay, since each app's next banner wants its own again."""
        self._in_use.clear()
        self._cache = {
            key: picture
            for key, picture in self._cache.items()
            if not everything and (key.side <= LARGEST_KEPT or not key.is_file)
        }

    def _start(self) -> None:
        if self._child:
            return
        waiting = [job for job in self._cache.items() if not job[1].image and not job[1].failed]
        # After a flood, most are long out of sight. The next layout asks again for any that is not.
        for key, _ in waiting[:-REMEMBERED]:
            del self._cache[key]
        waiting = waiting[-REMEMBERED:]
        # Icons go first, in a child of their own. Reading the icon theme's name starts threads,
        # whose stacks would take a quarter of the memory that a photograph is allowed.
        if jobs := deque([job for job in waiting if not job[0].is_file] or waiting):
            try:
                self._child = _Child(jobs, self._arrived, self._ended)
            except (OSError, ValueError) as error:
                log.warning("cannot start the picture decoder: %s", error)
                for _, picture in jobs:
                    picture.failed = True
                self._ended(deque())

    def _arrived(self) -> None:
        self._announce.start_unless_running(ANNOUNCE_SECONDS)

    def _ended(self, undone: _Jobs) -> None:
        self._child = None
        if undone:
            key, picture = undone[0]
            log.warning("cannot draw %r: it takes too much memory or time", key.name)
            picture.failed = True
        for key in list(self._cache)[:-REMEMBERED]:
            if key not in self._in_use:
                del self._cache[key]
        self._in_use.clear()
        self._announce.start(0)
        self._gather.start(GATHER_SECONDS)


class _Child:
    """One run of the decoder. `ended` gets the jobs left undone; the first of them stopped it."""

    def __init__(
        self, jobs: _Jobs, arrived: Callable[[], None], ended: Callable[[_Jobs], None]
    ) -> None:
        import subprocess

        self._jobs, self._arrived, self._ended = jobs, arrived, ended
        self._unread = bytearray()
        arguments = [word for key, _ in jobs for word in (str(key.side), key.name)]
        # A Nix wrapper sets sys.path in code, so the child would not inherit it. librsvg would
        # start a thread for each core, and their stacks count against the memory limit.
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
            key, picture = self._jobs[0]
            width, height, is_mask = decoder.HEADER.unpack_from(self._unread)
            if max(width, height) > key.side:
                received = b""
                break
            form = cairo.FORMAT_A8 if is_mask else cairo.FORMAT_ARGB32
            end = decoder.HEADER.size + form.stride_for_width(width) * height
            if len(self._unread) < end:
                break
            if pixels := memoryview(self._unread[decoder.HEADER.size : end]):
                picture.image = cairo.ImageSurface.create_for_data(pixels, form, width, height)
            picture.failed = not pixels
            del self._unread[:end]
            self._jobs.popleft()
            self._arrived()
        if not received or not self._jobs:
            self._reader.stop()
            self._pipe.close()
            self._process.kill()
            self._process.wait()
            self._ended(self._jobs)
