"""The banners on one output: one at a time on a phone, and a stack on a larger screen.

Between banners the surface is parked, as one clear pixel beneath all windows. A new banner then
needs no round trip to the compositor, and nothing lies over the apps meanwhile.
"""

from __future__ import annotations

import math
import time
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ..clients.pictures import Pictures
from ..display import protocols
from ..display.accessibility import Description
from ..display.buffers import Buffers
from ..display.loop import Timer
from ..display.motion import Motion
from ..display.stylesheet import Style
from ..display.surface import Place, Surface
from ..model import gestures
from ..model.banners import REACTION_SECONDS, Banner, TapGuard, alert_of
from ..model.geometry import GUTTER, Box
from ..model.gestures import Gesture, Recognizer, Touchable
from ..model.intents import Intent, Target, Verb, target_at
from ..render.banner import BannerPainter
from ..render.sketch import Sketch
from .edge import ShadeOpener

if TYPE_CHECKING:
    from ...wire.messages import Preview

SPACING = 12  # between the banners of a stack
FIRST_HEIGHT = 300  # the empty surface's height; each layout then sets the height that it needs


class BannerListener(Protocol):
    """Is told which banners are on the screen, and what the owner does with them."""

    def placed(self, previews: list[Preview], surface: Surface) -> None: ...

    def perform(self, intent: Intent, banner: Banner, surface: Surface) -> None: ...

    def swiped_away(self, preview: Preview, *, alone: bool) -> None: ...

    def hold(self, previews: list[Preview]) -> None: ...


class _Placed(NamedTuple):
    """A banner that has been laid out."""

    banner: Banner
    more: int
    sketch: Sketch
    top: float

    @property
    def preview(self) -> Preview:
        return self.banner.preview

    @property
    def box(self) -> Box:
        return Box(GUTTER, self.top, self.sketch.width - 2 * GUTTER, self.sketch.height)

    @property
    def identity(self) -> object:
        """A value that changes whenever a tap on the same spot could mean something else."""
        place = self.top, self.sketch.height
        return alert_of(self.preview), self.banner.expanded, place, *self.preview["actions"]


class BannerWindow(Touchable):
    """Draws banners, and passes touches on them to `listener`. No banner changes during a touch."""

    def __init__(
        self,
        place: Place,
        style: Style,
        pictures: Pictures,
        position: str,
        listener: BannerListener,
        shade: ShadeOpener,
    ) -> None:
        self._place, self._style, self._pictures = place, style, pictures
        self._listener, self._shade = listener, shade
        screen = place.screen
        self._stacks = not screen.handheld
        self._position = position if self._stacks else "top-center"
        self._painter = BannerPainter(style, screen, pictures)
        self._size: tuple[float, float] = self._painter.width, FIRST_HEIGHT
        self._wanted: tuple[list[Banner], int] = [], 0
        self._outdated = False
        self._banners: list[_Placed] = []
        self._reusable: list[_Placed] = []  # banners whose layouts may be reused if unchanged
        self._guard = TapGuard()
        self._frozen = False
        self._touched: _Placed | None = None
        self._target: Target | None = None
        self._pressed: Box | None = None
        self._sideways = False
        self._buffers = Buffers(place.connection.shm)
        self._description = Description("", screen.zoom, self._spoken, self._perform)
        self._guard_ends = Timer(self._description.changed)
        self._prepare_surface()

    def show(self, banners: list[Banner], beyond: int) -> None:
        """Show these banners. `beyond` counts further banners that the broker did not send."""
        if (wanted := (banners, beyond)) != self._wanted:
            self._wanted, self._outdated = wanted, True
            self._update()

    def repaint(self) -> None:
        """Lay the banners out again, because a picture has arrived."""
        self._painter = BannerPainter(self._style, self._place.screen, self._pictures)
        self._reusable, self._outdated = [], bool(self._banners) or self._outdated
        self._update()

    def destroy(self) -> None:
        self._surface.destroy()
        self._buffers.free()
        self._guard_ends.stop()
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
        if self._touched and gestures.hides_banner(gesture):
            self._listener.swiped_away(self._touched.preview, alone=self._stacks)
            beyond = math.copysign(self._size[0], gesture.dx) if self._sideways else -self._size[1]
            self._slide.settle(beyond, self._thaw)

    def tapped(self, gesture: Gesture) -> None:
        if self._target and self._target.intent:
            self._perform(self._target.intent)

    def held(self, gesture: Gesture) -> bool:
        intent = self._target.intent if self._target else None
        if not intent or not (intent.verb == Verb.TAP or gesture.secondary):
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
        self._listener.hold([each.preview for each in self._banners] if over else [])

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
            if self._place.connection.seat.points_at(self._surface.proxy):
                # Sway would send a parked surface the next click, unless the pointer moved first.
                self._surface.destroy()
                self._prepare_surface()
            else:
                self._surface.park()
            self._banners = self._reusable = []
            self._announce()

    def _thaw(self) -> None:
        self._frozen, self._touched = False, None
        self._slide.jump(0)
        self._update()

    def _lay_out(self) -> None:
        """Lay out the banners. This runs at most once a frame, however many banners arrive."""
        if self._frozen or not self._outdated:
            return
        (banners, beyond), self._outdated = self._wanted, False
        stack = self._fitting(banners, beyond)
        if self._position.startswith("bottom"):
            stack.reverse()
        self._banners, top = [], float(GUTTER)
        for placed in stack:
            self._banners.append(placed._replace(top=top))
            top += placed.sketch.height + SPACING
        self._reusable, self._size = self._banners, (self._size[0], top)
        self._surface.resize(*self._size)
        self._surface.take_input(*(each.box for each in self._banners))
        self._announce()

    def _fitting(self, banners: list[Banner], beyond: int) -> list[_Placed]:
        """Lay out as many banners as fit. The last one shows how many more are not shown."""
        stack: list[_Placed] = []
        room = self._place.screen.height - GUTTER
        for banner in banners[: None if self._stacks else 1]:
            is_last = not self._stacks or banner is banners[-1]
            placed = self._sketched(
                banner, len(banners) - len(stack) - 1 + beyond if is_last else 0
            )
            room -= placed.sketch.height + SPACING
            if stack and room < 0:
                stack[-1] = self._sketched(stack[-1].banner, len(banners) - len(stack) + beyond)
                break
            stack.append(placed)
        return stack

    def _sketched(self, banner: Banner, more: int) -> _Placed:
        same = (each for each in self._reusable if (each.banner, each.more) == (banner, more))
        return next(same, None) or _Placed(banner, more, self._painter.sketch(banner, more), 0)

    def _announce(self) -> None:
        self._guard.place([each.identity for each in self._banners], time.monotonic())
        self._description.changed()
        self._listener.placed([each.preview for each in self._banners], self._surface)

    def _targets(self) -> list[Target]:
        now = time.monotonic()
        return [
            target.moved(0, each.top)._replace(busy=not self._guard.allows(each.identity, now))
            for each in self._banners
            for target in each.sketch.targets
        ]

    def _spoken(self) -> tuple[list[Target], None]:
        targets = self._targets()
        if any(target.busy for target in targets):
            self._guard_ends.start_unless_running(REACTION_SECONDS / 2)
        return targets, None

    def _perform(self, intent: Intent) -> None:
        for placed in self._banners:
            if placed.preview["id"] == intent.subject:
                self._listener.perform(intent, placed.banner, self._surface)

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
            else:  # a single still banner is usually drawn only once, so do not cache its pixels
                banner.sketch.draw(canvas, 0, banner.top)
        if self._pressed:
            (self._style / "pressed").fill(canvas, self._pressed)
