"""Tracks one touch or one click, from press to release."""

from collections import deque
from typing import Literal

SLOP = 18  # pixels that a touch may move and still be a tap; a resting thumb wanders about 1.4 mm
FLICK_SPEED = 700  # a faster swipe is a flick; in pixels a second
HOLD_SECONDS = 0.5
SPEED_WINDOW_SECONDS = 0.1


class Gesture:
    """Where a contact (a finger or a pointer button) landed, how far it has moved, and how fast."""

    def __init__(self, x: float, y: float, seconds: float) -> None:
        self.x, self.y = x, y  # where the contact landed
        self.dx = self.dy = 0.0
        self.secondary = False  # a right click
        self.crowded = False  # another finger touched meanwhile, as cloth and palms do
        self.furthest_dy = 0.0  # the contact's greatest vertical distance from where it landed
        self.axis: Literal["x", "y"] | None = None  # set once the contact moves further than SLOP
        self._trail = deque([(seconds, 0.0, 0.0)])

    def move(self, x: float, y: float, seconds: float) -> None:
        self.dx, self.dy = x - self.x, y - self.y
        self.furthest_dy = max(self.furthest_dy, abs(self.dy))
        if self.axis is None and max(abs(self.dx), abs(self.dy)) > SLOP:
            self.axis = "x" if abs(self.dx) > abs(self.dy) else "y"
        self._trail.append((seconds, self.dx, self.dy))
        # Drop old points, but keep one from before the speed's time window, in case a slow device
        # reports none within it.
        while len(self._trail) > 2 and seconds - self._trail[1][0] > SPEED_WINDOW_SECONDS:
            self._trail.popleft()

    def lift(self, seconds: float) -> None:
        """End the gesture. If the finger rested before it lifted, the speed is then 0."""
        if seconds - self._trail[-1][0] > SPEED_WINDOW_SECONDS:
            self._trail = deque([(seconds, self.dx, self.dy)])

    @property
    def distance(self) -> float:
        return self.dx if self.axis == "x" else self.dy

    @property
    def speed(self) -> float:
        """The recent speed along the gesture's axis, in pixels a second."""
        (began, x0, y0), (ended, x1, y1) = self._trail[0], self._trail[-1]
        moved = x1 - x0 if self.axis == "x" else y1 - y0
        return moved / (ended - began) if ended > began else 0.0

    def carries(self, distance: float) -> bool:
        """Whether the swipe is complete: flicked onward, or moved `distance` with no flick back."""
        if abs(self.speed) > FLICK_SPEED:
            return self.speed * self.distance > 0 and abs(self.distance) > 2 * SLOP
        return abs(self.distance) >= distance
