"""The glance (the clock screen) on one output. It takes every touch, but acts only on swipes."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

from ...base.language import _
from ..display.accessibility import Description
from ..display.loop import Timer, defer
from ..display.motion import Motion
from ..display.protocols import BOTTOM, LEFT, RIGHT, TOP
from ..display.stylesheet import Style
from ..display.surface import Place, Surface
from ..model import gestures
from ..model.gestures import Gesture, Recognizer, Touchable
from ..model.intents import Intent, Target, Verb
from ..render.sketch import Sketch
from .layout import Scene, Slider, lay_out

DESKTOP_MAGNIFICATION = 2.2  # enlarges the glance on a monitor, to be read across a room


class GlanceWindow(Touchable):
    """One output's glance. Calls `drawn` after it draws a new layout, and `touched` on input."""

    def __init__(
        self,
        place: Place,
        style: Style,
        scene: Scene,
        *,
        perform: Callable[[Intent], None],
        drawn: Callable[[], None],
        touched: Callable[[], None],
    ) -> None:
        self.has_drawn = False
        self._style, self._scene = style, scene
        self._perform, self._drawn, self._touched = perform, drawn, touched
        self._sketch: Sketch | None = None  # None while the layout is out of date
        self._sliders: list[Slider] = []
        self._gripped: Slider | None = None

        place = _magnified(place)
        anchor = TOP | BOTTOM | LEFT | RIGHT
        self.surface = surface = Surface(
            place, "k230-glance", self._draw, anchor=anchor, over_bars=True
        )
        self._knob = Motion(surface, self._knob_moved)  # the offset of the gripped slider's knob
        self._minute = Timer(self._refresh)
        self._description = Description(_("Glance"), place.screen.zoom, self._spoken, perform)
        surface.on_resize = self._refresh
        surface.before_frame = self._lay_out
        surface.when_gone(self._minute.stop)
        surface.when_gone(self._description.end)
        surface.listen(Recognizer(self, Timer))
        surface.show()

    def show(self, scene: Scene) -> None:
        if scene != self._scene:
            self._scene = scene
            self._refresh()

    def landed(self, gesture: Gesture) -> None:
        self._touched()
        self._knob.jump(0)
        grips = (each for each in self._sliders if each.grip.holds(gesture.x, gesture.y))
        self._gripped = next(grips, None)

    def dragged(self, gesture: Gesture) -> None:
        self._touched()
        if self._gripped:
            self._knob.jump(gestures.slider_offset(gesture, self._gripped.travel))

    def lifted(self) -> None:
        self._touched()

    def swiped(self, gesture: Gesture) -> None:
        slider = self._gripped
        if slider and gestures.completes_slide(gesture, slider.travel):
            self._perform(slider.intent)
        elif gestures.leaves_glance(gesture):
            self._perform(Intent(Verb.CLOSE))

    def finished(self) -> None:
        if self.surface.alive and self._knob.value:
            self._knob.settle(0)

    def hovered(self, over: bool) -> None:
        if over:
            self._touched()

    def _refresh(self) -> None:
        self._sketch = None
        self.surface.damage()

    def _knob_moved(self) -> None:
        if self._gripped:
            self.surface.damage(self._gripped.track)

    def _lay_out(self) -> None:
        if self._sketch:
            return
        bounds = self.surface.bounds
        self._sketch, self._sliders = lay_out(self._style, bounds, self._scene, datetime.now())
        if self._gripped not in self._sliders:  # the slider under the finger was replaced
            self._gripped = None
        self.surface.promise_opaque(bounds)
        self._description.changed()
        # Update the clock at the next minute. While the output is off, this method is not called,
        # so the timer is not restarted and stops waking the CPU.
        self._minute.start(60 - time.time() % 60)
        self.has_drawn = True
        defer(self._drawn)

    def _spoken(self) -> tuple[list[Target], None]:
        return self._sketch.targets if self._sketch else [], None

    def _draw(self, canvas: Any) -> None:
        # The glance must hide the app even if the owner's stylesheet makes it transparent.
        canvas.set_source_rgb(*self._style.background[:3])
        canvas.paint()
        if self._sketch:
            self._sketch.draw(canvas, 0, 0)
        for slider in self._sliders:
            offset = self._knob.value if slider == self._gripped else 0
            slider.draw_knob(canvas, self._style, offset)


def _magnified(place: Place) -> Place:
    screen = place.screen
    by = 1 if screen.handheld else DESKTOP_MAGNIFICATION
    width, height, zoom = screen.width / by, screen.height / by, screen.zoom * by
    return place._replace(screen=screen._replace(width=width, height=height, zoom=zoom))
