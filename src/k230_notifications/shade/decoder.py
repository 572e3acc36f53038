"""The short-lived child that decodes senders' pictures, under limits of memory and time.

Its arguments are pairs: a side in pixels, and a path. For each it writes HEADER and then rows of
red, green, blue and alpha. A picture that cannot be drawn has a size of zero, or ends the child.
"""

import os
import resource
import signal
import struct
import sys

from ..wire.limits import PICTURE_BYTES

HEADER = struct.Struct("=II")  # width and height
MEMORY_BYTES = 96 * 1024 * 1024  # with Python's own; a 16-megapixel photograph fits
SECONDS = 10  # of the processor, for each picture; the board takes a few for a photograph
STALLED_SECONDS = 60  # by the clock, for a file that never answers

# Anything else is tried as SVG. GdkPixbuf's rarer loaders have had less scrutiny.
_FORMATS = {
    b"\x89PNG": "png",
    b"\xff\xd8\xff": "jpeg",
    b"GIF8": "gif",
    b"BM": "bmp",
    b"P6": "pnm",
}


def main() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.nice(10)  # fingers come first
    for side, path in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
        signal.setitimer(signal.ITIMER_PROF, SECONDS)
        signal.alarm(STALLED_SECONDS)
        try:
            answer = _decode(path, int(side))
        except Exception as error:
            print(f"k230-shade: cannot draw {path!r}: {error}", file=sys.stderr)
            answer = HEADER.pack(0, 0)
        sys.stdout.buffer.write(answer)
        sys.stdout.buffer.flush()


def _decode(path: str, side: int) -> bytes:
    """The picture, fitted to a square."""
    import gi

    gi.require_version("GdkPixbuf", "2.0")
    from gi.repository import GdkPixbuf, GLib

    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        content = file.read(PICTURE_BYTES)
    kind = next((kind for magic, kind in _FORMATS.items() if content.startswith(magic)), "svg")

    def choose_size(_: object, width: int, height: int) -> None:
        if (ratio := side / max(width, height, 1)) < 1 or kind == "svg":
            loader.set_size(max(1, round(width * ratio)), max(1, round(height * ratio)))

    # Given bytes and no path, an SVG can refer to no other file.
    loader = GdkPixbuf.PixbufLoader.new_with_type(kind)
    loader.connect("size-prepared", choose_size)
    loader.write_bytes(GLib.Bytes.new(content))
    loader.close()
    pixbuf = loader.get_pixbuf().apply_embedded_orientation().add_alpha(False, 0, 0, 0)
    return HEADER.pack(pixbuf.get_width(), pixbuf.get_height()) + bytes(pixbuf.get_pixels())


if __name__ == "__main__":
    main()
