"""Passes touch and pointer events to the surface that they happen on."""

from collections.abc import Callable, Hashable
from typing import Any, Protocol

from .keyboard import Keyboard

_POINTER, _KEYBOARD, _TOUCH = 1, 2, 4  # wl_seat's capabilities
_LEFT_BUTTON, _RIGHT_BUTTON = 0x110, 0x111
_VERTICAL = 0
_ARROW = 1


class Listener(Protocol):
    """Receives a surface's input. A `contact` identifies one finger, or the pointer.

    Positions are in pixels of the board's display, and times in seconds on the compositor's clock.
    """

    def down(self, contact: Hashable, x: float, y: float, seconds: float) -> None: ...

    def move(self, contact: Hashable, x: float, y: float, seconds: float) -> None: ...

    def up(self, contact: Hashable, seconds: float | None) -> None:
        """The contact has lifted, or was cancelled if `seconds` is None."""

    def right_click(self) -> None: ...

    def hover(self, over: bool) -> None: ...

    def wheel(self, distance: float) -> None: ...

    def stop(self) -> None: ...


class Seat:
    """The input devices. Each surface's `user_data` holds its listener and its zoom."""

    def __init__(
        self, proxy: Any, cursor_shapes: Any, text_inputs: Any, changed: Callable[[], None]
    ) -> None:
        self.proxy = proxy
        self.serial = 0  # the serial of the latest press, which an activation token needs
        self.keyboard = Keyboard(text_inputs and text_inputs.get_text_input(proxy), self._pressed)
        self._cursor_shapes, self._changed = cursor_shapes, changed
        self._cursor: Any = None
        self._devices: dict[int, Any] = {}
        self._touched: dict[int, Any] = {}  # the surface on which each finger landed
        self._pointed: Any = None
        self._point = (0.0, 0.0)
        proxy.dispatcher["capabilities"] = self._capable

    @property
    def has_touchscreen(self) -> bool:
        return _TOUCH in self._devices

    def points_at(self, surface: Any) -> bool:
        return self._pointed is surface

    def forget(self, surface: Any) -> None:
        """Stop sending a surface the events of the fingers and the pointer that are on it now."""
        self._touched = {finger: on for finger, on in self._touched.items() if on is not surface}
        if self._pointed is surface:
            self._pointed = None

    def _capable(self, _: object, capabilities: int) -> None:
        getters = {_POINTER: self._pointer, _KEYBOARD: self._keyboard, _TOUCH: self._touch}
        for kind, get in getters.items():
            if capabilities & kind and kind not in self._devices:
                self._devices[kind] = get()
            elif not capabilities & kind and kind in self._devices:
                self._devices.pop(kind).release()
                ended = {_POINTER: self._left, _KEYBOARD: self.keyboard.stop, _TOUCH: self._cancel}
                ended[kind]()
        self._changed()

    def _pressed(self, serial: int) -> None:
        self.serial = serial

    def _keyboard(self) -> Any:
        device = self.proxy.get_keyboard()
        self.keyboard.attach(device)
        return device

    def _touch(self) -> Any:
        device = self.proxy.get_touch()
        device.dispatcher["down"] = self._finger_down
        device.dispatcher["motion"] = self._finger_moved
        device.dispatcher["up"] = self._finger_up
        device.dispatcher["cancel"] = self._cancel
        return device

    def _finger_down(
        self, _: object, serial: int, time: int, surface: Any, finger: int, x: float, y: float
    ) -> None:
        if surface and surface.user_data:
            self.serial, self._touched[finger] = serial, surface
            listener, zoom = surface.user_data
            listener.down(finger, x / zoom, y / zoom, time / 1000)

    def _finger_moved(self, _: object, time: int, finger: int, x: float, y: float) -> None:
        if surface := self._touched.get(finger):
            listener, zoom = surface.user_data
            listener.move(finger, x / zoom, y / zoom, time / 1000)

    def _finger_up(self, _: object, serial: int, time: int, finger: int) -> None:
        if surface := self._touched.pop(finger, None):
            surface.user_data[0].up(finger, time / 1000)

    def _cancel(self, *_: object) -> None:
        while self._touched:
            finger, surface = self._touched.popitem()
            surface.user_data[0].up(finger, None)

    def _pointer(self) -> Any:
        device = self.proxy.get_pointer()
        device.dispatcher["enter"] = self._entered
        device.dispatcher["leave"] = self._left
        device.dispatcher["motion"] = self._pointer_moved
        device.dispatcher["button"] = self._button
        device.dispatcher["axis"] = self._axis
        self._cursor = self._cursor_shapes and self._cursor_shapes.get_pointer(device)
        return device

    def _entered(self, _: object, serial: int, surface: Any, x: float, y: float) -> None:
        if surface and surface.user_data:
            self._pointed, zoom = surface, surface.user_data[1]
            self._point = x / zoom, y / zoom
            if self._cursor:
                self._cursor.set_shape(serial, _ARROW)

    def _left(self, *_: object) -> None:
        surface, self._pointed = self._pointed, None
        if surface:
            listener = surface.user_data[0]
            listener.up("pointer", None)
            listener.hover(False)

    def _pointer_moved(self, _: object, time: int, x: float, y: float) -> None:
        if self._pointed:
            listener, zoom = self._pointed.user_data
            self._point = x / zoom, y / zoom
            # Hovering keeps a banner from expiring, so it starts on motion and not on `enter`.
            # Otherwise a banner that appeared under a resting pointer would stay for ever.
            listener.hover(True)
            listener.move("pointer", *self._point, time / 1000)

    def _button(self, _: object, serial: int, time: int, button: int, is_down: int) -> None:
        if not self._pointed or button not in (_LEFT_BUTTON, _RIGHT_BUTTON):
            return
        listener = self._pointed.user_data[0]
        if not is_down:
            listener.up("pointer", time / 1000)
            return
        self.serial = serial
        listener.down("pointer", *self._point, time / 1000)
        if button == _RIGHT_BUTTON:
            listener.right_click()

    def _axis(self, _: object, time: int, axis: int, distance: float) -> None:
        if self._pointed and axis == _VERTICAL:
            self._pointed.user_data[0].wheel(distance)
