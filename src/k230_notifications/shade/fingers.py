"""GDK's touch and pointer events, as gestures."""

from typing import Any

from .gesture import HOLD_SECONDS, Gesture
from .surface import Surface
from .timer import Timer
from .toolkit import Gdk

_Kind = Gdk.EventType
_Mask = Gdk.EventMask
_WANTED = (
    _Mask.TOUCH_MASK
    | _Mask.BUTTON_PRESS_MASK
    | _Mask.BUTTON_RELEASE_MASK
    | _Mask.BUTTON_MOTION_MASK
)


class Touchable:
    """Each `landed` is followed by one `lifted`, then any outcome, then `finished`."""

    def landed(self, gesture: Gesture) -> None: ...

    def dragged(self, gesture: Gesture) -> None: ...

    def tapped(self, gesture: Gesture) -> None: ...

    def held(self, gesture: Gesture) -> None:
        """A long press, or a click of the secondary button."""

    def swiped(self, gesture: Gesture) -> None:
        """A drag has ended, and was not cancelled."""

    def lifted(self) -> None: ...

    def finished(self) -> None: ...


class Fingers:
    """Follows the first finger down, and ignores others until it lifts."""

    def __init__(self, surface: Surface, widget: Any, owner: Touchable) -> None:
        self._surface, self._owner = surface, owner
        self._gesture: Gesture | None = None
        self._contact: object = None
        self._spent = False
        self._hold = Timer(self._held)
        widget.add_events(_WANTED)
        surface.connect(widget, "touch-event", self._touch)
        surface.connect(widget, "button-press-event", self._button)
        surface.connect(widget, "button-release-event", self._button)
        surface.connect(widget, "motion-notify-event", self._motion)
        surface.on_destroy(self._hold.stop)

    def _touch(self, _: object, event: Any) -> bool:
        # PyGObject wraps a sequence anew each time, so its address is what stays the same.
        contact = repr(event.get_event_sequence()).rpartition(" at ")[2]
        if event.type == _Kind.TOUCH_BEGIN:
            self._land(contact, event.touch)
        elif event.type == _Kind.TOUCH_UPDATE:
            self._move(contact, event.touch)
        else:
            self._lift(contact, event.touch, cancelled=event.type == _Kind.TOUCH_CANCEL)
        return True

    def _button(self, _: object, event: Any) -> bool:
        if event.type == _Kind.BUTTON_PRESS:
            self._land("pointer", event)
            if event.button == Gdk.BUTTON_SECONDARY:
                self._held()
        elif event.type == _Kind.BUTTON_RELEASE:
            self._lift("pointer", event, cancelled=False)
        return True

    def _motion(self, _: object, event: Any) -> bool:
        self._move("pointer", event)
        return True

    def _land(self, contact: object, event: Any) -> None:
        if self._gesture and contact != self._contact:
            return
        if self._gesture:  # the compositor never told us that it lifted
            self._owner.lifted()
            self._owner.finished()
        self._gesture, self._contact, self._spent = Gesture(*self._point(event)), contact, False
        self._hold.start(HOLD_SECONDS)
        self._owner.landed(self._gesture)

    def _move(self, contact: object, event: Any) -> None:
        if self._gesture and contact == self._contact:
            self._gesture.move(*self._point(event))
            if self._gesture.axis:
                self._hold.stop()
                self._owner.dragged(self._gesture)

    def _held(self) -> None:
        self._hold.stop()
        if self._gesture and not self._spent:
            self._spent = True
            self._owner.held(self._gesture)

    def _lift(self, contact: object, event: Any, *, cancelled: bool) -> None:
        if not self._gesture or contact != self._contact:
            return
        gesture, self._gesture = self._gesture, None
        self._hold.stop()
        gesture.lift(event.time / 1000)
        self._owner.lifted()
        if gesture.axis and not cancelled:
            self._owner.swiped(gesture)
        elif not cancelled and not self._spent:
            self._owner.tapped(gesture)
        if self._surface.alive:
            self._owner.finished()

    def _point(self, event: Any) -> tuple[float, float, float]:
        zoom = self._surface.output.zoom
        return event.x / zoom, event.y / zoom, event.time / 1000
