"""Recognizes taps, long presses and drags in contacts (touches and pointer button presses)."""

from collections.abc import Callable, Hashable
from typing import Protocol

from .gesture import HOLD_SECONDS, Gesture


class Countdown(Protocol):
    """The interface of `Timer` in display/loop.py. It is passed in, so that tests need no clock."""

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
    """Follows the first finger down, and ignores others until it lifts.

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
