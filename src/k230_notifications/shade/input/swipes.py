"""What a swipe does: on a banner, from the edge, and in the open shade."""

import math
from typing import Literal

from .gesture import Gesture

Drag = Literal["swipe", "scroll", "close"]

OPEN_DISTANCE = 120
CLOSE_DISTANCE = 120
DISMISS_DISTANCE = 180
HIDE_DISTANCE = 120  # sideways; upward there is only a quarter of the room
RESISTANCE = 56  # the furthest that an ongoing card gives


def pulls_shade(gesture: Gesture) -> bool:
    return gesture.axis == "y" and gesture.dy > 0


def opens_shade(gesture: Gesture) -> bool:
    return pulls_shade(gesture) and gesture.carries(OPEN_DISTANCE)


def hides_banner(gesture: Gesture) -> bool:
    if gesture.axis == "x":
        return gesture.carries(HIDE_DISTANCE)
    return gesture.dy < 0 and gesture.carries(HIDE_DISTANCE / 4)


def drag_in_shade(gesture: Gesture, *, in_feed: bool, at_end: bool) -> Drag:
    """Decided once, so scrolling that runs into the end stops there; the next swipe closes."""
    if gesture.axis == "x":
        return "swipe"
    return "close" if not in_feed or (gesture.dy < 0 and at_end) else "scroll"


def closes_shade(gesture: Gesture) -> bool:
    return gesture.dy < 0 and gesture.carries(CLOSE_DISTANCE)


def dismisses_card(gesture: Gesture) -> bool:
    return gesture.carries(DISMISS_DISTANCE)


def card_offset(gesture: Gesture, *, dismissible: bool) -> float:
    return gesture.dx if dismissible else RESISTANCE * math.tanh(gesture.dx / 200)
