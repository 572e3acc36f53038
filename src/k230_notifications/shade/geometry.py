"""Rectangles, and how large things are on an output."""

from typing import NamedTuple

PANEL_WIDTH = 568  # the board's, which all lengths are designed for
TARGET = 99  # 7.6 mm on that panel: the least that a thumb hits reliably
GUTTER = 14

DESKTOP_ZOOM = 0.55
HANDHELD_MILLIMETRES = 100  # across the shorter side


class Box(NamedTuple):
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
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(x, y, max(0, right - x), max(0, bottom - y))


NOWHERE = Box(0, 0, 0, 0)


def is_handheld(size: tuple[int, int], millimetres: tuple[int, int]) -> bool:
    """Small panels often report no physical size; those are known by their phone's shape."""
    short, long = sorted(size)
    if min(millimetres) > 20:  # some projectors report their aspect ratio instead
        return min(millimetres) <= HANDHELD_MILLIMETRES
    return short <= 720 and long >= 1.9 * short
