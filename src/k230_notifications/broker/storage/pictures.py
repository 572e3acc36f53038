"""The broker's copies of senders' pictures. The broker never decodes a picture."""

import contextlib
import os
import re
import stat
import struct
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from ...base.files import open_private
from ...wire.limits import ALL_PICTURES_BYTES, PICTURE_BYTES
from ..model.events import Event

KEPT_SIDE_PIXELS = 512  # raw pictures are shrunk to this side, about the screen's width

_AGE = attrgetter("alert")
_BLOCK_BYTES = 64 * 1024
_SUFFIX = re.compile(r"\.[a-z]{3,4}$")
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_COLOUR_TYPES = {3: 2, 4: 6}  # by channels: RGB, and RGB with alpha


class Pixels(NamedTuple):
    """An uncompressed picture as D-Bus sends it, with eight bits to a channel."""

    width: int
    height: int
    stride: int
    channels: int
    data: bytes


class Unusable(Exception):
    """A picture cannot be kept. The message says why, and names no file."""


class NoRoom(Unusable):
    """The pictures that cards already use leave no room for a new picture."""


class Pictures:
    def __init__(self, folder: Path, events: Mapping[int, Event]) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self._folder = folder
        self._events = events
        self._sizes = {str(path): path.stat().st_size for path in folder.iterdir()}

    def keep(self, picture: str | Pixels) -> str:
        """Copy a file, or save raw pixels. Returns the copy's path."""
        try:
            if isinstance(picture, Pixels):
                width, height, _, channels, _ = pixels = shrunk(picture, KEPT_SIDE_PIXELS)
                return self._save(encode_png(pixels), width * height * channels, ".png")
            return self._copy(picture)
        except OSError as error:
            raise Unusable(error.strerror) from error

    def sweep(self, *, sparing: Iterable[str] = ()) -> None:
        """Delete the copies that no event uses."""
        if self._sizes:
            messages = [event.message for event in self._events.values()]
            used = {
                path
                for message in messages
                for path in (message.look.image, message.look.icon_file)
            }
            for path in self._sizes.keys() - used - set(sparing):
                self._delete(path)

    def _copy(self, path: str) -> str:
        # Check before opening, because opening a device or a pipe can block or have effects.
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or not 0 < status.st_size <= PICTURE_BYTES:
            raise Unusable(f"it is not a file of at most {PICTURE_BYTES // 2**20} MiB")
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            offsets = range(0, status.st_size, _BLOCK_BYTES)
            blocks = (os.pread(descriptor, _BLOCK_BYTES, offset) for offset in offsets)
            suffix = _SUFFIX.search(path)
            return self._save(blocks, status.st_size, suffix[0] if suffix else "")
        finally:
            os.close(descriptor)

    def _save(self, blocks: Iterable[bytes], size: int, suffix: str) -> str:
        self._make_room(size)
        path = f"{self._folder}/{os.urandom(8).hex()}{suffix}"
        self._sizes[path] = size
        try:
            with open(path, "xb", opener=open_private) as file:
                file.writelines(blocks)
        except OSError:
            self._delete(path)
            raise
        return path

    def _make_room(self, size: int) -> None:
        if sum(self._sizes.values()) + size > ALL_PICTURES_BYTES:
            # Spare the newest copy, which may be the icon of the card that is arriving.
            self.sweep(sparing=list(self._sizes)[-1:])
        if sum(self._sizes.values()) + size > ALL_PICTURES_BYTES:
            raise NoRoom("history has no room for more pictures")

    def oldest_of_greediest(self) -> Event | None:
        """Return the card that should give up its pictures to make room, or None.

        It is the oldest card with a picture, from the program whose pictures take the most bytes,
        and within that program from the source whose pictures take the most.
        """
        events = sorted(filter(self._held_by, self._events.values()), key=_AGE)
        for group_of in (attrgetter("sender.program"), attrgetter("sender.source.id")):
            held: Counter[str] = Counter()
            for event in events:
                held[group_of(event)] += self._held_by(event)
            events = [each for each in events if held[group_of(each)] == max(held.values())]
        return events[0] if events else None

    def _held_by(self, event: Event) -> int:
        paths = (event.message.look.image, event.message.look.icon_file)
        return sum(self._sizes.get(path or "", 0) for path in paths)

    def _delete(self, path: str) -> None:
        del self._sizes[path]
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)


def shrunk(pixels: Pixels, side: int) -> Pixels:
    """Shrink a picture by keeping every nth pixel, which slices do quickly."""
    width, height, stride, channels, data = pixels
    step = -(-max(width, height) // side)
    if step == 1:
        return pixels
    starts = range(0, height * stride, step * stride)
    row_bytes = len(range(0, width, step)) * channels
    kept = bytearray(len(starts) * row_bytes)
    for at, start in zip(range(0, len(kept), row_bytes), starts, strict=True):
        for channel in range(channels):
            samples = data[start + channel : start + width * channels : step * channels]
            kept[at + channel : at + row_bytes : channels] = samples
    return Pixels(row_bytes // channels, len(starts), row_bytes, channels, bytes(kept))


def encode_png(pixels: Pixels) -> Iterator[bytes]:
    """Put raw pixels in a PNG container, uncompressed, so that any client can load them."""
    width, height, stride, channels, data = pixels
    yield _PNG_SIGNATURE
    yield _chunk(b"IHDR", struct.pack(">IIBBxxx", width, height, 8, _PNG_COLOUR_TYPES[channels]))
    stream = zlib.compressobj(level=0)
    for start in range(0, height * stride, stride):
        if block := stream.compress(b"\0" + data[start : start + width * channels]):
            yield _chunk(b"IDAT", block)
    yield _chunk(b"IDAT", stream.flush())
    yield _chunk(b"IEND", b"")


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + zlib.crc32(kind + content).to_bytes(4)
