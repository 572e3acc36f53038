"""Icons and senders' pictures: has a child process (decoder.py) decode them, and caches them.

Layout never waits for decoding. It gets a `Picture` that has no image yet, and runs again when the
image has arrived. That second layout asks again for every picture on the screen. If the cache had
dropped a visible picture, decoding and layout would repeat for ever. So when a decoder process ends
and the cache is trimmed, every picture asked for since the previous process ended is kept.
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

# How many pictures the cache keeps, unless the screen shows more. It is also the most pictures that
# one decoder process is given.
REMEMBERED = 48
# When the shade closes, the cache drops pictures from files if they were asked for at more than
# this many pixels a side.
LARGEST_KEPT = 72
GATHER_SECONDS = 0.02  # delay before decoding, so that one process serves a screen of cards
ANNOUNCE_SECONDS = 0.1  # delay before `arrived`, so that one layout serves several pictures

log = logging.getLogger(__name__)


class Picture:
    """The result of decoding. Until the decoder is done, `image` is None and `failed` is False."""

    image: Any = None  # a cairo.ImageSurface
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
    """A cache of pictures. Calls `arrived` when requested pictures have been decoded, or failed."""

    def __init__(self, arrived: Callable[[], None]) -> None:
        self.decodes = True  # whether senders' files are shown; the theme's icons always are
        self._cache: dict[_Key, Picture] = {}  # the least recently used first
        self._in_use: set[_Key] = set()
        self._child: _Child | None = None
        self._gather, self._announce = Timer(self._start), Timer(arrived)

    def get(self, name: str, side: int, version: str = "") -> Picture:
        """Return the `Picture` for an absolute path or an icon's name, fitted to `side` pixels.

        Pass a new `version` when the file at the same path may have changed, to bypass the cache.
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
        """Drop the large pictures, or `everything`. Icons stay, since later banners reuse them."""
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
        # Decode only the newest requests: after a flood, most of the others are off the screen. The
        # next layout asks again for any picture that is still visible.
        for key, _ in waiting[:-REMEMBERED]:
            del self._cache[key]
        waiting = waiting[-REMEMBERED:]
        # Icons are decoded first, in a process without photographs. Reading the icon theme's name
        # starts threads, whose stacks would use a quarter of the process's memory limit.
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
    """One decoder process. `ended` gets any unfinished jobs, starting with the one it died on."""

    def __init__(
        self, jobs: _Jobs, arrived: Callable[[], None], ended: Callable[[_Jobs], None]
    ) -> None:
        import subprocess

        self._jobs, self._arrived, self._ended = jobs, arrived, ended
        self._unread = bytearray()
        arguments = [word for key, _ in jobs for word in (str(key.side), key.name)]
        # PYTHONPATH: a Nix wrapper sets sys.path in code, which the child would not inherit.
        # RAYON_NUM_THREADS: librsvg would start a thread for each core, and the threads' stacks
        # count against the child's memory limit.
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
