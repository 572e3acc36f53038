"""Animation."""

import time
from collections.abc import Callable

from .surface import Surface
from .timer import Timer

SETTLE_SECONDS = 0.16


class Motion:
    """A number that eases to a goal, with a call to `moved` for each frame.

    A timer ends it, not a frame, because an output that is switched off draws none.
    """

    def __init__(self, surface: Surface, moved: Callable[[], None], value: float = 0) -> None:
        self.value = value
        self._surface, self._moved = surface, moved
        self._goal = value
        self._then: Callable[[], None] | None = None
        self._ticks = 0
        self._end = Timer(self._arrive)
        surface.on_destroy(self.stop)

    @property
    def running(self) -> bool:
        return self._end.running

    def jump(self, value: float) -> None:
        self.stop()
        self.value = value
        self._moved()

    def settle(self, goal: float, then: Callable[[], None] | None = None) -> None:
        """A flourish, which the owner may have switched off."""
        if self._surface.output.animations:
            self.glide(goal, SETTLE_SECONDS, then)
        else:
            self._goal, self._then = goal, then
            self._arrive()

    def glide(self, goal: float, seconds: float, then: Callable[[], None] | None = None) -> None:
        """It sets out at three times its mean speed, and slows to rest."""
        self.stop()
        self._goal, self._then = goal, then
        origin, began = self.value, time.monotonic()

        def tick(*_: object) -> bool:
            left = max(0.0, 1 - (time.monotonic() - began) / seconds)
            self.value = goal + (origin - goal) * left**3
            self._moved()
            return True

        self._ticks = self._surface.window.add_tick_callback(tick)
        self._end.start(seconds)

    def stop(self) -> None:
        self._end.stop()
        if self._ticks:
            self._surface.window.remove_tick_callback(self._ticks)
            self._ticks = 0

    def _arrive(self) -> None:
        then = self._then
        self.jump(self._goal)
        if then:
            then()
