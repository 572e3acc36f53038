"""Colours, type and boxes, from the stylesheets."""

from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

import cairo

from ...base.program import Failure
from ...base.settings import read_text
from ...wire.text import one_line
from ..model.geometry import Box
from .text import Text, blank_layout
from .toolkit import GLib, Gtk, Pango


def parse_stylesheet(path: Path) -> Any:
    provider = Gtk.CssProvider()
    try:
        provider.load_from_data(read_text(path).encode())
    except GLib.Error as error:
        problem = error.message.removeprefix("<data>:")
        raise Failure(f"{path} is not valid GTK CSS at {problem}") from error
    return provider


def load_stylesheets(owners: Path | None) -> list[Any]:
    """Ours, then the owner's."""
    ours = Path(__file__).parents[1] / "style.css"
    return [parse_stylesheet(path) for path in (ours, owners) if path]


class Style:
    """One node of the stylesheet's tree. `style / "card.critical"` is a child of it."""

    def __init__(self, selector: str, sheets: list[Any], parent: "Style | None" = None) -> None:
        self._sheets = sheets
        name, *classes = selector.split(".")
        path = parent._context.get_path().copy() if parent else Gtk.WidgetPath()
        path.iter_set_object_name(path.append_type(Gtk.Widget), name)
        self._context: Any = Gtk.StyleContext()
        for priority, sheet in enumerate(sheets, Gtk.STYLE_PROVIDER_PRIORITY_USER):
            self._context.add_provider(sheet, priority)
        for each in classes:
            path.iter_add_class(-1, each)  # for its descendants' selectors
            self._context.add_class(each)  # GTK shares one style among siblings that look alike
        self._context.set_path(path)
        self._context.set_parent(parent and parent._context)
        self._children: dict[str, Style] = {}
        self.colour: tuple[float, ...] = tuple(self._context.get_color(Gtk.StateFlags.NORMAL))
        # Asked for `font` or `color` as a property, PyGObject returns memory that is already freed.
        self._font = Pango.FontDescription()
        self._font.set_family(",".join(self._value("font-family")))
        self._font.set_weight(self._value("font-weight"))
        self._font.set_style(self._value("font-style"))
        self._font.set_absolute_size(self._value("font-size") * Pango.SCALE)
        # Copying one saves five calls into Pango.
        self._blank = lru_cache(8)(partial(blank_layout, self._font))

    def __truediv__(self, selector: str) -> "Style":
        if selector not in self._children:
            self._children[selector] = Style(selector, self._sheets, self)
        return self._children[selector]

    @cached_property
    def opaque(self) -> bool:
        corner = cairo.ImageSurface(cairo.FORMAT_A8, 1, 1)
        self.fill(cairo.Context(corner), Box(0, 0, 100, 100))
        return bool(corner.get_data()[0] == 0xFF)

    def fill(self, canvas: Any, box: Box) -> None:
        Gtk.render_background(self._context, canvas, *box)
        Gtk.render_frame(self._context, canvas, *box)

    def text(
        self, text: str, width: float | None, *, lines: int = 1, centred: bool = False
    ) -> Text:
        """Plain text, cut with an ellipsis after `lines` lines unless that is 0."""
        layout = self._blank(width, lines, centred).copy()
        layout.set_text(one_line(text) if lines else text, -1)
        return Text(layout, self.colour)

    def _value(self, name: str) -> Any:
        return self._context.get_property(name, Gtk.StateFlags.NORMAL)
