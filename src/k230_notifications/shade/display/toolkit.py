"""GTK and its companions, at the versions that we use. Importing this opens the display.

GTK shows no window. It reads the stylesheets, finds icons and speaks to screen readers.
"""

import os

import gi

GTK_ENVIRONMENT = {
    "GDK_BACKEND": "wayland",
    # Probing for OpenGL would load Mesa, which is larger than all the rest.
    "GDK_GL": "disable",
    # The desktop's theme would take 2 MB, and style those of our nodes that share a widget's name.
    "GTK_THEME": "bare",
    "GTK_DATA_PREFIX": os.path.dirname(__file__),
}
os.environ |= GTK_ENVIRONMENT

gi.require_versions({"Atk": "1.0", "Gdk": "3.0", "Gtk": "3.0", "PangoCairo": "1.0"})

from gi.repository import Atk, Gdk, GdkPixbuf, GLib, Gtk, Pango, PangoCairo  # noqa: E402

__all__ = ["GTK_ENVIRONMENT", "Atk", "GLib", "Gdk", "GdkPixbuf", "Gtk", "Pango", "PangoCairo"]
