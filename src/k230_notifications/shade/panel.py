"""The open shade's window: where its parts are, and drawing them."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from ..base.language import _
from . import furniture
from .cards import Cards
from .desk import Desk
from .feed import Feed
from .geometry import NOWHERE, PANEL_WIDTH, TARGET, Box
from .inbox import Card
from .intents import Intent
from .motion import Motion
from .outputs import Output
from .pictures import Pictures
from .sketch import Sketch, Target
from .stand_ins import StandIns
from .surface import Surface
from .theme import Style
from .timer import Timer

DESKTOP_WIDTH = 720
SIDEBAR_WIDTH = 440
REST_SECONDS = 0.1  # stand-ins wait until things stop moving
LINGER_SECONDS = 0.4  # after a finger lifts, it may be about to land again


class Panel:
    def __init__(self, output: Output, style: Style, pictures: Pictures, desk: Desk) -> None:
        self.desk = desk
        self.away = False
        self.pressed: Box | None = None
        self.focus: Intent | None = None
        self.sheet = NOWHERE
        self._style, self._pictures = style, pictures
        self._bounds: Box | None = None
        self._sidebar = False
        self._furniture: list[tuple[Sketch, float, float]] = []
        self._made: dict[object, tuple[object, Sketch]] = {}
        self._touched = False

        self.surface = surface = Surface(output, "k230-shade", self._draw)
        surface.window.set_title(_("Notifications"))
        surface.take_keyboard(True)
        self.feed = Feed(surface, self.damage)
        self.reveal = Motion(surface, self.damage, 1)  # from 0, out of sight, to 1
        self.stand_ins = StandIns(surface, desk.perform)
        self._rested = Timer(lambda: self.stand_ins.place(self.targets(), self.focus))
        self._lingering = Timer(lambda: self.refresh(expected=False))
        self._minute = Timer(lambda: self.refresh(expected=False))
        for timer in (self._rested, self._lingering, self._minute):
            surface.on_destroy(timer.stop)

    def follow(self, y: float) -> None:
        """Keep the lower edge at a pulling finger."""
        height = self.sheet.height or self.surface.output.height
        self.reveal.jump(max(0, min(1, y / height)))

    def withdraw(self) -> None:
        """Give input back at once, slide away and end."""
        self.surface.take_keyboard(False)
        self.surface.take_input(NOWHERE)
        self.reveal.settle(0, self.surface.window.destroy)

    def freeze(self) -> None:
        """From now until `thaw`, nothing that the broker says moves a row."""
        self._touched = True

    def thaw(self) -> None:
        self._touched = False
        self._lingering.start(LINGER_SECONDS)

    def refresh(self, *, expected: bool) -> None:
        """Catch up with the desk. `expected` says that the person caused the change."""
        if self._bounds:
            self._arrange(expected=expected)
            self.damage()

    def repaint(self) -> None:
        if self._bounds:
            self.feed.repaint()
            self.damage()

    def damage(self) -> None:
        self.surface.damage()
        self._rested.start(REST_SECONDS)

    def targets(self) -> list[Target]:
        """All that is in view. A later one lies over an earlier one."""
        return [*self.feed.targets(), *self._fixed_targets()]

    def target_at(self, x: float, y: float) -> Target | None:
        targets = self._fixed_targets() if self.is_furniture_at(x, y) else self.feed.targets()
        hits = [target for target in targets if target.intent and target.box.holds(x, y)]
        return hits[-1] if hits else None

    def is_outside(self, x: float, y: float) -> bool:
        """Beside the sheet, or on its handle."""
        return not self.sheet.holds(x, y) or (
            y > self.sheet.bottom - furniture.HANDLE_HEIGHT and not self.feed.area.holds(x, y)
        )

    def is_furniture_at(self, x: float, y: float) -> bool:
        return any(Box(a, b, each.width, each.height).holds(x, y) for each, a, b in self._furniture)

    def _fixed_targets(self) -> Iterator[Target]:
        return (each.moved(x, y) for sketch, x, y in self._furniture for each in sketch.targets)

    def _lay_out(self, bounds: Box) -> None:
        output = self.surface.output
        width = bounds.width if output.handheld else min(bounds.width, DESKTOP_WIDTH)
        self._bounds = bounds
        self.sheet = sheet = Box(round((bounds.width - width) / 2), 0, width, bounds.height)
        self._sidebar = width >= SIDEBAR_WIDTH + PANEL_WIDTH
        if self._sidebar:
            area = Box(sheet.x + SIDEBAR_WIDTH, 14, width - SIDEBAR_WIDTH, sheet.height - 14)
        else:
            taken = furniture.HEADER_HEIGHT + furniture.controls_height(stacked=False)
            area = Box(sheet.x, furniture.HEADER_HEIGHT, width, max(0, sheet.height - taken))
        cards = Cards(self._style, area.width, self._pictures, output.zoom * output.scale)
        self.feed.lay_out(area, cards)
        self._arrange(expected=True)

    def _arrange(self, *, expected: bool) -> None:
        inbox, sheet, area, now = self.desk.inbox, self.sheet, self.feed.area, time.time()
        if not self._touched and (expected or not self._lingering.running):
            rows = inbox.rows(time.clock_gettime(time.CLOCK_BOOTTIME))
            self.feed.replace(rows, expected=expected)
        self._minute.start(60 - now % 60)

        dnd = inbox.state and inbox.state["dnd"]
        width = SIDEBAR_WIDTH if self._sidebar else sheet.width
        clearable = any(event["dismissible"] for event in inbox.listed())
        header = self._make(furniture.header, width, now // 60 * 60, dnd)
        controls = self._make(
            furniture.controls, width, dnd, clearable=clearable, stacked=self._sidebar
        )
        self._furniture = [
            (header, sheet.x, 0),
            (controls, sheet.x, sheet.height - controls.height),
        ]
        has_cards = any(isinstance(row, Card) for row in self.feed.rows.values())
        if not has_cards and (self.away or inbox.state):
            empty = self._make(furniture.placeholder, area.width, away=self.away)
            taken = sum(self.feed.sketch(key).height for key in self.feed.rows)  # muted sources
            if (room := area.height - taken - empty.height) > 0:
                self._furniture.append((empty, area.x, area.y + taken + room * 0.45))
        if toast := self.desk.toast:
            note = self._make(furniture.toast, area.width, toast.message, undoable=bool(toast.undo))
            self._furniture.append((note, area.x, area.bottom - TARGET - 10))

    def _make(self, sketch: Callable[..., Sketch], *values: object, **named: object) -> Sketch:
        """The same sketch as last time, with its pixels, unless it would differ."""
        if sketch not in self._made or self._made[sketch][0] != (values, named):
            self._made[sketch] = (values, named), sketch(self._style, *values, **named)
        return self._made[sketch][1]

    def _draw(self, canvas: Any) -> None:
        if (bounds := self.surface.bounds) != self._bounds:
            self._lay_out(bounds)
            self._rested.start(REST_SECONDS)
        style, rise = self._style, round((self.reveal.value - 1) * bounds.height)
        if self.sheet != bounds:
            (style / "scrim").fill(canvas, bounds)
        if style.opaque:
            self.surface.promise_opaque(self.sheet.moved(0, rise))
        canvas.translate(0, rise)
        style.fill(canvas, self.sheet)
        self.feed.draw(canvas)
        for sketch, x, y in self._furniture:
            sketch.stamp(canvas, x, y)
        if self.pressed:
            (style / "pressed").fill(canvas, self.pressed)
        if self.focus:
            for target in self.targets():
                if target.intent == self.focus:
                    (style / "focus").fill(canvas, target.box)
