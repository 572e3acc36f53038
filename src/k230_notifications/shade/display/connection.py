"""The connection to the compositor, on GLib's loop."""

from collections.abc import Callable
from typing import Any

from ...base.program import Failure
from ..model.geometry import Box
from . import protocols
from .clipboard import Clipboard
from .loop import Reader
from .outputs import Outputs
from .protocols import Display, wayland
from .seat import Seat


class WaylandClient:
    """Our connection, and the compositor's globals that we use.

    It calls `changed` when outputs or the touchscreen come, go or change, and `lost` when the
    compositor has gone.
    """

    def __init__(self, changed: Callable[[], None], lost: Callable[[], None]) -> None:
        self._display: Any = Display()
        try:
            self._display.connect()
        except ValueError as error:
            raise Failure(
                "cannot reach a Wayland compositor; start Sway, or set WAYLAND_DISPLAY"
            ) from error
        self._lost = lost
        self._offered: dict[str, tuple[int, int]] = {}
        # Objects whose `done` event is still to come. They are kept here because pywayland destroys
        # an object that nothing refers to.
        self.awaited: list[Any] = []
        self.outputs = Outputs(changed)
        self._registry = self._display.get_registry()
        self._registry.dispatcher["global"] = self._announced
        self._registry.dispatcher["global_remove"] = lambda _, name: self.outputs.remove(name)
        self._display.roundtrip()

        self.compositor = self._require(wayland.WlCompositor, 4)
        self._region = self.compositor.create_region()
        self._region_boxes: list[Box] = []
        self.shm = self._require(wayland.WlShm, 1)
        self.layer_shell = self._require(protocols.LayerShell, 2)
        self.outputs.describe_with(self._require(protocols.XdgOutputs, 2))
        self.activation = self._bind(protocols.Activation, 1)
        self._idle = self._bind(protocols.IdleNotifier, 1)
        self._kde_idle = self._bind(protocols.KdeIdleNotifier, 1)
        # Sway has this protocol from 1.8. Without it, a lock screen is an ordinary layer surface,
        # which does not stop our frame callbacks.
        self.has_session_lock = "ext_session_lock_manager_v1" in self._offered
        self.seat = Seat(
            self._require(wayland.WlSeat, 5),
            self._bind(protocols.CursorShapes, 1),
            self._bind(protocols.TextInputs, 1),
            changed,
        )
        devices = self._require(wayland.WlDataDeviceManager, 2)
        self.clipboard = Clipboard(devices, self.seat, self.flush)
        self._display.roundtrip()
        self._reader = Reader(self._display.get_fd(), self._dispatch)

    def watch_idleness(self, seconds: float) -> Any:
        """Return an object that emits `idled` after `seconds` without input, and then `resumed`.

        Returns None if the compositor has no idle protocol.
        """
        milliseconds = round(1000 * seconds)
        if self._idle:
            return self._idle.get_idle_notification(milliseconds, self.seat.proxy)
        return self._kde_idle and self._kde_idle.get_idle_timeout(self.seat.proxy, milliseconds)

    def after_roundtrip(self, then: Callable[[], None]) -> None:
        """Call `then` once the compositor has handled every request that we have sent."""

        def done(*_: object) -> None:
            self.awaited.remove(callback)
            callback.destroy()
            then()

        callback = self._display.sync()
        callback.dispatcher["done"] = done
        self.awaited.append(callback)
        self.flush()

    def region(self, boxes: list[Box]) -> Any:
        """Return a region made of these boxes, which is valid until the next call.

        The last region is reused if it fits, as one banner is usually the size of the one before.
        """
        if boxes != self._region_boxes:
            self._region.destroy()
            self._region, self._region_boxes = self.compositor.create_region(), boxes
            for box in boxes:
                self._region.add(*box)
        return self._region

    def flush(self) -> None:
        self._display.flush()

    def close(self) -> None:
        self._reader.stop()
        self._display.disconnect()

    def _dispatch(self) -> None:
        try:
            self._display.read()
            self._display.dispatch()
        except RuntimeError:
            self._reader.stop()
            self._lost()
        self._display.flush()

    def _announced(self, registry: Any, name: int, interface: str, version: int) -> None:
        if interface == "wl_output":
            self.outputs.add(name, registry.bind(name, wayland.WlOutput, 3))
        else:
            self._offered.setdefault(interface, (name, version))

    def _bind(self, interface: Any, version: int) -> Any:
        name, offered = self._offered.get(interface.name, (0, 0))
        return self._registry.bind(name, interface, version) if offered >= version else None

    def _require(self, interface: Any, version: int) -> Any:
        if bound := self._bind(interface, version):
            return bound
        raise Failure(f"this compositor has no {interface.name}; use one that does, such as Sway")
