"""Rectangles, and how large things are on an output."""

import math
from typing import NamedTuple

PANEL_WIDTH = 568  # the width in pixels of the board's display, which all lengths are designed for
TARGET = 99  # the smallest touch target that a thumb hits reliably: 7.6 mm on the board
GUTTER = 14

DESKTOP_ZOOM = 0.55
HANDHELD_MILLIMETRES = 100  # a handheld's screen is at most this wide on its shorter side


class Box(NamedTuple):
    """A rectangle, by its top left corner and its size."""

    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def moved(self, dx: float, dy: float) -> "Box":
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def inset(self, dx: float, dy: float) -> "Box":
        return Box(self.x + dx, self.y + dy, self.width - 2 * dx, self.height - 2 * dy)

    def within(self, other: "Box") -> "Box":
        """The part that both boxes cover."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(x, y, max(0, right - x), max(0, bottom - y))

    def joined(self, other: "Box") -> "Box":
        """The smallest box around both."""
        if not self.height or not other.height:
            return self if self.height else other
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Box(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def in_pixels(self, zoom: float) -> "Box":
        """Return this box scaled by `zoom`, and rounded outward to whole pixels."""
        x, y = math.floor(self.x * zoom), math.floor(self.y * zoom)
        return Box(x, y, math.ceil(self.right * zoom) - x, math.ceil(self.bottom * zoom) - y)


NOWHERE = Box(0, 0, 0, 0)


class ScreenSize(NamedTuple):
    """An output's size and scaling. A layout unit is one pixel of the board's display."""

    width: float
    height: float
    zoom: float  # the compositor's logical pixels per layout unit
    scale: int  # physical pixels per logical pixel
    handheld: bool

    @property
    def density(self) -> float:
        """Physical pixels per layout unit."""
        return self.zoom * self.scale


def measure_screen(
    size: tuple[int, int], millimetres: tuple[int, int], scale: int, zoom: float | None
) -> ScreenSize:
    """Measure an output. Without `zoom`, a handheld's short side is `PANEL_WIDTH`."""
    handheld = _is_handheld(size, millimetres)
    zoom = zoom or (min(size) / PANEL_WIDTH if handheld else DESKTOP_ZOOM)
    return ScreenSize(size[0] / zoom, size[1] / zoom, zoom, scale, handheld)


def _is_handheld(size: tuple[int, int], millimetres: tuple[int, int]) -> bool:
    """Whether a screen is phone-sized. If it reports no physical size, its shape decides."""
    short, long = sorted(size)
    if min(millimetres) > 20:  # some projectors report their aspect ratio as their size
        return min(millimetres) <= HANDHELD_MILLIMETRES
    return short <= 720 and long >= 1.9 * short
