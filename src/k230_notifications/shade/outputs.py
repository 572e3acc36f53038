"""The output that the banner and the shade are on."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from .config import Config
from .geometry import DESKTOP_ZOOM, PANEL_WIDTH, is_handheld
from .timer import Timer
from .toolkit import Gdk

SETTLE_SECONDS = 0.05  # a change of mode arrives as several signals


class Output(NamedTuple):
    monitor: Any
    width: float  # in our lengths
    height: float
    zoom: float
    scale: int
    handheld: bool
    animations: bool


class Outputs:
    """Calls `changed` when outputs come, go, turn or change scale."""

    def __init__(self, config: Config, changed: Callable[[], None]) -> None:
        self._config = config
        self._display = Gdk.Display.get_default()
        self._settled = Timer(changed)
        self._display.connect("monitor-added", self._added)
        self._display.connect("monitor-removed", self.recheck)
        for monitor in self._monitors():
            monitor.connect("notify", self.recheck)

    def recheck(self, *_: object) -> None:
        self._settled.start(SETTLE_SECONDS)

    def chosen(self) -> Output | None:
        """The configured output if it is there, else the first."""
        if not (monitors := self._monitors()):
            return None
        screen = self._display.get_default_screen()
        # GTK 3 has no other way to a connector's name.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            named = {screen.get_monitor_plug_name(n): each for n, each in enumerate(monitors)}
        monitor = named.get(self._config.output or "", monitors[0])
        area = monitor.get_geometry()
        size = area.width, area.height
        if not min(size):
            return None
        handheld = is_handheld(size, (monitor.get_width_mm(), monitor.get_height_mm()))
        zoom = self._config.zoom or (min(size) / PANEL_WIDTH if handheld else DESKTOP_ZOOM)
        scale = monitor.get_scale_factor()
        width, height = area.width / zoom, area.height / zoom
        return Output(monitor, width, height, zoom, scale, handheld, self._config.animations)

    def _monitors(self) -> list[Any]:
        return [self._display.get_monitor(n) for n in range(self._display.get_n_monitors())]

    def _added(self, _: object, monitor: Any) -> None:
        monitor.connect("notify", self.recheck)
        self.recheck()
