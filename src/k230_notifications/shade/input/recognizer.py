"""Contacts, from fingers or the pointer, as taps, long presses and drags."""

from collections.abc import Callable, Hashable
from typing import Protocol

from .gesture import HOLD_SECONDS, Gesture


class Countdown(Protocol):
    """A timer, as display/loop.py has. It is passed in, so that tests need no clock."""

    def start(self, seconds: float) -> None: ...

    def stop(self) -> None: ...


class Touchable:
    """What hears a recognizer. Subclasses override the methods that they need.

    After `landed` come any `dragged` or `held`, then `lifted`, then `tapped` or `swiped` if the
    contact ended as one, and last `finished`.
    """

    def landed(self, gesture: Gesture) -> None: ...

    def dragged(self, gesture: Gesture) -> None: ...

    def tapped(self, gesture: Gesture) -> None: ...

    def held(self, gesture: Gesture) -> bool:
        """A long press or a right click. Return False to let a long press end as a slow tap."""
        return False

    def swiped(self, gesture: Gesture) -> None:
        """A drag has ended, and was not cancelled."""

    def lifted(self) -> None: ...

    def finished(self) -> None: ...

    def hovered(self, over: bool) -> None: ...

    def wheeled(self, distance: float) -> None: ...


class Recognizer:
    """Follows the first finger down, and ignores others until it lifts."""

    def __init__(self, owner: Touchable, timer: Callable[[Callable[[], None]], Countdown]) -> None:
        self._owner = owner
        self._gesture: Gesture | None = None
        self._contact: Hashable = None
        self._others: set[Hashable] = set()  # fingers that are down, and ignored
        self._spent = False  # a long press was its outcome
        self._hold = timer(self.long_press)

    def down(self, contact: Hashable, x: float, y: float, seconds: float) -> None:
        if self._gesture and contact != self._contact:
            self._others.add(contact)
            self._gesture.crowded = True
            return
        self.up(contact, None)  # in case the compositor never told us that it lifted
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
        """Call after `down`. It is a long press at once, and never ends as a tap or a swipe."""
        if self._gesture:
            self._gesture.secondary = True
            self.long_press()
            self._spent = True

    def hover(self, over: bool) -> None:
        self._owner.hovered(over)

    def wheel(self, distance: float) -> None:
        self._owner.wheeled(distance)

    def stop(self) -> None:
        """Forget the contact, with no outcome."""
        self._hold.stop()
        self._gesture = None
