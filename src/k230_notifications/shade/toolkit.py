"""GTK and its companions, at the versions that we use. Importing this opens the display."""

import os

import gi

os.environ["GDK_BACKEND"] = "wayland"
# Probing for OpenGL would load Mesa, which is larger than all the rest.
os.environ["GDK_GL"] = "disable"

gi.require_versions(
    {"Atk": "1.0", "Gdk": "3.0", "Gtk": "3.0", "GtkLayerShell": "0.1", "PangoCairo": "1.0"}
)

from gi.repository import (  # noqa: E402
    Atk,
    Gdk,
    GdkPixbuf,
    Gio,
    GLib,
    Gtk,
    GtkLayerShell,
    Pango,
    PangoCairo,
)

__all__ = [
    "Atk",
    "GLib",
    "Gdk",
    "GdkPixbuf",
    "Gio",
    "Gtk",
    "GtkLayerShell",
    "Pango",
    "PangoCairo",
]
