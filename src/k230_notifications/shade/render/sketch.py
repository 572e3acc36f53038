"""A sketch is a laid-out part of the screen: what to draw, and where it can be touched."""

import math
from collections.abc import Callable
from typing import Any

import cairo

from ..display.stylesheet import Style, trace_box
from ..display.text import Text
from ..model.geometry import Box
from ..model.intents import Target
from .glyphs import draw_glyph

TALLEST_CACHED = 1500  # a taller sketch is not cached, since its pixels could take megabytes


class Sketch:
    """A list of drawing steps and touch targets, measured from its own top left corner.

    A sketch is built once, and can then be drawn any number of times, at any position.
    """

    def __init__(self, width: float, height: float = 0) -> None:
        self.width, self.height = width, height
        self.targets: list[Target] = []  # later targets lie over earlier targets
        self._strokes: list[Callable[[Any], None]] = []
        self._painted: Any = None

    def box(self, style: Style, box: Box, *, beneath: bool = False) -> None:
        position = 0 if beneath else len(self._strokes)
        self._strokes.insert(position, lambda canvas: style.fill(canvas, box))

    def text(self, text: Text, x: float, y: float) -> None:
        self._strokes.append(lambda canvas: text.draw(canvas, x, y))

    def centred(self, text: Text, box: Box) -> None:
        middle = box.inset((box.width - text.width) // 2, (box.height - text.height) // 2)
        self.text(text, middle.x, middle.y)

    def clipped(self, text: Text, x: float, y: float, box: Box) -> None:
        """Add text of which only the part inside the box shows."""

        def stroke(canvas: Any) -> None:
            canvas.save()
            canvas.rectangle(*box)
            canvas.clip()
            text.draw(canvas, x, y)
            canvas.restore()

        self._strokes.append(stroke)

    def place(self, other: "Sketch", x: float, y: float) -> None:
        """Add another sketch's drawing steps and touch targets to this sketch, at (x, y)."""
        self._strokes.append(lambda canvas: other.draw(canvas, x, y))
        self.targets += [target.moved(x, y) for target in other.targets]

    def underlay(self, other: "Sketch") -> None:
        """Draw `other` beneath this sketch, from cached pixels that many sketches can share."""
        self._strokes.insert(0, lambda canvas: other.stamp(canvas, 0, 0))

    def glyph(self, name: str, style: Style, box: Box) -> None:
        self._strokes.append(lambda canvas: draw_glyph(canvas, name, box, style.colour))

    def picture(self, image: Any, box: Box, style: Style, radius: float = 0) -> None:
        """Add an image, scaled to fit and centred. A symbolic icon takes the style's colour."""
        self._strokes.append(lambda canvas: _draw_picture(canvas, image, box, style, radius))

    def draw(self, canvas: Any, x: float, y: float) -> None:
        canvas.save()
        canvas.translate(x, y)
        # A letter with dozens of stacked accents would otherwise draw over other cards.
        canvas.rectangle(0, 0, self.width, self.height)
        canvas.clip()
        for stroke in self._strokes:
            stroke(canvas)
        canvas.restore()

    def stamp(self, canvas: Any, x: float, y: float, alpha: float = 1) -> None:
        """Like `draw`, but paint into a cache the first time, and copy from the cache later."""
        if self.height > TALLEST_CACHED:
            self.draw(canvas, x, y)
            return
        if self._painted is None:
            self.paint(canvas.get_matrix().xx)
        canvas.save()
        x, y = canvas.user_to_device(x, y)
        canvas.identity_matrix()
        # Round to whole pixels, so that cairo can copy without interpolating.
        canvas.set_source_surface(self._painted, round(x), round(y))
        canvas.paint_with_alpha(alpha)
        canvas.restore()

    def drop_pixels(self) -> None:
        self._painted = None

    def paint(self, density: float) -> None:
        """Paint the sketch into the cache that `stamp` copies from."""
        if self._painted is not None or self.height > TALLEST_CACHED:
            return
        size = (math.ceil(length * density) for length in (self.width, self.height))
        painted = cairo.ImageSurface(cairo.FORMAT_ARGB32, *size)
        canvas = cairo.Context(painted)
        canvas.scale(density, density)
        self.draw(canvas, 0, 0)
        self._painted = painted


def _draw_picture(canvas: Any, image: Any, box: Box, style: Style, radius: float) -> None:
    width, height = image.get_width(), image.get_height()
    ratio = min(box.width / width, box.height / height)
    box = box.inset((box.width - width * ratio) / 2, (box.height - height * ratio) / 2)
    canvas.save()
    trace_box(canvas, box, radius)
    canvas.translate(box.x, box.y)
    canvas.scale(ratio, ratio)
    if image.get_format() == cairo.FORMAT_A8:
        canvas.new_path()
        canvas.set_source_rgba(*style.colour)
        canvas.mask_surface(image)
    else:
        canvas.set_source_surface(image)
        canvas.get_source().set_extend(cairo.EXTEND_PAD)
        canvas.fill()
    canvas.restore()
