"""The feed: the scrolling list of rows in the open shade.

Rows are laid out as they come near the view. Only the visible rows, and one row on either side,
keep their cached pixels. When the list changes, rows slide to their new positions. For a moment
afterwards, a tap on a row that has moved is ignored, since it was aimed at what was there before.
"""

import math
import time
from collections.abc import Callable, Iterator
from typing import Any

from ..display.loop import defer
from ..display.motion import Motion
from ..display.surface import Surface
from ..model.geometry import NOWHERE, TARGET, Box
from ..model.intents import Target
from ..model.rows import Placeholder, Row
from ..model.viewport import Viewport
from ..render.cards import Cards
from ..render.rows import sketch_row
from ..render.sketch import Sketch

FASTEST_FLING = 9000  # pixels a second
REACTION_SECONDS = 0.3  # a tap this soon after a row moved was aimed at what was there before
# A row's first lines of text lie within its top TEXT_HEIGHT pixels, inset by TEXT_MARGIN.
TEXT_HEIGHT, TEXT_MARGIN = 200, 30
_END = "end"  # the key of a blank row at the end, so that a toast need not cover the last row


class Feed:
    """The shade's scrolling list. Calls `moved` whenever its rows need to be drawn again."""

    def __init__(self, surface: Surface, moved: Callable[[], None]) -> None:
        self.area = NOWHERE
        self.rows: dict[str, Row] = {}
        self.viewport = Viewport(self._height)
        self.swiped_key: str | None = None
        self.swipe = Motion(surface, moved)
        self._leaving: tuple[Sketch, Box] | None = None
        self._exit = Motion(surface, moved)
        self._moved = moved
        self._cards: Cards
        self._sketches: dict[str, Sketch] = {}
        self._density = surface.screen.density
        self._coast = Motion(surface, self._coasted)
        self._coasted_to = 0.0
        # By row key: the vertical distance from which the row slides to its place after a change.
        self._shifts: dict[str, float] = {}
        self._shifting = Motion(surface, moved)
        self._before: list[tuple[str, Box]] = []
        self._changed_at = 0.0

    def lay_out(self, area: Box, cards: Cards) -> None:
        """Move or resize the list. Rows are laid out again only if the width changes.

        The exception is the empty list's placeholder, whose position depends on the height.
        """
        self._sketches = {
            key: sketch
            for key, sketch in self._sketches.items()
            if area.width == self.area.width and not isinstance(self.rows[key], Placeholder)
        }
        self.area, self._cards = area, cards
        self.viewport.height = area.height
        self.viewport.scroll(0)

    def repaint(self) -> None:
        self._sketches.clear()
        self.viewport.scroll(0)

    def replace(self, rows: list[Row], *, expected: bool) -> None:
        """Show the page's new rows. `expected` says that the person made this change."""
        fresh = {row.key: row for row in rows}
        if list(fresh.items()) == list(self.rows.items()):
            return
        tops, position = dict(self.viewport.placed()), self.viewport.position()
        if not expected and self.rows:
            self._before, self._changed_at = list(self._boxes()), time.monotonic()
        self._sketches = {k: s for k, s in self._sketches.items() if fresh.get(k) == self.rows[k]}
        self.rows = fresh
        self.viewport.replace([*fresh, _END], position)
        self._shifts, shift = {}, 0.0
        for key, top in self.viewport.placed():
            shift = tops[key] - top if key in tops else max(0, shift)
            self._shifts[key] = shift
        if any(shift for key, shift in self._shifts.items() if key != _END):
            self._shifting.jump(1)
            self._shifting.settle(0)

    def turn_to(self, rows: list[Row], position: dict[str, float]) -> None:
        """Show another page's rows at once, scrolled to where the person left them."""
        self.halt()
        self.rows, self._sketches, self._shifts = {row.key: row for row in rows}, {}, {}
        self.viewport.replace([*self.rows, _END], position)

    @property
    def coasting(self) -> bool:
        return self._coast.running

    @property
    def is_settling(self) -> bool:
        """Whether rows are moving, or moved so recently that a tap may be ignored."""
        is_recent = time.monotonic() - self._changed_at <= REACTION_SECONDS
        return is_recent or self.coasting or self._shifting.running

    def scroll(self, distance: float) -> None:
        self.viewport.scroll(distance)
        self._moved()

    def fling(self, speed: float) -> None:
        """Go on scrolling from the finger's speed, and slow to a stop."""
        speed = max(-FASTEST_FLING, min(FASTEST_FLING, speed))
        seconds = math.sqrt(abs(speed)) / 50
        self._coast.value = self._coasted_to = 0
        if seconds > 0.2:
            self._coast.glide(speed * seconds / 3, seconds)

    def halt(self) -> None:
        self._coast.stop()

    def slide_away(self, key: str) -> None:
        """Slide a swiped card off the screen, still drawing it after its row has been removed."""
        if box := dict(self._boxes()).get(key):
            self._leaving = self.sketch(key), box
            self._exit.jump(self.swipe.value)
            self._exit.settle(math.copysign(box.width, self.swipe.value))
        self.swipe.jump(0)

    def row_at(self, x: float, y: float) -> Row | None:
        boxes = self._boxes() if self.area.holds(x, y) else ()
        return next((self.rows[key] for key, box in boxes if box.holds(x, y)), None)

    def has_just_moved(self, x: float, y: float) -> bool:
        """Whether the row at this point is not the one that was there a moment ago."""
        if time.monotonic() - self._changed_at > REACTION_SECONDS:
            return False
        now = [(key, box.y) for key, box in self._boxes() if box.holds(x, y)]
        return now != [(key, box.y) for key, box in self._before if box.holds(x, y)]

    def targets(self) -> Iterator[Target]:
        for key, box in self._boxes():
            for target in self.sketch(key).targets:
                visible = target.box.moved(box.x, box.y).within(self.area)
                if visible.height:
                    yield target._replace(box=visible)

    def legible_rows(self) -> Iterator[Row]:
        """Yield the rows whose first lines of text are in view, not just an edge of the row."""
        for key, box in self._boxes():
            text = box._replace(height=min(box.height, TEXT_HEIGHT)).inset(0, TEXT_MARGIN)
            if text.within(self.area).height >= min(text.height, self.area.height) - 1:
                yield self.rows[key]

    def sketch(self, key: str) -> Sketch:
        if key not in self._sketches:
            self._sketches[key] = sketch_row(self._cards, self.rows[key], self.area.height)
        return self._sketches[key]

    def draw(self, canvas: Any) -> None:
        canvas.save()
        canvas.rectangle(*self.area)
        canvas.clip()
        for key, box in self._boxes():
            dx = self.swipe.value if key == self.swiped_key else 0
            dy = self._shifts.get(key, 0) * self._shifting.value
            self.sketch(key).stamp(canvas, box.x + dx, box.y + dy, 1 - abs(dx) / box.width)
        if self._leaving and self._exit.running:
            (sketch, box), dx = self._leaving, self._exit.value
            sketch.stamp(canvas, box.x + dx, box.y, 1 - abs(dx) / box.width)
        canvas.restore()
        defer(self._look_ahead)

    def _look_ahead(self) -> None:
        """Paint the rows just out of view in advance, so that scrolling to them delays no frame."""
        ahead = [key for key in self.viewport.just_out_of_view() if key != _END]
        for key in self._sketches.keys() - ahead - dict(self.viewport.placed()).keys():
            self._sketches[key].drop_pixels()
        for key in ahead:
            self.sketch(key).paint(self._density)

    def _boxes(self) -> Iterator[tuple[str, Box]]:
        area = self.area
        for key, top in self.viewport.placed():
            if key != _END:
                yield key, Box(area.x, area.y + top, area.width, self._height(key))

    def _height(self, key: str) -> float:
        return TARGET if key == _END else self.sketch(key).height

    def _coasted(self) -> None:
        step, self._coasted_to = self._coast.value - self._coasted_to, self._coast.value
        self.scroll(step)
        if (step > 0 and self.viewport.at_end) or (step < 0 and self.viewport.at_start):
            self.halt()
