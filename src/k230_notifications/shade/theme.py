"""Colours, type and boxes, from the stylesheets."""

from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import cairo

from ..base.program import Failure
from ..base.settings import read_text
from .geometry import Box
from .toolkit import Gdk, GLib, Gtk, Pango, PangoCairo


def parse_stylesheet(path: Path) -> Any:
    provider = Gtk.CssProvider()
    try:
        provider.load_from_data(read_text(path).encode())
    except GLib.Error as error:
        problem = error.message.removeprefix("<data>:")
        raise Failure(f"{path} is not valid GTK CSS at {problem}") from error
    return provider


def install_stylesheets(owners: Path | None) -> None:
    paths = filter(None, (Path(__file__).with_name("style.css"), owners))
    for priority, path in enumerate(paths, Gtk.STYLE_PROVIDER_PRIORITY_USER):
        provider = parse_stylesheet(path)
        Gtk.StyleContext.add_provider_for_screen(Gdk.Screen.get_default(), provider, priority)


class Style:
    """One node of the stylesheet's tree. `style / "card.critical"` is a child of it."""

    def __init__(self, selector: str, parent: "Style | None" = None) -> None:
        name, *classes = selector.split(".")
        path = parent._context.get_path().copy() if parent else Gtk.WidgetPath()
        path.iter_set_object_name(path.append_type(Gtk.Widget), name)
        self._context: Any = Gtk.StyleContext()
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
        self._blank = lru_cache(8)(self._new_layout)  # copying one saves five calls into Pango

    def __truediv__(self, selector: str) -> "Style":
        if selector not in self._children:
            self._children[selector] = Style(selector, self)
        return self._children[selector]

    @cached_property
    def opaque(self) -> bool:
        corner = cairo.ImageSurface(cairo.FORMAT_A8, 1, 1)
        self.fill(cairo.Context(corner), Box(0, 0, 100, 100))
        return bool(corner.get_data()[0] == 0xFF)

    def fill(self, canvas: Any, box: Box) -> None:
        Gtk.render_background(self._context, canvas, *box)
        Gtk.render_frame(self._context, canvas, *box)

    def text(self, text: str, width: float, *, lines: int = 1, centred: bool = False) -> "Text":
        """Plain text, cut with an ellipsis after `lines` lines unless that is 0."""
        layout = self._blank(width, lines, centred).copy()
        layout.set_text(text, -1)
        return Text(layout, self.colour)

    def _new_layout(self, width: float, lines: int, centred: bool) -> Any:
        layout = Pango.Layout.new(_typesetter())
        layout.set_font_description(self._font)
        layout.set_width(max(1, int(width * Pango.SCALE)))
        if lines != 1:
            layout.set_wrap(Pango.WrapMode.WORD_CHAR)
        if lines:
            layout.set_ellipsize(Pango.EllipsizeMode.END)
            layout.set_height(-lines)
        if centred:
            layout.set_alignment(Pango.Alignment.CENTER)
        return layout

    def _value(self, name: str) -> Any:
        return self._context.get_property(name, Gtk.StateFlags.NORMAL)


class Text:
    def __init__(self, layout: Any, colour: tuple[float, ...]) -> None:
        self._layout, self._colour = layout, colour
        self.width: int
        self.height: int
        self.width, self.height = layout.get_pixel_size()

    @property
    def is_cut(self) -> bool:
        return bool(self._layout.is_ellipsized())

    def shrink(self) -> "Text":
        """Give up the spare width, so that right-to-left text also starts where it is put."""
        if not self.is_cut:
            self._layout.set_width(-1)
        return self

    def draw(self, canvas: Any, x: float, y: float) -> None:
        canvas.set_source_rgba(*self._colour)
        canvas.move_to(x, y)
        PangoCairo.show_layout(canvas, self._layout)


@cache
def _typesetter() -> Any:
    context = PangoCairo.FontMap.get_default().create_context()
    options = cairo.FontOptions()
    # Text is laid out once and drawn at any zoom, on panels that turn.
    options.set_hint_metrics(cairo.HINT_METRICS_OFF)
    options.set_hint_style(cairo.HINT_STYLE_NONE)
    options.set_antialias(cairo.ANTIALIAS_GRAY)
    PangoCairo.context_set_font_options(context, options)
    return context
