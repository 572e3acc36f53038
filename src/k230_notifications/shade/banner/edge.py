"""The strip along the top of an output, from which the shade is pulled down.

The strip also shows a mark for an ongoing event, an unreachable broker, or unread notifications.
"""

import os
from typing import Any, Literal, Protocol

from ...base.language import _
from ..display.accessibility import Description
from ..display.loop import Timer
from ..display.protocols import LEFT, RIGHT, TOP
from ..display.stylesheet import Style
from ..display.surface import Place, Surface
from ..model.geometry import Box
from ..model.gestures import Gesture, Recognizer, Touchable
from ..model.intents import Intent, Target, Verb

Mark = Literal["ongoing", "away", "unread"]

# The strip's height, 2 mm. A finger that slides in over the bezel is first detected within this
# distance.
HEIGHT = 26
# The height that takes input on a desktop. A pointer stops at the screen's edge, so a thin strip is
# easy to hit, and windows' top controls stay clickable.
POINTER_HEIGHT = 4
DOT = 12
# The unread dot appears at a random place up to this many pixels from the middle, to avoid burn-in
# on an AMOLED.
WANDER = 60


class ShadeOpener(Protocol):
    """The methods of `App` that the top-edge strip and the banners call."""

    def open(self, place: Place | None = None) -> None: ...

    def open_card(self, place: Place, event_id: int, *, reply: bool) -> None: ...

    def pull(self, place: Place, gesture: Gesture) -> None: ...

    def let_go(self) -> None: ...

    def touched(self) -> None: ...


class Edge(Touchable):
    """The strip on one output.

    Sway needs about three times the CPU for a fullscreen app's frame when any surface lies over it.
    So the strip stays beneath such an app, unless the shade can be pulled by touch, or the mark is
    for an ongoing event or an unreachable broker.
    """

    def __init__(self, place: Place, style: Style, shade: ShadeOpener, *, pullable: bool) -> None:
        self._place, self._style, self._shade, self._pullable = place, style, shade, pullable
        self._mark: Mark | None = None
        self._box = Box(0, 0, 0, 0)
        self._surface: Surface | None = None
        title, zoom = _("Pull down for notifications"), place.screen.zoom
        self._description = Description(title, zoom, self._spoken, lambda _: shade.open(place))

    def show(self, mark: Mark | None) -> None:
        if not mark and not self._pullable:
            self.hide()
        else:
            surface = self._surface = self._surface or self._new_surface()
            for_fingers = self._pullable and self._place.connection.seat.has_touchscreen
            surface.show(over_fullscreen=for_fingers or mark in ("ongoing", "away"))
        if mark != self._mark:
            self._mark, before, self._box = mark, self._box, self._place_mark(mark)
            self._description.changed()
            if self._surface:
                self._surface.damage(before.joined(self._box))

    def hide(self) -> None:
        """Take the strip away until the next `show`."""
        if self._surface:
            self._surface.destroy()
            self._surface = None

    def destroy(self) -> None:
        self.hide()
        self._description.end()

    def landed(self, gesture: Gesture) -> None:
        self._shade.touched()

    def tapped(self, gesture: Gesture) -> None:
        self._shade.open(self._place)

    def dragged(self, gesture: Gesture) -> None:
        self._shade.pull(self._place, gesture)

    def finished(self) -> None:
        self._shade.let_go()

    def _new_surface(self) -> Surface:
        screen, anchor = self._place.screen, TOP | LEFT | RIGHT
        surface = Surface(
            self._place, "k230-edge", self._draw, anchor=anchor, size=(0, HEIGHT), over_bars=True
        )
        reach = Box(0, 0, screen.width, HEIGHT if screen.handheld else POINTER_HEIGHT)
        surface.take_input(*[reach] * self._pullable)
        surface.listen(Recognizer(self, Timer))
        return surface

    def _place_mark(self, mark: Mark | None) -> Box:
        middle = self._place.screen.width // 2
        if mark == "unread":
            across, down = os.urandom(2)
            return Box(middle - WANDER + across % (2 * WANDER), down % 3, DOT, DOT)
        return Box(middle - 70, 3, 140, 8 if mark else 0)

    def _spoken(self) -> tuple[list[Target], None]:
        unread = Target(self._box, _("Unread notifications"), Intent(Verb.OPEN))
        return [unread] if self._mark == "unread" and self._surface else [], None

    def _draw(self, canvas: Any) -> None:
        if self._mark:
            node = "dot.edge" if self._mark == "unread" else f"marker.{self._mark}"
            (self._style / node).fill(canvas, self._box)
