"""What a swipe does: on a banner, from the edge, in the open shade and on the glance."""

import math
from typing import Literal

from .gesture import Gesture

Drag = Literal["swipe", "scroll", "close"]

OPEN_DISTANCE = 120
CLOSE_DISTANCE = 120
DISMISS_DISTANCE = 180
# How far a sideways swipe must go to hide a banner. An upward swipe needs a quarter of this, since
# the screen ends just above the banner.
HIDE_DISTANCE = 120
RESISTANCE = 56  # the furthest that a card which cannot be dismissed follows a swipe
LEAVE_GLANCE_DISTANCE = 200
SLIDE_STRAY = 80  # how far above or below its line a finger may wander on a slider
SLIDE_SHARE = 0.9  # the fraction of a slider's travel that completes a slide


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
    to its end. The caller asks once for each drag. So scrolling stops at the end of the list, and
    it takes another swipe to close the shade.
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
    """How far a slider's knob has moved: 0 after a second finger, or straying up or down."""
    if gesture.crowded or gesture.furthest_dy > SLIDE_STRAY:
        return 0
    return max(0, min(travel, gesture.dx))


def completes_slide(gesture: Gesture, travel: float) -> bool:
    return slider_offset(gesture, travel) >= SLIDE_SHARE * travel
