"""What fingers and the pointer do in the open shade."""

import math
from typing import Any, Literal

from .fingers import Fingers, Touchable
from .gesture import Gesture
from .inbox import Card
from .intents import Intent, Verb
from .panel import Panel
from .sketch import Target
from .toolkit import Gdk

DISMISS_DISTANCE = 180
CLOSE_DISTANCE = 120
RESISTANCE = 56  # the furthest that an ongoing card gives
WHEEL_STEP = 110


class Touches(Touchable):
    def __init__(self, panel: Panel) -> None:
        self._panel, self._feed, self._perform = panel, panel.feed, panel.desk.perform
        self._target: Target | None = None
        self._card: Card | None = None
        self._drag: Literal["swipe", "scroll", "close", "nothing"] | None = None
        self._scrolled = 0.0
        cover = panel.stand_ins.cover
        Fingers(panel.surface, cover, self)
        cover.add_events(Gdk.EventMask.SMOOTH_SCROLL_MASK)
        panel.surface.connect(cover, "scroll-event", self._wheel)

    def landed(self, gesture: Gesture) -> None:
        panel, feed, point = self._panel, self._feed, (gesture.x, gesture.y)
        self._target = self._card = self._drag = None
        self._scrolled = 0
        panel.freeze()
        covered = panel.is_furniture_at(*point)
        if not covered and (feed.coasting or feed.has_just_moved(*point)):
            feed.halt()  # this finger is not aiming at what is now under it
            return
        row = None if covered else feed.row_at(*point)
        self._card = row if isinstance(row, Card) else None
        self._target = panel.target_at(*point)
        self._press(self._target)

    def tapped(self, gesture: Gesture) -> None:
        if self._target and self._target.intent:
            self._perform(self._target.intent)
        elif self._panel.is_outside(gesture.x, gesture.y):
            self._perform(Intent(Verb.CLOSE))

    def held(self, gesture: Gesture) -> None:
        """On a button it is only a slow tap, which must not mute the source."""
        intent = self._target and self._target.intent
        if intent and intent.verb == Verb.TAP:
            self._drag = "nothing"
            self._press(None)
            self._perform(Intent(Verb.MUTE, intent.subject))
        else:
            self.tapped(gesture)

    def dragged(self, gesture: Gesture) -> None:
        panel, feed = self._panel, self._feed
        self._press(None)
        self._drag = self._drag or self._classify(gesture)
        if self._drag == "scroll":
            feed.scroll(self._scrolled - gesture.dy)
            self._scrolled = gesture.dy
        elif self._drag == "close":
            panel.reveal.jump(min(1, 1 + gesture.dy / panel.sheet.height))
        elif self._drag == "swipe" and self._card:
            loose = self._card.event["dismissible"]
            feed.swiped_key = self._card.key
            feed.swipe.jump(gesture.dx if loose else RESISTANCE * math.tanh(gesture.dx / 200))

    def swiped(self, gesture: Gesture) -> None:
        if self._drag == "scroll":
            self._feed.fling(-gesture.speed)
        elif self._drag == "close" and gesture.dy < 0 and gesture.carries(CLOSE_DISTANCE):
            self._drag = None
            self._perform(Intent(Verb.CLOSE))
        elif self._drag == "swipe" and self._card and gesture.carries(DISMISS_DISTANCE):
            if self._card.event["dismissible"]:
                self._feed.see_off(self._card.key)
            self._perform(Intent(Verb.DISMISS, self._card.event["id"]))

    def lifted(self) -> None:
        self._press(None)
        self._panel.thaw()

    def finished(self) -> None:
        if self._drag == "close":
            self._panel.reveal.settle(1)
        elif self._drag == "swipe" and self._feed.swipe.value:
            self._feed.swipe.settle(0)

    def _classify(self, gesture: Gesture) -> Literal["swipe", "scroll", "close"]:
        if gesture.axis == "x":
            return "swipe"
        in_feed = self._feed.area.holds(gesture.x, gesture.y)
        # Scrolling that runs into the end stops there; it takes another swipe to close.
        return (
            "close" if not in_feed or (gesture.dy < 0 and self._feed.viewport.at_end) else "scroll"
        )

    def _press(self, target: Target | None) -> None:
        box = target.box if target else None
        if box or self._panel.pressed:
            self._panel.pressed = box
            self._panel.damage()

    def _wheel(self, _: object, event: Any) -> bool:
        self._feed.halt()
        self._feed.scroll(event.delta_y * WHEEL_STEP)
        return True
