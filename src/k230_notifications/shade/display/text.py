"""Plain text, laid out by Pango. No markup is ever parsed, so a sender's text stays text."""

import ctypes
from functools import cache
from typing import Any

import cairo
import gi

from ..model.geometry import Box

gi.require_versions({"Pango": "1.0", "PangoCairo": "1.0"})

from gi.repository import Pango, PangoCairo  # noqa: E402

_IS_CURSOR_POSITION = 1 << 4


def font_description(family: str, pixels: float, weight: int, slant: str) -> Any:
    font = Pango.FontDescription()
    font.set_family(family)
    font.set_weight(weight)
    font.set_style(getattr(Pango.Style, slant.upper()))
    font.set_absolute_size(pixels * Pango.SCALE)
    return font


def blank_layout(font: Any, width: float | None, lines: int, centred: bool) -> Any:
    """Return an empty Pango layout that is cut with an ellipsis after `lines` lines.

    If `lines` is 0, the text is never cut. If `width` is None, the text is neither wrapped nor cut.
    """
    layout = Pango.Layout.new(_typesetter())
    layout.set_font_description(font)
    if width is None:
        return layout
    layout.set_width(max(1, int(width * Pango.SCALE)))
    if lines != 1:
        layout.set_wrap(Pango.WrapMode.WORD_CHAR)
    if lines:
        layout.set_ellipsize(Pango.EllipsizeMode.END)
        layout.set_height(-lines)
    if centred:
        layout.set_alignment(Pango.Alignment.CENTER)
    return layout


class Text:
    """A paragraph that has been laid out. It knows its size, and can be drawn anywhere."""

    def __init__(self, layout: Any, colour: tuple[float, ...]) -> None:
        self._layout, self._colour = layout, colour
        self.width: int
        self.height: int
        self.width, self.height = layout.get_pixel_size()

    @property
    def is_cut(self) -> bool:
        return bool(self._layout.is_ellipsized())

    @property
    def line_count(self) -> int:
        return int(self._layout.get_line_count())

    def shrink(self) -> "Text":
        """Narrow the layout to its text, so that right-to-left text is not pushed to the right."""
        if self.line_count > 1:
            self._layout.set_width((self.width + 1) * Pango.SCALE)
        elif not self.is_cut:
            self._layout.set_width(-1)
        return self

    @property
    def missing_glyphs(self) -> int:
        return int(self._layout.get_unknown_glyphs_count())

    def keep_words_whole(self, least: float) -> "Text":
        """Shrink the font until each word fits on a line, but not below `least` times its size."""
        if self.line_count == 1:
            return self
        layout, words = self._layout, self._layout.copy()
        words.set_width(-1)
        words.set_text("\n".join(layout.get_text().split()), -1)
        if (ratio := layout.get_width() / max(1, words.get_size()[0])) < 1:
            font = layout.get_font_description().copy()
            # Shrink 5% further, since glyph widths are rounded and do not shrink in proportion.
            font.set_absolute_size(font.get_size() * max(least, 0.95 * ratio))
            layout.set_font_description(font)
            self.width, self.height = layout.get_pixel_size()
        return self

    def caret(self, before: str) -> Box:
        """Return the caret's box when it follows the text `before`. It is as high as its line."""
        strong, _ = self._layout.get_cursor_pos(len(before.encode()))
        return Box(strong.x / Pango.SCALE, strong.y / Pango.SCALE, 0, strong.height / Pango.SCALE)

    def index_at(self, x: float, y: float) -> int:
        """Return the caret position nearest to a point, as an index into the text."""
        _, offset, trailing = self._layout.xy_to_index(int(x * Pango.SCALE), int(y * Pango.SCALE))
        return len(self._layout.get_text().encode()[:offset].decode()) + int(trailing)

    def underline(self, before: str, part: str) -> None:
        """Underline `part`, which follows the prefix `before` in the text."""
        start = len(before.encode())
        end = start + len(part.encode())
        self._layout.set_attributes(Pango.AttrList.from_string(f"{start} {end} underline single"))

    def draw(self, canvas: Any, x: float, y: float) -> None:
        canvas.set_source_rgba(*self._colour)
        canvas.move_to(x, y)
        PangoCairo.show_layout(canvas, self._layout)


def next_character(text: str, index: int, direction: int) -> int:
    """Return the index one whole character before (`direction` -1) or after (1) `index`.

    A flag, a family emoji and a letter with its accents are each one character of many code points.
    """
    # Use ctypes, since PyGObject cannot read an array of PangoLogAttr (32 bits of flags each).
    flags, encoded = (ctypes.c_uint32 * (len(text) + 1))(), text.encode()
    pango = ctypes.CDLL("libpango-1.0.so.0")
    pango.pango_get_log_attrs(encoded, len(encoded), -1, None, flags, len(flags))
    places = range(index + direction, len(flags) if direction > 0 else -1, direction)
    return next((place for place in places if flags[place] & _IS_CURSOR_POSITION), index)


@cache
def _typesetter() -> Any:
    context = PangoCairo.FontMap.get_default().create_context()
    options = cairo.FontOptions()
    # Text is laid out once and drawn at any zoom, which rules out hinting. The screen can be
    # rotated, which rules out subpixel antialiasing.
    options.set_hint_metrics(cairo.HINT_METRICS_OFF)
    options.set_hint_style(cairo.HINT_STYLE_NONE)
    options.set_antialias(cairo.ANTIALIAS_GRAY)
    PangoCairo.context_set_font_options(context, options)
    return context
