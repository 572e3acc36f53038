"""Something laid out: what to draw, and where it can be touched."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import cairo

from .geometry import Box
from .glyphs import draw_glyph
from .intents import Intent
from .theme import Style, Text
from .toolkit import Gdk

TALLEST_CACHED = 1500  # a long body, expanded, would take tens of megabytes


class Target(NamedTuple):
    box: Box
    name: str
    intent: Intent | None = None  # None for text that is only there to be read
    description: str = ""
    checked: bool | None = None

    def moved(self, dx: float, dy: float) -> "Target":
        return self._replace(box=self.box.moved(dx, dy))


class Sketch:
    def __init__(self, width: float, height: float = 0) -> None:
        self.width, self.height = width, height
        self.targets: list[Target] = []  # a later one lies over an earlier one
        self._strokes: list[Callable[[Any], None]] = []
        self._painted: Any = None

    def box(self, style: Style, box: Box, *, beneath: bool = False) -> None:
        position = 0 if beneath else len(self._strokes)
        self._strokes.insert(position, lambda canvas: style.fill(canvas, box))

    def text(self, text: Text, x: float, y: float) -> None:
        self._strokes.append(lambda canvas: text.draw(canvas, x, y))

    def glyph(self, name: str, style: Style, box: Box) -> None:
        self._strokes.append(lambda canvas: draw_glyph(canvas, name, box, style.colour))

    def picture(self, pixbuf: Any, box: Box, radius: float = 0) -> None:
        """As large as fits, in the middle of the box."""
        self._strokes.append(lambda canvas: _draw_picture(canvas, pixbuf, box, radius))

    def draw(self, canvas: Any, x: float, y: float) -> None:
        canvas.save()
        canvas.translate(x, y)
        # Piled-up accents would otherwise reach into the neighbours.
        canvas.rectangle(0, 0, self.width, self.height)
        canvas.clip()
        for stroke in self._strokes:
            stroke(canvas)
        canvas.restore()

    def stamp(self, canvas: Any, x: float, y: float, alpha: float = 1) -> None:
        """Like `draw`, but it paints only the first time, and copies those pixels afterwards."""
        if self.height > TALLEST_CACHED:
            self.draw(canvas, x, y)
            return
        if self._painted is None:
            self.paint(canvas.get_matrix().xx, canvas.get_target().get_device_scale()[0])
        canvas.save()
        x, y = canvas.user_to_device(x, y)
        canvas.identity_matrix()
        # On whole pixels, this is a plain copy.
        canvas.set_source_surface(self._painted, round(x), round(y))
        canvas.paint_with_alpha(alpha)
        canvas.restore()

    def drop_pixels(self) -> None:
        self._painted = None

    def paint(self, zoom: float, scale: float) -> None:
        """Make the pixels that `stamp` copies."""
        if self._painted is not None or self.height > TALLEST_CACHED:
            return
        size = (math.ceil(length * zoom * scale) for length in (self.width, self.height))
        painted = cairo.ImageSurface(cairo.FORMAT_ARGB32, *size)
        painted.set_device_scale(scale, scale)
        canvas = cairo.Context(painted)
        canvas.scale(zoom, zoom)
        self.draw(canvas, 0, 0)
        self._painted = painted


def _draw_picture(canvas: Any, pixbuf: Any, box: Box, radius: float) -> None:
    width, height = pixbuf.get_width(), pixbuf.get_height()
    ratio = min(box.width / width, box.height / height)
    box = box.inset((box.width - width * ratio) / 2, (box.height - height * ratio) / 2)
    canvas.save()
    canvas.new_path()
    radius = min(radius, box.width / 2, box.height / 2)
    centres = box.inset(radius, radius)
    left, top, right, bottom = centres.x, centres.y, centres.right, centres.bottom
    for turn, centre in enumerate([(right, bottom), (left, bottom), (left, top), (right, top)]):
        canvas.arc(*centre, radius, turn * math.pi / 2, (turn + 1) * math.pi / 2)
    canvas.translate(box.x, box.y)
    canvas.scale(ratio, ratio)
    Gdk.cairo_set_source_pixbuf(canvas, pixbuf, 0, 0)
    canvas.get_source().set_extend(cairo.EXTEND_PAD)
    canvas.fill()
    canvas.restore()
