"""The open shade's window: arranging its parts, and drawing them."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

from ...base.language import _
from ..clients.pictures import Pictures
from ..display.accessibility import Description
from ..display.loop import Timer
from ..display.motion import Motion
from ..display.protocols import BOTTOM, LEFT, RIGHT, TOP
from ..display.stylesheet import Style
from ..display.surface import EVERYTHING, Place, Surface
from ..model.contents import Contents
from ..model.geometry import GUTTER, NOWHERE, TARGET, Box
from ..model.intents import Intent, Target, target_at
from ..model.layout import HANDLE_HEIGHT, Layout, lay_out
from ..model.listing import card_key
from ..model.rows import Card
from ..render import controls
from ..render.cards import Cards
from ..render.sketch import Sketch
from .feed import Feed

LINGER_SECONDS = 0.4  # after a finger lifts, it may be about to land again
READ_SECONDS = 0.4  # a card is read once two looks, this far apart, find it in view

_Placed = tuple[Sketch, Box]


class Panel:
    def __init__(
        self,
        place: Place,
        style: Style,
        pictures: Pictures,
        contents: Contents,
        perform: Callable[[Intent], None],
        read: Callable[[list[int]], None],
        *,
        on_left: bool,
    ) -> None:
        self.contents, self.perform = contents, perform
        self.pressed: Box | None = None
        self.focus: Intent | None = None
        self.pointed_y: float | None = None  # on a large screen, a menu opens here
        self.layout = Layout(NOWHERE, NOWHERE, NOWHERE, NOWHERE, False)
        self._style, self._pictures, self._read, self._on_left = style, pictures, read, on_left
        self._fixed: list[_Placed] = []
        self._menu: _Placed | None = None
        self._made: dict[object, tuple[object, Sketch]] = {}
        self._frozen = False
        self._unread_in_view: set[int] = set()
        self._outdated: bool | None = None  # if so, whether the person caused it

        anchor = TOP | BOTTOM | LEFT | RIGHT
        self.surface = surface = Surface(place, "k230-shade", self._draw, anchor=anchor)
        surface.on_resize = lambda: self.refresh(expected=True)
        surface.before_frame = self._before_frame
        self.feed = Feed(surface, lambda: self.damage(self.feed.area))
        self.reveal = Motion(surface, self.damage, 1)  # from 0, out of sight, to 1
        self._description = Description(
            _("Notifications"), place.screen.zoom, self._spoken, perform
        )
        self._lingering = Timer(lambda: self.refresh(expected=False))
        self._minute = Timer(lambda: self.refresh(expected=False))
        self._reading = Timer(lambda: surface.when_shown(self._report_read))
        for timer in (self._lingering, self._minute, self._reading):
            surface.on_destroy(timer.stop)
        surface.on_destroy(self._description.end)

    def show(self) -> None:
        self.surface.show()
        self.damage()

    def follow(self, y: float) -> None:
        """Keep the lower edge at a pulling finger."""
        height = self.layout.sheet.height or self.surface.screen.height
        self.reveal.jump(max(0, min(1, y / height)))

    def withdraw(self) -> None:
        """Give input back at once, slide away and end."""
        self.surface.stop_listening()
        self.surface.take_input()
        self._description.end()
        self.reveal.settle(0, self.surface.destroy)

    def freeze(self) -> None:
        """From now until `thaw`, nothing that the broker says moves a row."""
        self._frozen = True

    def thaw(self) -> None:
        self._frozen = False
        if self.surface.alive:
            self._lingering.start(LINGER_SECONDS)

    def refresh(self, *, expected: bool) -> None:
        """Catch up at the next frame. `expected` says that the person caused the change."""
        self._outdated = expected or bool(self._outdated)
        self.damage()

    def repaint(self) -> None:
        if self.feed.area.height:
            self.feed.repaint()
            self.damage()

    def damage(self, box: Box = EVERYTHING) -> None:
        if self.surface.alive:
            self.surface.damage(box if self.reveal.value == 1 else EVERYTHING)
            self._description.changed()
            self._reading.start_unless_running(READ_SECONDS)

    def targets(self) -> list[Target]:
        """All that is in view. A later one lies over an earlier one."""
        self._catch_up()
        if self._menu:
            return _targets([self._menu])
        return [*self.feed.targets(), *_targets(self._fixed)]

    def target_at(self, x: float, y: float) -> Target | None:
        if self.is_over_feed(x, y):
            return target_at(list(self.feed.targets()), x, y)
        return target_at(_targets([self._menu] if self._menu else self._fixed), x, y)

    def is_over_feed(self, x: float, y: float) -> bool:
        """And over nothing that covers it."""
        covered = self._menu or any(box.holds(x, y) for _, box in self._fixed)
        return self.feed.area.holds(x, y) and not covered

    def is_outside(self, x: float, y: float) -> bool:
        """Beside the menu, or else beside the sheet or on its handle."""
        if self._menu:
            return not self._menu[1].holds(x, y)
        sheet = self.layout.sheet
        on_handle = self.layout.controls.holds(x, y) and y > sheet.bottom - HANDLE_HEIGHT
        return not sheet.holds(x, y) or (on_handle and not self.contents.field)

    def _spoken(self) -> tuple[list[Target], Intent | None]:
        return self.targets() if self.surface.visible else [], self.focus

    def _report_read(self) -> None:
        is_clear = self.reveal.value == 1 and not self._menu
        cards = self.feed.legible_cards() if is_clear else ()
        before = self._unread_in_view
        self._unread_in_view = {card.event["id"] for card in cards if card.event["unread"]}
        if stayed := before & self._unread_in_view:
            self._read(sorted(stayed))
        if self._unread_in_view - before:
            self._reading.start(READ_SECONDS)

    def _before_frame(self) -> None:
        self._catch_up()
        if self._style.opaque:
            sheet = self.layout.sheet.moved(*self._offset())
            self.surface.promise_opaque(sheet.within(self.surface.bounds))

    def _catch_up(self) -> None:
        if self._outdated is None or not self.surface.bounds.height:
            return
        expected, self._outdated = self._outdated, None
        contents, screen, now = self.contents, self.surface.screen, datetime.now()
        typing = contents.field is not None
        self.layout = lay_out(
            self.surface.bounds, handheld=screen.handheld, on_left=self._on_left, typing=typing
        )
        if resized := self.layout.feed != self.feed.area:
            area = self.layout.feed
            self.feed.lay_out(area, Cards(self._style, area.width, self._pictures, screen.density))
        if not self._frozen and (expected or not self._lingering.running):
            rows = contents.rows(now, time.clock_gettime(time.CLOCK_BOOTTIME))
            self.feed.replace(rows, expected=expected)
        if resized and (key := card_key(contents.replying_to or 0)) in self.feed.rows:
            self.feed.viewport.show(key)
        self._minute.start(60 - time.time() % 60)
        self._fixed = self._fixed_parts(now)
        self._menu = self._placed_menu()

    def _fixed_parts(self, now: datetime) -> list[_Placed]:
        contents, layout, state = self.contents, self.layout, self.contents.listing.state
        parts, area, foot = [], layout.feed, layout.controls
        if layout.header.height:
            minute, dnd = time.time() // 60 * 60, state["dnd"] if state else None
            parts.append(self._place(controls.header, layout.header, minute, dnd))
        if field := contents.field:
            typed = field.text, field.caret, field.placeholder, contents.submit_button()
            parts.append(self._place(controls.text_field, foot, *typed))
        else:
            buttons = foot.height, contents.controls(now), layout.stacked
            parts.append(self._place(controls.controls, foot, *buttons))
        has_cards = any(isinstance(row, Card) for row in self.feed.rows.values())
        is_empty = state and not has_cards and "missed" not in self.feed.rows
        if contents.shows_cards and (is_empty or (contents.broker_away and not has_cards)):
            sketch, box = self._place(controls.placeholder, area, contents.broker_away)
            if (room := self.feed.spare_height() - box.height) > 0:
                parts.append((sketch, box._replace(y=area.bottom - box.height - room * 0.55)))
        if toast := contents.toasts.current:
            box = area._replace(y=area.bottom - TARGET - 10)
            parts.append(self._place(controls.toast, box, toast.message, contents.toast_button()))
        return parts

    def _placed_menu(self) -> _Placed | None:
        if not (menu := self.contents.menu):
            return None
        room = self.layout.sheet.inset(0, GUTTER)
        sketch, box = self._place(controls.menu, room, room.height, menu)
        y = room.bottom - box.height
        if self.pointed_y is not None and not self.surface.screen.handheld:
            y = min(y, round(self.pointed_y))
        return sketch, box._replace(y=max(0, y))

    def _place(self, make: Callable[..., Sketch], box: Box, *values: object) -> _Placed:
        """The same sketch as last time, with its pixels, unless it would differ."""
        values = box.width, *values
        if make not in self._made or self._made[make][0] != values:
            self._made[make] = values, make(self._style, *values)
        sketch = self._made[make][1]
        return sketch, box._replace(height=sketch.height)

    def _offset(self) -> tuple[float, float]:
        """A phone's shade comes from the top, and a side panel from its side."""
        hidden, sheet = 1 - self.reveal.value, self.layout.sheet
        if sheet.width == self.surface.bounds.width:
            return 0, -round(hidden * sheet.height)
        return round(hidden * sheet.width) * (-1 if self._on_left else 1), 0

    def _draw(self, canvas: Any) -> None:
        style, sheet, bounds = self._style, self.layout.sheet, self.surface.bounds
        left, top, right, bottom = canvas.clip_extents()
        stale = Box(left, top, right - left, bottom - top)
        if sheet != bounds:
            (style / "scrim").fill(canvas, bounds)
        canvas.translate(*self._offset())
        if sheet != bounds:
            (style / "divider").fill(canvas, sheet.inset(-2, 0))
        style.fill(canvas, sheet)
        self.feed.draw(canvas)
        for sketch, box in self._fixed:
            if self.reveal.value < 1 or box.within(stale).height:
                sketch.stamp(canvas, box.x, box.y)
        if self._menu:
            (style / "scrim.deep").fill(canvas, sheet)
            self._menu[0].stamp(canvas, self._menu[1].x, self._menu[1].y)
        if self.pressed:
            (style / "pressed").fill(canvas, self.pressed)
        if self.focus and not self.contents.field:  # the caret shows where keys go
            for target in self.targets():
                if target.intent == self.focus:
                    (style / "focus").fill(canvas, target.box)


def _targets(parts: list[_Placed]) -> list[Target]:
    return [each.moved(box.x, box.y) for sketch, box in parts for each in sketch.targets]
