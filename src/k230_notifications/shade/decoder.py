"""A short-lived child process that finds icons and decodes pictures, with memory and time limits.

The shade itself never loads the image libraries: they are large, and parse untrusted files.

The arguments are pairs: the side of a square in pixels, and a file's absolute path or an icon's
name. For each pair, the child writes HEADER and then the pixels, in cairo's format. A symbolic icon
is written as a mask, which the shade draws in any colour. A picture that cannot be decoded is
written with a size of zero. A picture that exceeds the memory or time limit may kill the child.
"""

import contextlib
import io
import os
import resource
import signal
import struct
import sys
from functools import cache

import cairo
import gi

from ..wire.limits import PICTURE_BYTES

HEADER = struct.Struct("=II?")  # width, height, and whether it is a mask
_NO_PICTURE = HEADER.pack(0, 0, False)
MEMORY_BYTES = 96 * 1024 * 1024  # the limit, including Python itself; fits a 16-megapixel photo
SECONDS = 10  # CPU time allowed for each picture; the board takes a few seconds for a photo
STALLED_SECONDS = 60  # wall-clock time allowed for each picture, in case a read blocks

# Formats by their first bytes. Anything else is tried as SVG, and never given to GdkPixbuf's rarer
# loaders, which have had less scrutiny.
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
    os.nice(10)  # so that the shade still responds to touch on a single core
    # The pipe breaks if the shade has gone. SIGPIPE would not end us, since Gio ignores it.
    with contextlib.suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb") as pipe:
        for side, name in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
            signal.setitimer(signal.ITIMER_PROF, SECONDS)
            signal.alarm(STALLED_SECONDS)
            try:
                answer = _answer(name, int(side))
            except Exception as error:
                print(f"k230-shade: cannot draw {name!r}: {error}", file=sys.stderr)
                answer = _NO_PICTURE
            pipe.write(answer)
            pipe.flush()


def _answer(name: str, side: int) -> bytes:
    """Return the header and the pixels for one picture or icon."""
    # Imported late, so that the shade does not load icon_theme when it imports HEADER.
    from .icon_theme import find_icon

    is_icon = not name.startswith("/")
    if not (path := find_icon(name, side, _owners_icon_theme()) if is_icon else name):
        return _NO_PICTURE
    picture = _decode(path, side)
    size = picture.get_width(), picture.get_height()
    is_mask = is_icon and "-symbolic." in os.path.basename(path)
    image = cairo.ImageSurface(cairo.FORMAT_A8 if is_mask else cairo.FORMAT_ARGB32, *size)
    canvas = cairo.Context(image)
    canvas.set_source_surface(picture)
    canvas.paint()
    return HEADER.pack(*size, is_mask) + bytes(image.get_data())


@cache
def _owners_icon_theme() -> str | None:
    """Return the icon theme's name from GSettings, which GTK apps on Wayland follow too."""
    from gi.repository import Gio

    schemas, name = Gio.SettingsSchemaSource.get_default(), "org.gnome.desktop.interface"
    if schemas and schemas.lookup(name, True):
        return str(Gio.Settings.new(name).get_string("icon-theme"))
    return None


def _decode(path: str, side: int) -> cairo.ImageSurface:
    """Decode a picture to fit a square of `side` pixels. Only an SVG is ever enlarged."""
    gi.require_version("GdkPixbuf", "2.0")
    from gi.repository import GdkPixbuf, GLib

    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        content = file.read(PICTURE_BYTES)
    kind = next((kind for magic, kind in _FORMATS.items() if content.startswith(magic)), "svg")

    def choose_size(_: object, width: int, height: int) -> None:
        if (ratio := side / max(width, height, 1)) < 1 or kind == "svg":
            loader.set_size(max(1, round(width * ratio)), max(1, round(height * ratio)))

    # The loader gets bytes and no path, so that an SVG cannot pull in other files.
    loader = GdkPixbuf.PixbufLoader.new_with_type(kind)
    loader.connect("size-prepared", choose_size)
    loader.write_bytes(GLib.Bytes.new(content))
    loader.close()
    pixbuf = loader.get_pixbuf().apply_embedded_orientation()
    # Pass the pixels from GdkPixbuf to cairo as a PNG, since the direct converter is part of GTK.
    png = pixbuf.save_to_bufferv("png", ["compression"], ["0"])[1]
    return cairo.ImageSurface.create_from_png(io.BytesIO(png))


if __name__ == "__main__":
    main()
