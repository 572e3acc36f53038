"""The compositor's outputs."""

from collections.abc import Callable
from typing import Any

from ..model.geometry import ScreenSize, measure_screen


class Output:
    """One monitor or panel: its name, and its size in the compositor's units."""

    def __init__(self, proxy: Any, changed: Callable[[], None]) -> None:
        self.proxy = proxy
        self.name = ""
        self.size = (0, 0)
        self._millimetres = (0, 0)
        self._scale = 1
        self._details: Any = None
        self._changed = changed
        proxy.dispatcher["geometry"] = self._measured
        proxy.dispatcher["scale"] = lambda _, scale: setattr(self, "_scale", scale)
        proxy.dispatcher["done"] = lambda _: changed()

    def screen(self, zoom: float | None) -> ScreenSize:
        return measure_screen(self.size, self._millimetres, self._scale, zoom)

    def describe_with(self, xdg_outputs: Any) -> None:
        """Ask xdg-output for the size, since wl_output ignores a fractional scale."""
        self._details = details = xdg_outputs.get_xdg_output(self.proxy)
        details.dispatcher["logical_size"] = lambda _, *size: setattr(self, "size", size)
        details.dispatcher["name"] = lambda _, name: setattr(self, "name", name)
        details.dispatcher["done"] = lambda _: self._changed()

    def release(self) -> None:
        self._details.destroy()
        self.proxy.release()

    def _measured(self, _: object, x: int, y: int, width: int, height: int, *rest: object) -> None:
        self._millimetres = width, height


class Outputs:
    """All outputs, by their number in the registry. Calls `changed` when any of them changes."""

    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._outputs: dict[int, Output] = {}
        self._xdg_outputs: Any = None

    def usable(self) -> list[Output]:
        return [output for output in self._outputs.values() if min(output.size) > 0]

    def describe_with(self, xdg_outputs: Any) -> None:
        self._xdg_outputs = xdg_outputs
        for output in self._outputs.values():
            output.describe_with(xdg_outputs)

    def add(self, name: int, proxy: Any) -> None:
        self._outputs[name] = output = Output(proxy, self._changed)
        if self._xdg_outputs:
            output.describe_with(self._xdg_outputs)

    def remove(self, name: int) -> None:
        if output := self._outputs.pop(name, None):
            output.release()
            self._changed()
