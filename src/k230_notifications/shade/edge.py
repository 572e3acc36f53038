"""The unseen strip along the top of the output, from which the shade is pulled."""

from typing import Protocol

from ..base.language import _
from .fingers import Fingers, Touchable
from .gesture import Gesture
from .outputs import Output
from .surface import Surface

FINGER_HEIGHT = 26  # 2 mm: a finger that slides in over the bezel is first seen within this
POINTER_HEIGHT = 4  # a pointer stops at the edge, and windows keep their top row of controls


class Pullable(Protocol):
    def open(self) -> None: ...

    def pull(self, gesture: Gesture) -> None: ...

    def let_go(self) -> None: ...


class Edge(Touchable):
    def __init__(self, output: Output, shade: Pullable) -> None:
        self._shade = shade
        height = FINGER_HEIGHT if output.handheld else POINTER_HEIGHT
        self.surface = Surface(output, "k230-edge", lambda canvas: None, height=height)
        self.surface.overlap_bars()
        self.surface.window.set_title(_("Pull down for notifications"))
        Fingers(self.surface, self.surface.window, self)
        self.surface.window.show()

    def tapped(self, gesture: Gesture) -> None:
        self._shade.open()

    def dragged(self, gesture: Gesture) -> None:
        if gesture.axis == "y":
            self._shade.pull(gesture)

    def finished(self) -> None:
        self._shade.let_go()
