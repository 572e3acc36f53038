"""The banner.

Its surface stays mapped, clear and untouchable while there is nothing to show: mapping it anew
would cost a round trip to the compositor, and more time than the drawing does.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from . import words
from .activation import activation_token
from .cards import BACKDROP_FIELDS, Cards
from .edge import Pullable
from .fingers import Fingers, Touchable
from .geometry import GUTTER, NOWHERE, Box
from .gesture import Gesture
from .motion import Motion
from .outputs import Output
from .pictures import Pictures
from .previews import Preview
from .sketch import Sketch
from .surface import Surface
from .theme import Style
from .timer import Timer
from .toolkit import Atk, Gdk

WIDEST = 720
TOP = 14
HEIGHT = 250  # the tallest banner; under it, the board's keyboard still fits in landscape
SWIPE = 120
FOCUS_SECONDS = 0.5


class Owner(Pullable, Protocol):
    def hide_preview(self, preview: Preview) -> None: ...

    def act_on_preview(self, preview: Preview, token: str | None) -> None: ...


class Banner(Touchable):
    def __init__(self, output: Output, style: Style, pictures: Pictures, owner: Owner) -> None:
        self._style, self._owner = style, owner
        self._width = min(output.width, WIDEST)
        self._cards = Cards(style, self._width, pictures, output.zoom * output.scale)
        self._wanted: tuple[Preview | None, str | None] = None, None
        self._preview: Preview | None = None
        self._marker: str | None = None
        self._sketch: Sketch | None = None
        # Most of a banner's cost, and the same for a run of them from one sender.
        self._backdrop = Sketch(0)
        self._backdrop_for: object = None
        self._touched = self._sideways = False
        self._when_focused: Callable[[str | None], None] | None = None
        self._unfocused = Timer(self._focused)

        self.surface = Surface(output, "k230-banner", self._draw, width=self._width, height=HEIGHT)
        self._slide = Motion(self.surface, self.surface.damage)
        window = self.surface.window
        self._accessible = window.get_accessible()
        self._accessible.set_role(Atk.Role.NOTIFICATION)
        Fingers(self.surface, window, self)
        self.surface.connect(window, "focus-in-event", self._focused)
        self.surface.on_destroy(self._unfocused.stop)
        self.surface.take_input(NOWHERE)
        window.show()

    def show(self, preview: Preview | None, marker: str | None) -> None:
        """`marker` styles a line at the top edge, which shows when no preview does."""
        self._wanted = preview, marker
        if self._wanted != (self._preview, self._marker) and not self._touched:
            self._preview, self._marker = self._wanted
            self._lay_out()

    def repaint(self) -> None:
        self._backdrop_for = None
        self._lay_out()

    def landed(self, gesture: Gesture) -> None:
        self._touched = True

    def dragged(self, gesture: Gesture) -> None:
        self._sideways = gesture.axis == "x"
        if self._sideways or gesture.dy < 0:
            self._slide.jump(gesture.distance)
        else:
            self._owner.pull(gesture)

    def swiped(self, gesture: Gesture) -> None:
        if not self._preview or not self._slide.value:
            return
        if self._sideways and gesture.carries(SWIPE):
            beyond = math.copysign(self._width, gesture.dx)
        elif not self._sideways and gesture.dy < 0 and gesture.carries(SWIPE / 4):
            beyond = -HEIGHT
        else:
            return
        self._owner.hide_preview(self._preview)
        self._slide.settle(beyond, self._rest)

    def tapped(self, gesture: Gesture) -> None:
        if not (preview := self._preview):
            return
        if not preview["action_available"]:
            self._owner.open()
            return
        # A compositor honours only a token from the window with the keyboard. So borrow the
        # keyboard for that instant, if there is one.
        self._when_focused = partial(self._owner.act_on_preview, preview)
        seat = Gdk.Display.get_default().get_default_seat()
        has_keyboard = seat.get_capabilities() & Gdk.SeatCapabilities.KEYBOARD
        self.surface.take_keyboard(True)
        self._unfocused.start(FOCUS_SECONDS if has_keyboard else 0)

    def held(self, gesture: Gesture) -> None:
        self._owner.open()

    def finished(self) -> None:
        self._owner.let_go()
        if not self._slide.value:
            self._rest()
        elif not self._slide.running:
            self._slide.settle(0, self._rest)

    def _lay_out(self) -> None:
        preview = self._preview
        self._sketch = sketch = self._cards.banner_text(preview) if preview else None
        if preview and sketch:
            look = sketch.height, [preview[field] for field in BACKDROP_FIELDS]
            if look != self._backdrop_for:
                self._backdrop = self._cards.banner_backdrop(preview, sketch.height)
                self._backdrop_for = look
        self._accessible.set_name(words.spoken(preview) if preview else "")
        self._accessible.set_description(preview["body"] if preview else "")
        self.surface.take_input(self._box())
        self.surface.damage()

    def _rest(self) -> None:
        self._touched = False
        self._slide.jump(0)
        self.show(*self._wanted)

    def _focused(self, *_: object) -> None:
        act, self._when_focused = self._when_focused, None
        if act:
            self._unfocused.stop()
            token = activation_token()
            self.surface.take_keyboard(False)
            act(token)

    def _box(self) -> Box:
        if not self._sketch:
            return NOWHERE
        return Box(GUTTER, TOP, self._width - 2 * GUTTER, self._sketch.height)

    def _draw(self, canvas: Any) -> None:
        slide = self._slide.value
        if not self._sketch:
            if self._marker:
                (self._style / self._marker).fill(canvas, Box(self._width / 2 - 70, 3, 140, 8))
        elif not slide:
            self._backdrop.stamp(canvas, 0, TOP)
            self._sketch.draw(canvas, 0, TOP)
        else:
            dx, dy = (slide, 0) if self._sideways else (0, slide)
            for layer in (self._backdrop, self._sketch):
                layer.stamp(canvas, dx, TOP + dy, alpha=1 - abs(dx) / self._width)
