"""Raw pixels in a PNG container, uncompressed, so that any client can load them."""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {3: 2, 4: 6}  # by channels: RGB, and RGB with alpha


class Pixels(NamedTuple):
    """An uncompressed picture as D-Bus sends it, with eight bits to a channel."""

    width: int
    height: int
    stride: int
    channels: int
    data: bytes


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
    width, height, stride, channels, data = pixels
    yield _SIGNATURE
    yield _chunk(b"IHDR", struct.pack(">IIBBxxx", width, height, 8, _COLOUR_TYPES[channels]))
    stream = zlib.compressobj(level=0)
    for start in range(0, height * stride, stride):
        if block := stream.compress(b"\0" + data[start : start + width * channels]):
            yield _chunk(b"IDAT", block)
    yield _chunk(b"IDAT", stream.flush())
    yield _chunk(b"IEND", b"")


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + zlib.crc32(kind + content).to_bytes(4)
