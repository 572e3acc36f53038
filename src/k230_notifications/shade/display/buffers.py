"""The shared memory that frames are drawn in.

Making a buffer for each frame would cost more than drawing the frame: the kernel clears each new
page, and both we and the compositor take a page fault on it. So each window reuses two buffers.
"""

import mmap
import os
from collections.abc import Callable
from typing import Any

import cairo

from ...base import libc
from ..model.geometry import NOWHERE, Box

_ARGB8888 = 0


class Buffer:
    """One frame's pixels, which we draw with cairo and the compositor reads."""

    def __init__(self, shm: Any, released: Callable[[], None]) -> None:
        self.busy = False  # the compositor may be reading it
        self.stale = NOWHERE  # the area that has changed since this buffer was last drawn
        self.size = (0, 0)
        self.proxy: Any = None
        self.image: Any = None
        self._shm, self._released = shm, released
        self._pool: Any = None
        self._memory: mmap.mmap | bytes = b""

    def resize(self, width: int, height: int) -> None:
        if (needed := 4 * width * height) > len(self._memory):
            self.free()
            descriptor = libc.memfd_create(b"k230-shade")
            try:
                os.ftruncate(descriptor, needed)
                self._memory = mmap.mmap(descriptor, needed)
                self._pool = self._shm.create_pool(descriptor, needed)
            finally:
                os.close(descriptor)
        elif self.proxy:
            self.proxy.destroy()
        self.proxy = self._pool.create_buffer(0, width, height, 4 * width, _ARGB8888)
        self.proxy.dispatcher["release"] = self._release
        memory: Any = self._memory
        self.image = cairo.ImageSurface.create_for_data(memory, cairo.FORMAT_ARGB32, width, height)
        self.size, self.stale = (width, height), Box(0, 0, width, height)

    def free(self) -> None:
        if self._pool:
            self.proxy.destroy()
            self._pool.destroy()
        self.proxy = self._pool = self.image = None
        self._memory, self.size, self.busy = b"", (0, 0), False

    def _release(self, _: object) -> None:
        self.busy = False
        self._released()


class Buffers:
    """A window's two buffers. A window that replaces its surface can keep the same pair."""

    def __init__(self, shm: Any) -> None:
        self.on_release: Callable[[], None] = lambda: None
        self._pair = [Buffer(shm, lambda: self.on_release()) for _ in range(2)]
        self._blank = Buffer(shm, lambda: None)

    @property
    def all_busy(self) -> bool:
        return self._pair[0].busy and self._pair[1].busy

    def take(self, width: int, height: int, changed: Box) -> Buffer:
        """Return a free buffer for the next frame, and mark `changed` as stale in both buffers."""
        for each in self._pair:
            each.stale = each.stale.joined(changed)
        buffer = self._pair[self._pair[0].busy]
        if buffer.size != (width, height):
            buffer.resize(width, height)
        return buffer

    def blank(self, side: int) -> Any:
        """Return a transparent square buffer, which is never drawn in."""
        if not self._blank.proxy:
            self._blank.resize(side, side)
        return self._blank.proxy

    def free(self) -> None:
        # protocols.py caches recently attached buffers, which would keep their window in memory.
        self.on_release = lambda: None
        for buffer in (*self._pair, self._blank):
            buffer.free()
