"""Icons from the theme, and senders' pictures, which are decoded within bounds and off the loop."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

from ..wire.limits import PICTURE_BYTES, PICTURE_SIDE_PIXELS
from .toolkit import Gdk, GdkPixbuf, GLib, Gtk

# SVG is missing because a small one can take any amount of time to draw.
_FORMATS = {
    b"\x89PNG": "png",
    b"\xff\xd8\xff": "jpeg",
    b"GIF8": "gif",
    b"BM": "bmp",
    b"P6": "pnm",
}
MOST_PIXELS = PICTURE_SIDE_PIXELS**2
MOST_JPEG_PIXELS = 4 * MOST_PIXELS  # a camera's photograph, which shrinks as it is decoded
REMEMBERED = 48  # more than a screen of cards can show

log = logging.getLogger(__name__)


class Picture:
    pixbuf: Any = None
    failed = False


class Pictures:
    """Calls `arrived` when a file that was asked for has been decoded, or has failed."""

    def __init__(self, arrived: Callable[[], None]) -> None:
        self._arrived = arrived
        self._decoder = ThreadPoolExecutor(max_workers=1)
        self.file = lru_cache(REMEMBERED)(self._file)
        self.icon = lru_cache(REMEMBERED)(_icon)

    def forget(self) -> None:
        self.file.cache_clear()

    def _file(self, path: str, side: int) -> Picture:
        picture = Picture()
        self._decoder.submit(self._decode, picture, path, side)
        return picture

    def _decode(self, picture: Picture, path: str, side: int) -> None:
        try:
            picture.pixbuf = decode(path, side)
        except (OSError, ValueError, GLib.Error) as error:
            log.warning("cannot show %s: %s", path, error)
            picture.failed = True
        GLib.idle_add(self._arrived)


def decode(path: str, side: int) -> Any:
    """The picture, shrunk to fit a square."""
    with open(path, "rb") as file:
        content = file.read(PICTURE_BYTES)
    kind = next((kind for magic, kind in _FORMATS.items() if content.startswith(magic)), None)
    if kind is None:
        raise ValueError("it is not PNG, JPEG, GIF, BMP or PPM")
    limit = MOST_JPEG_PIXELS if kind == "jpeg" else MOST_PIXELS
    too_large = False

    def choose_size(loader: Any, width: int, height: int) -> None:
        nonlocal too_large
        if too_large := width * height > limit:
            loader.set_size(0, 0)  # stops the loader before it allocates
        elif (ratio := side / max(width, height)) < 1:
            loader.set_size(max(1, round(width * ratio)), max(1, round(height * ratio)))

    loader = GdkPixbuf.PixbufLoader.new_with_type(kind)
    loader.connect("size-prepared", choose_size)
    try:
        loader.write_bytes(GLib.Bytes.new(content))
        loader.close()
    finally:
        if too_large:
            raise ValueError(f"it has more than {limit} pixels")
    if (pixbuf := loader.get_pixbuf()) is None:
        raise ValueError("it holds no picture")
    return pixbuf.apply_embedded_orientation()


def _icon(name: str, side: int, colour: tuple[float, ...]) -> Any:
    """The theme's icon or None. A symbolic one is preferred, and takes the colour."""
    names = [f"{name.removesuffix('-symbolic')}-symbolic", name]
    found = Gtk.IconTheme.get_default().choose_icon(names, side, Gtk.IconLookupFlags.FORCE_SIZE)
    try:
        return found and found.load_symbolic(Gdk.RGBA(*colour), None, None, None)[0]
    except GLib.Error as error:
        log.warning("cannot load an icon: %s", error.message)
        return None
