"""What fingers and the pointer do in the open shade.

model/gestures.py recognizes a tap, a long press or a drag. This module decides what that gesture
does to the button or the card under the finger.
"""

from collections.abc import Callable

from ..model import gestures
from ..model.gestures import Gesture, Touchable
from ..model.intents import Intent, Target, Verb
from ..model.rows import CardRow
from .window import Panel

WHEEL_GAIN = 7.5  # the scroll distance per wheel unit: one notch, 15 units, scrolls about one card


class PanelTouch(Touchable):
    def __init__(self, panel: Panel, touched: Callable[[], None]) -> None:
        self._panel, self._feed, self._perform = panel, panel.feed, panel.perform
        self._touched = touched
        self._target: Target | None = None
        self._card: CardRow | None = None
        self._drag: gestures.Drag | None = None
        self._scrolled = 0.0

    def landed(self, gesture: Gesture) -> None:
        panel, feed, point = self._panel, self._feed, (gesture.x, gesture.y)
        self._target = self._card = self._drag = None
        self._scrolled = 0
        self._touched()
        panel.freeze()
        if not panel.stack.menu:
            panel.pointed_y = gesture.y
        over_feed = panel.is_over_feed(*point)
        if over_feed and (feed.coasting or feed.has_just_moved(*point)):
            feed.halt()  # the rows have moved, so this touch was not aimed at the row under it
            return
        row = feed.row_at(*point) if over_feed else None
        self._card = row if isinstance(row, CardRow) and not row.quoted else None
        self._target = panel.target_at(*point)
        self._press(self._target)

    def tapped(self, gesture: Gesture) -> None:
        target = self._target
        if target and target.index_at:
            index = target.index_at(gesture.x - target.box.x, gesture.y - target.box.y)
            self._perform(Intent(Verb.TYPE, index))
        elif target and target.intent:
            self._perform(target.intent)
        elif self._panel.is_outside(gesture.x, gesture.y):
            self._perform(Intent(Verb.BACK if self._panel.stack.menu else Verb.CLOSE))

    def held(self, gesture: Gesture) -> bool:
        """Open the target's menu, if it has one.

        A card's button has no menu, so a long press on the button is just a slow tap. A right click
        on the button opens the card's menu.
        """
        intent = self._target.held if self._target else None
        if self._target and gesture.secondary and not intent:
            beneath = (
                each for each in self._panel.targets() if each.box.holds(gesture.x, gesture.y)
            )
            intent = next((each.held for each in beneath if each.held), None)
        if intent:
            self._press(None)
            self._perform(intent)
        return bool(intent)

    def dragged(self, gesture: Gesture) -> None:
        panel, feed = self._panel, self._feed
        self._press(None)
        if panel.stack.menu:
            panel.scroll_menu(self._scrolled - gesture.dy)
            self._scrolled = gesture.dy
            return
        self._drag = self._drag or gestures.drag_in_shade(
            gesture, in_feed=feed.area.holds(gesture.x, gesture.y), at_end=feed.viewport.at_end
        )
        if self._drag == "scroll":
            feed.scroll(self._scrolled - gesture.dy)
            self._scrolled = gesture.dy
        elif self._drag == "close":
            panel.reveal.jump(min(1, 1 + gesture.dy / panel.layout.sheet.height))
        elif self._card:
            feed.swiped_key = self._card.key
            feed.swipe.jump(
                gestures.card_offset(gesture, dismissible=self._card.newest["dismissible"])
            )

    def swiped(self, gesture: Gesture) -> None:
        if self._panel.stack.menu:
            if self._panel.menu_fits:
                self._perform(Intent(Verb.BACK))
        elif self._drag == "scroll":
            self._feed.fling(-gesture.speed)
        elif self._drag == "close" and gestures.closes_shade(gesture):
            self._drag = None
            self._perform(Intent(Verb.CLOSE))
        elif self._drag == "swipe" and self._card and gestures.dismisses_card(gesture):
            if self._card.newest["dismissible"]:
                self._feed.slide_away(self._card.key)
            self._perform(Intent(Verb.DISMISS, self._card.newest["id"]))

    def lifted(self) -> None:
        self._press(None)
        self._panel.thaw()

    def finished(self) -> None:
        if self._drag == "close":
            self._panel.reveal.settle(1)
        elif self._drag == "swipe" and self._feed.swipe.value:
            self._feed.swipe.settle(0)

    def wheeled(self, distance: float) -> None:
        if self._panel.stack.menu:
            self._panel.scroll_menu(distance * WHEEL_GAIN)
        else:
            self._feed.halt()
            self._feed.scroll(distance * WHEEL_GAIN)

    def _press(self, target: Target | None) -> None:
        before, self._panel.pressed = self._panel.pressed, target.box if target else None
        for box in filter(None, (before, self._panel.pressed)):
            self._panel.damage(box)
