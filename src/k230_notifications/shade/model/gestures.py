"""Turns touches and clicks into gestures, and decides what each swipe does.

A contact is a finger on the screen or a pressed pointer button. A `Recognizer` follows one contact
at a time, records its path in a `Gesture`, and reports taps, long presses and drags to a window (a
`Touchable`). The window then asks the functions at the end of this module whether a swipe went far
or fast enough. Distances are in pixels of the board's display.
"""

import math
from collections import deque
from collections.abc import Callable, Hashable
from typing import Literal, Protocol

SLOP = 18  # pixels that a touch may move and still be a tap; a resting thumb wanders about 1.4 mm
FLICK_SPEED = 700  # a faster swipe is a flick; in pixels a second
HOLD_SECONDS = 0.5
SPEED_WINDOW_SECONDS = 0.1

OPEN_DISTANCE = 120
CLOSE_DISTANCE = 120
DISMISS_DISTANCE = 180
# How far a sideways swipe must go to hide a banner. An upward swipe needs a quarter of this, since
# the screen ends just above the banner.
HIDE_DISTANCE = 120
RESISTANCE = 56  # how far a swipe can drag a card that cannot be dismissed
LEAVE_GLANCE_DISTANCE = 200
SLIDE_STRAY = 80  # how far above or below its line a finger may wander on a slider
SLIDE_SHARE = 0.9  # the fraction of a slider's travel that completes a slide

Drag = Literal["swipe", "scroll", "close"]


class Gesture:
    """Where a contact (a finger or a pointer button) landed, how far it has moved, and how fast."""

    def __init__(self, x: float, y: float, seconds: float) -> None:
        self.x, self.y = x, y  # where the contact landed
        self.dx = self.dy = 0.0
        self.secondary = False  # a right click
        self.crowded = False  # another finger was down too, which suggests cloth or a palm
        self.furthest_dy = 0.0  # the contact's greatest vertical distance from where it landed
        self.axis: Literal["x", "y"] | None = None  # set once the contact moves further than SLOP
        self._trail = deque([(seconds, 0.0, 0.0)])

    def move(self, x: float, y: float, seconds: float) -> None:
        self.dx, self.dy = x - self.x, y - self.y
        self.furthest_dy = max(self.furthest_dy, abs(self.dy))
        if self.axis is None and max(abs(self.dx), abs(self.dy)) > SLOP:
            self.axis = "x" if abs(self.dx) > abs(self.dy) else "y"
        self._trail.append((seconds, self.dx, self.dy))
        # Drop points too old to count for `speed`, but keep the newest of them: a slow device may
        # report no other point to measure from.
        while len(self._trail) > 2 and seconds - self._trail[1][0] > SPEED_WINDOW_SECONDS:
            self._trail.popleft()

    def lift(self, seconds: float) -> None:
        """End the gesture. If the finger rested before it lifted, the speed is then 0."""
        if seconds - self._trail[-1][0] > SPEED_WINDOW_SECONDS:
            self._trail = deque([(seconds, self.dx, self.dy)])

    @property
    def distance(self) -> float:
        return self.dx if self.axis == "x" else self.dy

    @property
    def speed(self) -> float:
        """The recent speed along the gesture's axis, in pixels a second."""
        (began, x0, y0), (ended, x1, y1) = self._trail[0], self._trail[-1]
        moved = x1 - x0 if self.axis == "x" else y1 - y0
        return moved / (ended - began) if ended > began else 0.0

    def carries(self, distance: float) -> bool:
        """Whether the swipe is complete: flicked onward, or moved `distance` with no flick back."""
        if abs(self.speed) > FLICK_SPEED:
            return self.speed * self.distance > 0 and abs(self.distance) > 2 * SLOP
        return abs(self.distance) >= distance


class Countdown(Protocol):
    """The interface of display/loop.py's `Timer`. Tests pass in a fake, and so need no clock."""

    def start(self, seconds: float) -> None: ...

    def stop(self) -> None: ...


class Touchable:
    """Receives the gestures from a `Recognizer`. Subclasses override the methods that they need.

    After `landed` come any `dragged` or `held`, then `lifted`, then `tapped` or `swiped` if the
    contact ended as a tap or a swipe, and last `finished`.
    """

    def landed(self, gesture: Gesture) -> None: ...

    def dragged(self, gesture: Gesture) -> None: ...

    def tapped(self, gesture: Gesture) -> None: ...

    def held(self, gesture: Gesture) -> bool:
        """Handle a long press or a right click. Return False to let a long press end as a tap."""
        return False

    def swiped(self, gesture: Gesture) -> None:
        """A drag has ended, and was not cancelled."""

    def lifted(self) -> None: ...

    def finished(self) -> None: ...

    def hovered(self, over: bool) -> None: ...

    def wheeled(self, distance: float) -> None: ...


class Recognizer:
    """Follows the first finger down, and ignores other fingers until the first one lifts.

    `owner` is the object that receives the gestures, usually a window.
    """

    def __init__(self, owner: Touchable, timer: Callable[[Callable[[], None]], Countdown]) -> None:
        self._owner = owner
        self._gesture: Gesture | None = None
        self._contact: Hashable = None
        self._others: set[Hashable] = set()  # fingers that are down, and ignored
        # The gesture was handled as a long press, so it will not end as a tap or a swipe.
        self._spent = False
        self._hold = timer(self.long_press)

    def down(self, contact: Hashable, x: float, y: float, seconds: float) -> None:
        if self._gesture and contact != self._contact:
            self._others.add(contact)
            self._gesture.crowded = True
            return
        self.up(contact, None)  # cancel this contact's last gesture, if its release never came
        self._gesture, self._contact, self._spent = Gesture(x, y, seconds), contact, False
        self._gesture.crowded = bool(self._others)
        self._hold.start(HOLD_SECONDS)
        self._owner.landed(self._gesture)

    def move(self, contact: Hashable, x: float, y: float, seconds: float) -> None:
        if self._gesture and contact == self._contact and not self._spent:
            self._gesture.move(x, y, seconds)
            if self._gesture.axis:
                self._hold.stop()
                self._owner.dragged(self._gesture)

    def up(self, contact: Hashable, seconds: float | None) -> None:
        """The contact has lifted, or was cancelled if `seconds` is None."""
        self._others.discard(contact)
        if not self._gesture or contact != self._contact:
            return
        gesture, self._gesture = self._gesture, None
        self._hold.stop()
        self._owner.lifted()
        if seconds is not None and not self._spent:
            gesture.lift(seconds)
            (self._owner.swiped if gesture.axis else self._owner.tapped)(gesture)
        self._owner.finished()

    def long_press(self) -> None:
        self._hold.stop()
        if self._gesture and not self._spent:
            self._spent = self._owner.held(self._gesture)

    def right_click(self) -> None:
        """Treat the contact as a long press at once, never a tap or a swipe. Call after `down`."""
        if self._gesture:
            self._gesture.secondary = True
            self.long_press()
            self._spent = True

    def hover(self, over: bool) -> None:
        self._owner.hovered(over)

    def wheel(self, distance: float) -> None:
        self._owner.wheeled(distance)

    def stop(self) -> None:
        """Drop the current gesture without reporting its end."""
        self._hold.stop()
        self._gesture = None


def pulls_shade(gesture: Gesture) -> bool:
    return gesture.axis == "y" and gesture.dy > 0


def opens_shade(gesture: Gesture) -> bool:
    return pulls_shade(gesture) and gesture.carries(OPEN_DISTANCE)


def hides_banner(gesture: Gesture) -> bool:
    if gesture.axis == "x":
        return gesture.carries(HIDE_DISTANCE)
    return gesture.dy < 0 and gesture.carries(HIDE_DISTANCE / 4)


def drag_in_shade(gesture: Gesture, *, in_feed: bool, at_end: bool) -> Drag:
    """What a drag in the open shade does.

    `in_feed` says that the drag began in the scrolling list, and `at_end` that the list is scrolled
    to its end. The caller asks only as a drag begins, so a drag that scrolls to the end of the list
    does not go on to close the shade.
    """
    if gesture.axis == "x":
        return "swipe"
    return "close" if not in_feed or (gesture.dy < 0 and at_end) else "scroll"


def closes_shade(gesture: Gesture) -> bool:
    return gesture.dy < 0 and gesture.carries(CLOSE_DISTANCE)


def dismisses_card(gesture: Gesture) -> bool:
    return gesture.carries(DISMISS_DISTANCE)


def card_offset(gesture: Gesture, *, dismissible: bool) -> float:
    return gesture.dx if dismissible else RESISTANCE * math.tanh(gesture.dx / 200)


def leaves_glance(gesture: Gesture) -> bool:
    """Whether a swipe ends the glance: one finger, far and fairly straight up, at any speed."""
    is_straight = abs(gesture.dx) <= -gesture.dy / 2
    return not gesture.crowded and is_straight and -gesture.dy >= LEAVE_GLANCE_DISTANCE


def slider_offset(gesture: Gesture, travel: float) -> float:
    """Return a slider knob's offset, or 0 if a second finger touched or the drag left its line."""
    if gesture.crowded or gesture.furthest_dy > SLIDE_STRAY:
        return 0
    return max(0, min(travel, gesture.dx))


def completes_slide(gesture: Gesture, travel: float) -> bool:
    return slider_offset(gesture, travel) >= SLIDE_SHARE * travel
