"""The open shade's window: a header, a feed (the scrolling list of rows), a footer and any menu.

How a change reaches the screen:

1. Whoever changes a page calls `refresh`. That only marks the window as outdated, and asks the
   compositor for a frame. So a burst of changes costs one layout, and a dark screen costs none.
2. Just before the frame, `_catch_up` asks the page in view for its rows and buttons. Rows are
   plain values, and only a row that has changed is laid out again. The result is a
   `Sketch`: a list of drawing steps and touch targets.
3. `_draw` copies each sketch's cached pixels into the damaged part of the buffer. Scrolling
   therefore shapes no text, which is what lets one slow core keep up.

The rows are not updated while a finger is down, so that nothing moves under it. Changes that the
person did not cause are also held back for a moment after the finger lifts. A card counts as read
once it has been in view in two frames that the compositor showed, `READ_SECONDS` apart.
"""

import time
from collections.abc import Callable, Sequence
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
from ..model.geometry import GUTTER, NOWHERE, Box
from ..model.intents import Intent, Target, target_at
from ..model.layout import HANDLE_HEIGHT, Layout, lay_out, tallest_field, widths
from ..model.rows import Row, unread_ids
from ..pages.stack import Page, PageStack
from ..render import controls
from ..render.cards import Cards
from ..render.sketch import Sketch
from .feed import Feed

LINGER_SECONDS = 0.4  # rows stay still this long after a finger lifts, in case it touches again
READ_SECONDS = 0.4  # a card is read if it is in view in two frames this far apart
SETTLE_SECONDS = 0.05  # while rows move, a screen reader's view is updated this often

_Placed = tuple[Sketch, Box]


class Panel:
    """The open shade's window. Calls `read` with the ids of unread events that have been seen."""

    def __init__(
        self,
        place: Place,
        style: Style,
        pictures: Pictures,
        stack: PageStack,
        ringing_rows: Callable[[], Sequence[Row]],
        perform: Callable[[Intent], None],
        read: Callable[[list[int]], None],
        *,
        on_left: bool,
    ) -> None:
        self.stack, self.perform, self._ringing_rows = stack, perform, ringing_rows
        self.pressed: Box | None = None
        self.focus: Intent | None = None
        # The y of the last touch or click; on a large screen, a menu opens there.
        self.pointed_y: float | None = None
        self.layout = Layout(NOWHERE, NOWHERE, NOWHERE, NOWHERE)
        self._style, self._pictures, self._read, self._on_left = style, pictures, read, on_left
        self._fixed: list[_Placed] = []
        self._menu: _Placed | None = None
        self._made: dict[object, tuple[object, Sketch]] = {}
        self._menu_scroll = 0.0
        self._page: Page | None = None  # the page whose rows are in the scrolling list
        self._positions: dict[Page, dict[str, float]] = {}  # where each open page was scrolled to
        self._frozen = False  # a finger is down
        self._holds_back = False  # newer rows are being held back because of a touch
        self._unread_in_view: set[int] = set()
        self._outdated = self._expected = False

        anchor = TOP | BOTTOM | LEFT | RIGHT
        self.surface = surface = Surface(place, "k230-shade", self._draw, anchor=anchor)
        surface.on_resize = lambda: self.refresh(expected=True)
        surface.before_frame = self._before_frame
        self.feed = Feed(surface, lambda: self.damage(self.feed.area))
        # How far the shade is open: 0 is hidden, and 1 is fully open.
        self.reveal = Motion(surface, self.damage, 1)
        self._description = Description(
            _("Notifications"), place.screen.zoom, self._spoken, perform
        )
        self._lingering = Timer(lambda: self.refresh(expected=False))
        self._minute = Timer(lambda: self.refresh(expected=False))
        self._reading = Timer(lambda: surface.when_seen(self._report_read))
        self._settling = Timer(self._description.changed)
        for timer in (self._lingering, self._minute, self._reading, self._settling):
            surface.when_gone(timer.stop)
        surface.when_gone(self._description.end)

    def show(self) -> None:
        self.surface.show()
        self.damage()

    def follow(self, y: float) -> None:
        """Keep the shade's lower edge under the finger that is pulling it down."""
        height = self.layout.sheet.height or self.surface.screen.height
        self.reveal.jump(max(0, min(1, y / height)))

    def withdraw(self) -> None:
        """Slide the window away, then destroy it. Touches reach the apps beneath at once."""
        self.surface.stop_listening()
        self.surface.take_input()
        self._description.end()
        self.reveal.settle(0, self.surface.destroy)

    def freeze(self) -> None:
        """Keep the rows as they are until `thaw`, whatever the broker sends."""
        self._frozen = True

    def thaw(self) -> None:
        self._frozen = False
        if self.surface.alive:
            self._lingering.start(LINGER_SECONDS)

    def refresh(self, *, expected: bool) -> None:
        """Update the window at the next frame. `expected` means the person caused the change."""
        self._outdated, self._expected = True, expected or self._expected
        self.damage()

    def repaint(self) -> None:
        """Lay the rows out again, because a picture has been decoded."""
        if self.feed.area.height:
            self.feed.repaint()
            self.damage()

    def damage(self, box: Box = EVERYTHING) -> None:
        if self.surface.alive:
            self.surface.damage(box if self.reveal.value == 1 else EVERYTHING)
            self._description.changed()
            self._reading.start_unless_running(READ_SECONDS)

    def targets(self) -> list[Target]:
        """Return the labels and controls in view. A later one lies over an earlier one."""
        self._catch_up()
        if self._menu:
            return _targets([self._menu])
        return [*self.feed.targets(), *_targets(self._fixed)]

    def target_at(self, x: float, y: float) -> Target | None:
        if self.is_over_feed(x, y):
            return target_at(list(self.feed.targets()), x, y)
        return target_at(_targets([self._menu] if self._menu else self._fixed), x, y)

    def is_over_feed(self, x: float, y: float) -> bool:
        """Whether a point is on the rows, with no menu open and no toast over that point."""
        covered = self._menu or any(box.holds(x, y) for _, box in self._fixed)
        return self.feed.area.holds(x, y) and not covered

    @property
    def menu_fits(self) -> bool:
        return not self._menu or self._menu[1].height <= self.layout.sheet.height - GUTTER

    def scroll_menu(self, distance: float) -> None:
        """Scroll a menu that large text has made taller than the screen."""
        self._menu_scroll += distance
        self.refresh(expected=False)

    def is_outside(self, x: float, y: float) -> bool:
        """Whether a point is outside the open menu, or else outside the shade or on its handle.

        A tap at such a point closes the menu or the shade.
        """
        if self._menu:
            return not self._menu[1].holds(x, y)
        sheet = self.layout.sheet
        on_handle = self.layout.footer.holds(x, y) and y > sheet.bottom - HANDLE_HEIGHT
        return not sheet.holds(x, y) or (on_handle and not self.stack.page.field)

    def _spoken(self) -> tuple[list[Target], Intent | None]:
        """What a screen reader is told: the targets, and which of them has the focus."""
        targets = self.targets() if self.surface.visible else []
        is_moving = self.reveal.running or self.feed.is_settling
        if is_moving or (self._holds_back and not self._frozen):
            self._settling.start(SETTLE_SECONDS)
            targets = [target._replace(busy=True) for target in targets]
        return targets, self.focus

    def _report_read(self) -> None:
        """Report as read the unread events that were in view both now and at the previous call."""
        is_clear = self.reveal.value == 1 and not self._menu
        rows = self.feed.legible_rows() if is_clear else ()
        before = self._unread_in_view
        self._unread_in_view = {event_id for row in rows for event_id in unread_ids(row)}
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
        if not self._outdated or not self.surface.bounds.height:
            return
        expected, self._outdated, self._expected = self._expected, False, False
        page, screen, now = self.stack.page, self.surface.screen, datetime.now()
        bounds, typing = self.surface.bounds, page.field is not None
        header_width, footer_width = widths(bounds, handheld=screen.handheld, typing=typing)
        header, footer = self._header(page, header_width), self._footer(page, footer_width, now)
        self.layout = layout = lay_out(
            bounds,
            header.height,
            footer.height,
            handheld=screen.handheld,
            on_left=self._on_left,
            typing=typing,
        )
        if self._page and page is not self._page:
            self._positions[self._page] = self.feed.viewport.position()
        if resized := layout.feed != self.feed.area:
            cards = Cards(self._style, layout.feed.width, self._pictures, screen.density)
            self.feed.lay_out(layout.feed, cards)
        is_held = self._frozen or (self._lingering.running and not expected)
        rows = [*self._ringing_rows(), *page.rows(now)]
        self._holds_back = is_held and rows != list(self.feed.rows.values())
        if not is_held:
            self._show_rows(page, rows, expected=expected, resized=resized)
        self._fixed = [(footer, layout.footer), *self._placed_toast()]
        if layout.header.height:
            self._fixed.insert(0, (header, layout.header))
        self._menu = self._placed_menu()
        self._minute.start(60 - time.time() % 60)

    def _show_rows(self, page: Page, rows: list[Row], *, expected: bool, resized: bool) -> None:
        """Put the page's rows in the scrolling list, and scroll to any row that must be seen."""
        feed, viewport, before = self.feed, self.feed.viewport, self.feed.rows
        if page is self._page:
            feed.replace(rows, expected=expected)
        else:
            feed.turn_to(rows, self._positions.get(page, {}))
            self._positions = {each: self._positions.get(each, {}) for each in self.stack.pages}
            self._page = page
        ringing = [row.key for row in self._ringing_rows()]
        if new_ring := next((key for key in ringing if key not in before), None):
            viewport.show(new_ring)
        elif page.wanted_in_view and page.wanted_in_view in feed.rows:
            viewport.show(page.wanted_in_view)
        elif page.follows_end and not ringing and (resized or feed.rows != before):
            viewport.show_end_of(rows[-1].key)
        page.wanted_in_view = None
        page.rows_shown()

    def _header(self, page: Page, width: float) -> Sketch:
        if page.title:
            return self._sketch(controls.title_header, width, page.title)
        dnd = self.stack.state["dnd"] if self.stack.state else None
        return self._sketch(controls.clock_header, width, time.time() // 60 * 60, dnd)

    def _footer(self, page: Page, width: float, now: datetime) -> Sketch:
        if not (field := page.field):
            return self._sketch(controls.button_footer, width, page.buttons(now))
        view = controls.FieldView(
            page.field_label, field.placeholder, field.text, field.caret, field.composing
        )
        most_height = tallest_field(self.surface.bounds, handheld=self.surface.screen.handheld)
        return self._sketch(controls.field_footer, width, most_height, view, page.submit_button())

    def _placed_toast(self) -> list[_Placed]:
        if not (toast := self.stack.toast):
            return []
        area = self.layout.feed
        sketch = self._sketch(controls.toast, area.width, toast.message, toast.button)
        return [(sketch, area._replace(y=area.bottom - sketch.height - 10, height=sketch.height))]

    def _placed_menu(self) -> _Placed | None:
        if not self.stack.menu:
            self._menu_scroll = 0
            return None
        room = self.layout.sheet.inset(0, GUTTER)
        sketch = self._sketch(controls.menu, room.width, self.stack.menu)
        y = room.bottom - sketch.height
        if y < 0:
            self._menu_scroll = max(0, min(self._menu_scroll, -y))
            y = -round(self._menu_scroll)
        elif self.pointed_y is not None and not self.surface.screen.handheld:
            y = min(y, round(self.pointed_y))
        return sketch, room._replace(y=y, height=sketch.height)

    def _sketch(self, make: Callable[..., Sketch], *values: object) -> Sketch:
        """Return `make`'s layout of a header, footer, toast or menu, cached while `values` hold."""
        if make not in self._made or self._made[make][0] != values:
            self._made[make] = values, make(self._style, *values)
        return self._made[make][1]

    def _offset(self) -> tuple[float, float]:
        """Return the shade's (x, y) offset from its fully open position.

        A shade that fills the screen's width slides vertically, and a narrower shade sideways.
        """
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
        if self.focus and not self.stack.page.field:  # a field has a caret, so needs no outline
            for target in self.targets():
                if target.intent == self.focus:
                    (style / "focus").fill(canvas, target.box)


def _targets(parts: list[_Placed]) -> list[Target]:
    return [each.moved(box.x, box.y) for sketch, box in parts for each in sketch.targets]
