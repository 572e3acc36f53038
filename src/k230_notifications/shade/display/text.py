"""Plain text, set by Pango."""

from functools import cache
from typing import Any

import cairo

from .toolkit import Pango, PangoCairo


def blank_layout(font: Any, width: float | None, lines: int, centred: bool) -> Any:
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

    @property
    def missing_glyphs(self) -> int:
        return int(self._layout.get_unknown_glyphs_count())

    def caret_x(self, before: str) -> float:
        """Where the caret stands after this much of the text."""
        strong, _ = self._layout.get_cursor_pos(len(before.encode()))
        return float(strong.x / Pango.SCALE)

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
