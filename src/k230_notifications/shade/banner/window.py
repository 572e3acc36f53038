"""The banners on one output: one at a time on a phone, and a stack on a larger screen.

An empty surface waits, configured but unmapped. So a banner needs no round trip to the compositor,
and nothing lies over the apps meanwhile.
"""

import math
import time
from typing import Any, NamedTuple, Protocol

from ...wire.messages import Preview
from ..clients.pictures import Pictures
from ..display import protocols
from ..display.accessibility import Description
from ..display.buffers import Buffers
from ..display.loop import Timer
from ..display.motion import Motion
from ..display.stylesheet import Style
from ..display.surface import Place, Surface
from ..input import swipes
from ..input.gesture import Gesture
from ..input.recognizer import Recognizer, Touchable
from ..model.banners import TapGuard, alert_of
from ..model.geometry import GUTTER, Box
from ..model.intents import Intent, Target, Verb, target_at
from ..render.cards import SPACING, Cards
from ..render.sketch import Sketch
from .edge import Pullable

WIDEST = 720
TALLEST = 300  # of one banner


class Owner(Protocol):
    def placed(self, previews: list[Preview], surface: Surface) -> None: ...

    def perform(self, intent: Intent, preview: Preview, surface: Surface) -> None: ...

    def swiped_away(self, preview: Preview, *, alone: bool) -> None: ...

    def hold(self, previews: list[Preview]) -> None: ...


class _Banner(NamedTuple):
    preview: Preview
    more: int
    sketch: Sketch
    top: float

    @property
    def box(self) -> Box:
        return Box(GUTTER, self.top, self.sketch.width - 2 * GUTTER, self.sketch.height)

    @property
    def identity(self) -> object:
        """While this stays the same, a tap means what it did."""
        return alert_of(self.preview), self.top, self.sketch.height, *self.preview["actions"]


class BannerWindow(Touchable):
    def __init__(
        self,
        place: Place,
        style: Style,
        pictures: Pictures,
        position: str,
        owner: Owner,
        shade: Pullable,
    ) -> None:
        self._place, self._style, self._pictures = place, style, pictures
        self._owner, self._shade = owner, shade
        screen = place.screen
        self._stacks = not screen.handheld
        self._position = position if self._stacks else "top-center"
        self._size: tuple[float, float] = min(screen.width, WIDEST), TALLEST
        self._cards = Cards(style, self._size[0], pictures, screen.density)
        self._wanted: tuple[list[Preview], int] = [], 0
        self._outdated = False
        self._banners: list[_Banner] = []
        self._guard = TapGuard()
        self._frozen = False
        self._touched: _Banner | None = None
        self._target: Target | None = None
        self._pressed: Box | None = None
        self._sideways = False
        self._buffers = Buffers(place.connection.shm)
        self._description = Description("", screen.zoom, self._spoken, self._perform)
        self._prepare_surface()

    def show(self, previews: list[Preview], beyond: int) -> None:
        """`beyond` counts those that the broker did not send."""
        room = max(1, int(self._place.screen.height // TALLEST)) if self._stacks else 1
        wanted = previews[:room], len(previews[room:]) + beyond
        if wanted != self._wanted:
            self._wanted, self._outdated = wanted, True
            self._update()

    def repaint(self) -> None:
        """A picture has arrived."""
        if self._banners:
            self._cards = Cards(
                self._style, self._size[0], self._pictures, self._place.screen.density
            )
            self._banners = [each._replace(more=-1) for each in self._banners]
            self._outdated = True
            self._update()

    def destroy(self) -> None:
        self._surface.destroy()
        self._buffers.free()
        self._description.end()

    def landed(self, gesture: Gesture) -> None:
        self._slide.jump(0)
        self._frozen, self._target, point = True, None, (gesture.x, gesture.y)
        self._touched = next((each for each in self._banners if each.box.holds(*point)), None)
        if self._touched and self._guard.allows(self._touched.identity, time.monotonic()):
            self._shade.touched()
            self._target = target_at(self._targets(), *point)
            self._press(self._target.box if self._target else None)

    def dragged(self, gesture: Gesture) -> None:
        self._press(None)
        self._sideways = gesture.axis == "x"
        if not self._sideways:
            self._shade.pull(self._place, gesture)
        self._slide.jump(gesture.dx if self._sideways else min(0, gesture.dy))

    def swiped(self, gesture: Gesture) -> None:
        if self._touched and swipes.hides_banner(gesture):
            self._owner.swiped_away(self._touched.preview, alone=self._stacks)
            beyond = math.copysign(self._size[0], gesture.dx) if self._sideways else -self._size[1]
            self._slide.settle(beyond, self._thaw)

    def tapped(self, gesture: Gesture) -> None:
        if self._target and self._target.intent:
            self._perform(self._target.intent)

    def held(self, gesture: Gesture) -> bool:
        intent = self._target.intent if self._target else None
        if not intent or intent.verb != Verb.TAP:
            return False
        self._shade.open(self._place)
        return True

    def lifted(self) -> None:
        self._press(None)

    def finished(self) -> None:
        self._shade.let_go()
        if not self._slide.value:
            self._thaw()
        elif not self._slide.running:
            self._slide.settle(0, self._thaw)

    def hovered(self, over: bool) -> None:
        self._owner.hold([each.preview for each in self._banners] if over else [])

    def _prepare_surface(self) -> None:
        sides = {"top": protocols.TOP, "bottom": protocols.BOTTOM}
        sides |= {"left": protocols.LEFT, "center": 0, "right": protocols.RIGHT}
        anchor = sum(sides[word] for word in self._position.split("-"))
        self._surface = surface = Surface(
            self._place,
            "k230-banner",
            self._draw,
            anchor=anchor,
            size=self._size,
            buffers=self._buffers,
        )
        surface.before_frame = self._lay_out
        surface.listen(Recognizer(self, Timer))
        self._slide = Motion(surface, surface.damage)

    def _update(self) -> None:
        if self._frozen or not self._outdated:
            return
        if self._wanted[0]:
            self._surface.show()
            self._surface.damage()
        elif self._surface.visible:
            self._surface.destroy()
            self._prepare_surface()
            # The next is most likely of the same size, and then has this much less to do.
            self._surface.take_input(*(each.box for each in self._banners))
            self._banners = []
            self._announce()

    def _thaw(self) -> None:
        self._frozen, self._touched = False, None
        self._slide.jump(0)
        self._update()

    def _lay_out(self) -> None:
        """Only when a frame is due, so that a flood is not laid out faster than it can be shown."""
        if self._frozen or not self._outdated:
            return
        (previews, beyond), self._outdated = self._wanted, False
        entries = [(each, beyond if each is previews[-1] else 0) for each in previews]
        if self._position.startswith("bottom"):
            entries.reverse()
        before, self._banners, top = self._banners, [], float(GUTTER)
        for preview, more in entries:
            same = (each.sketch for each in before if each[:2] == (preview, more))
            sketch = next(same, None) or self._cards.banner(preview, more, closable=self._stacks)
            self._banners.append(_Banner(preview, more, sketch, top))
            top += sketch.height + SPACING
        self._size = self._size[0], top
        self._surface.resize(*self._size)
        self._surface.take_input(*(each.box for each in self._banners))
        self._announce()

    def _announce(self) -> None:
        self._guard.place([each.identity for each in self._banners], time.monotonic())
        self._description.changed()
        self._owner.placed([each.preview for each in self._banners], self._surface)

    def _targets(self) -> list[Target]:
        return [
            target.moved(0, each.top) for each in self._banners for target in each.sketch.targets
        ]

    def _spoken(self) -> tuple[list[Target], None]:
        return self._targets(), None

    def _perform(self, intent: Intent) -> None:
        for banner in self._banners:
            if banner.preview["id"] == intent.subject:
                self._owner.perform(intent, banner.preview, self._surface)

    def _press(self, box: Box | None) -> None:
        if box != self._pressed:
            self._pressed = box
            self._surface.damage()

    def _draw(self, canvas: Any) -> None:
        for banner in self._banners:
            slide = self._slide.value if banner is self._touched else 0
            dx, dy = (slide, 0) if self._sideways else (0, slide)
            if slide or len(self._banners) > 1:
                banner.sketch.stamp(canvas, dx, banner.top + dy, 1 - abs(dx) / self._size[0])
            else:  # it will most likely be drawn only this once
                banner.sketch.draw(canvas, 0, banner.top)
        if self._pressed:
            (self._style / "pressed").fill(canvas, self._pressed)
