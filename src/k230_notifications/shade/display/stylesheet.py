"""Loads the CSS, and applies it: a `Style` draws one element's box and lays out its text."""

import logging
import math
import os
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import cairo

from ...base.program import Failure
from ...base.settings import read_text
from ...wire.text import one_line
from ..model.geometry import Box
from .css import Look, Stylesheet
from .text import Text, blank_layout, font_description

# The smallest size that a label's font shrinks to, as a fraction of its size in the stylesheet. A
# word that is still too wide is broken across lines.
SMALLEST_LABEL = 0.75
# The `text_size` setting enlarges no font past this many pixels, so that a clock leaves room for
# other text.
LARGE_ENOUGH = 72
_FOLDER = Path(__file__).parents[1]

log = logging.getLogger(__name__)


class Theme(NamedTuple):
    """The owner's settings for the shade's appearance."""

    stylesheet: Stylesheet
    text_size: float  # multiplies the fonts' sizes


def load_stylesheets(owners: Path | None, theme: str = "dark", text_size: float = 1) -> Theme:
    """Read the built-in CSS and the user's file, `owners`. Errors in `owners` are only logged."""
    try:
        stylesheet = _read(owners, theme)
    except Failure as failure:
        log.warning("%s; the shade goes on without it", failure)
        stylesheet = _read(None, theme)
    for problem in stylesheet.problems:
        log.warning("%s (left out)", problem)
    return Theme(stylesheet, text_size)


def check_stylesheet(owners: Path | None) -> list[str]:
    """Check the owner's stylesheet, and return warnings. Raise if the shade would ignore any part.

    A missing file is only a warning, since the check may run on a build machine, not on the device.
    """
    if owners and not os.path.exists(owners):
        return [f"{owners} does not exist here; the shade will start without it"]
    if problems := _read(owners, "dark").problems:
        raise Failure("\n".join(problems))
    return []


def _read(owners: Path | None, theme: str) -> Stylesheet:
    paths = _FOLDER / "style.css", _FOLDER / "light.css" if theme == "light" else None, owners
    try:
        return Stylesheet([(path, read_text(path)) for path in paths if path])
    except RecursionError:
        raise Failure(f"{owners} is nested too deeply") from None


class Style:
    """A styled element, such as a card, which draws its own box and lays out text in its font.

    Elements form a tree for CSS selectors to match: `style / "card.critical"` is a child of
    `style`.
    """

    def __init__(self, selector: str, theme: Theme, parent: "Style | None" = None) -> None:
        self._theme = theme
        self._path: tuple[str, ...] = (*parent._path, selector) if parent else (selector,)
        self._look: Look = theme.stylesheet.look(self._path, parent._look if parent else Look())
        self._children: dict[str, Style] = {}
        self.colour = self._look.color
        self.background = self._look.background_color
        self.opaque = self.background[3] == 1 and not self._look.border_radius

    def __truediv__(self, selector: str) -> "Style":
        if selector not in self._children:
            self._children[selector] = Style(selector, self._theme, self)
        return self._children[selector]

    def scaled(self, length: float) -> int:
        """Scale a length by the owner's text size, for example that of a glyph beside a label."""
        return round(length * self._theme.text_size)

    @cached_property
    def line_height(self) -> int:
        return self.text("", None).height

    def label(self, words: str, width: float, *, centred: bool = False) -> Text:
        """Lay out interface text, wrapped and never cut. The font shrinks to fit a long word."""
        text = self.text(words, width, lines=0, centred=centred)
        return text.keep_words_whole(SMALLEST_LABEL / self._theme.text_size)

    def text(
        self, text: str, width: float | None, *, lines: int = 1, centred: bool = False
    ) -> Text:
        """Lay out plain text, cut with an ellipsis after `lines` lines. With 0, it is not cut."""
        layout = self._blank_layout(width, lines, centred).copy()
        layout.set_text(one_line(text) if lines else text, -1)
        return Text(layout, self.colour)

    def fill(self, canvas: Any, box: Box) -> None:
        """Draw the background and the border."""
        look, radius = self._look, self._look.border_radius
        if box.width <= 0 or box.height <= 0:
            return
        if self.background[3]:
            canvas.set_source_rgba(*self.background)
            trace_box(canvas, box, radius)
            canvas.fill()
        if look.border_style == "solid" and look.border_width:
            half = min(look.border_width, box.width / 2, box.height / 2) / 2
            canvas.set_source_rgba(*(look.border_color or look.color))
            canvas.set_line_width(2 * half)
            canvas.set_line_join(cairo.LINE_JOIN_MITER)
            trace_box(canvas, box.inset(half, half), radius - half)
            canvas.stroke()

    @cached_property
    def _blank_layout(self) -> Any:
        """A cached function that returns an empty layout in this node's font.

        Callers copy the layout, which is faster than setting up a new one.
        """
        look = self._look
        size = min(look.font_size * self._theme.text_size, max(look.font_size, LARGE_ENOUGH))
        font = font_description(look.font_family, size, look.font_weight, look.font_style)
        return lru_cache(8)(partial(blank_layout, font))


def trace_box(canvas: Any, box: Box, radius: float) -> None:
    """Set the canvas's path to a box with round corners."""
    canvas.new_path()
    radius = min(radius, box.width / 2, box.height / 2)
    if radius <= 0:
        canvas.rectangle(*box)
        return
    centres = box.inset(radius, radius)
    left, top, right, bottom = centres.x, centres.y, centres.right, centres.bottom
    for turn, centre in enumerate([(right, bottom), (left, bottom), (left, top), (right, top)]):
        canvas.arc(*centre, radius, turn * math.pi / 2, (turn + 1) * math.pi / 2)
    canvas.close_path()
