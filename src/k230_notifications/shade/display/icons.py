"""Icons from the system's theme, which no sender can change."""

import logging
from typing import Any

from .toolkit import Gdk, GLib, Gtk

log = logging.getLogger(__name__)


def themed_icon(name: str, side: int, colour: tuple[float, ...]) -> Any:
    """A cairo image, or None. A symbolic icon is preferred, and takes the colour."""
    names = [f"{name.removesuffix('-symbolic')}-symbolic", name]
    found = Gtk.IconTheme.get_default().choose_icon(names, side, Gtk.IconLookupFlags.FORCE_SIZE)
    try:
        pixbuf = found and found.load_symbolic(Gdk.RGBA(*colour), None, None, None)[0]
    except GLib.Error as error:
        log.warning("cannot load an icon: %s", error.message)
        return None
    return pixbuf and Gdk.cairo_surface_create_from_pixbuf(pixbuf, 1, None)
