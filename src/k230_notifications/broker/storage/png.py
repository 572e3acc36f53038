"""Raw pixels in a PNG container, uncompressed, so that any client can load them."""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COLOUR_TYPES = {3: 2, 4: 6}  # by channels: RGB, and RGB with alpha


class Pixels(NamedTuple):
    """Eight bits to a channel."""

    width: int
    height: int
    stride: int
    channels: int
    data: bytes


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
