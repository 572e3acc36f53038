"""Animation: a value that moves towards a goal, frame by frame."""

import time
from collections.abc import Callable

from .loop import Timer
from .surface import Surface

SETTLE_SECONDS = 0.16


class Motion:
    """A number that eases to a goal, with a call to `moved` for each frame.

    A timer ends the animation, not a frame, so that it also ends on an output that is switched off.
    """

    def __init__(self, surface: Surface, moved: Callable[[], None], value: float = 0) -> None:
        self.value = value
        self._surface, self._moved = surface, moved
        self._goal = value
        self._then: Callable[[], None] | None = None
        self._tick: Callable[[], None] | None = None
        self._end = Timer(self._arrive)
        surface.when_gone(self.stop)

    @property
    def running(self) -> bool:
        return self._end.running

    def jump(self, value: float) -> None:
        self.stop()
        self.value = value
        self._moved()

    def settle(self, goal: float, then: Callable[[], None] | None = None) -> None:
        """Ease to the goal, or jump there if the owner has switched animations off."""
        if self._surface.place.animations:
            self.glide(goal, SETTLE_SECONDS, then)
        else:
            self._goal, self._then = goal, then
            self._arrive()

    def glide(self, goal: float, seconds: float, then: Callable[[], None] | None = None) -> None:
        """Ease to the goal, starting at three times the mean speed and slowing to rest."""
        self.stop()
        self._goal, self._then = goal, then
        origin, began = self.value, time.monotonic()

        def tick() -> None:
            left = max(0.0, 1 - (time.monotonic() - began) / seconds)
            self.value = goal + (origin - goal) * left**3
            self._moved()

        self._tick = tick
        self._surface.ticks.append(tick)
        self._moved()
        self._end.start(seconds)

    def stop(self) -> None:
        self._end.stop()
        if self._tick:
            self._surface.ticks.remove(self._tick)
            self._tick = None

    def _arrive(self) -> None:
        then = self._then
        self.jump(self._goal)
        if then:
            then()
