"""GTK and its companions, at the versions that we use. Importing this opens the display.

GTK shows no window. It reads the stylesheets, finds icons and speaks to screen readers.
"""

import os

import gi

os.environ["GDK_BACKEND"] = "wayland"
# Probing for OpenGL would load Mesa, which is larger than all the rest.
os.environ["GDK_GL"] = "disable"

gi.require_versions({"Atk": "1.0", "Gdk": "3.0", "Gtk": "3.0", "PangoCairo": "1.0"})

from gi.repository import Atk, Gdk, GdkPixbuf, GLib, Gtk, Pango, PangoCairo  # noqa: E402

__all__ = ["Atk", "GLib", "Gdk", "GdkPixbuf", "Gtk", "Pango", "PangoCairo"]
