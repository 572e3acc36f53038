"""A layer-shell window that is drawn by hand, in the lengths of the board's panel."""

import math
from collections.abc import Callable
from typing import Any

import cairo

from .geometry import Box
from .outputs import Output
from .toolkit import Gdk, Gtk, GtkLayerShell

Edge = GtkLayerShell.Edge
KeyboardMode = GtkLayerShell.KeyboardMode


class Surface:
    """It hangs from the top. Given no width or height, it fills what bars and keyboards leave."""

    def __init__(
        self,
        output: Output,
        name: str,
        draw: Callable[[Any], None],
        *,
        width: float | None = None,
        height: float | None = None,
    ) -> None:
        self.output = output
        self.alive = True
        self._draw = draw
        self._input: Box | None = None
        self.window = window = Gtk.Window(app_paintable=True)
        GtkLayerShell.init_for_window(window)
        GtkLayerShell.set_namespace(window, name)
        GtkLayerShell.set_monitor(window, output.monitor)
        GtkLayerShell.set_layer(window, GtkLayerShell.Layer.OVERLAY)
        GtkLayerShell.set_anchor(window, Edge.TOP, True)
        GtkLayerShell.set_anchor(window, Edge.BOTTOM, height is None)
        GtkLayerShell.set_anchor(window, Edge.LEFT, width is None)
        GtkLayerShell.set_anchor(window, Edge.RIGHT, width is None)
        window.set_size_request(*(round(n * output.zoom) if n else -1 for n in (width, height)))
        self._handlers = [(window, window.connect("draw", self._paint))]
        self._farewells: list[Callable[[], None]] = []
        self.connect(window, "destroy", self._destroyed)

    @property
    def bounds(self) -> Box:
        size, zoom = self.window.get_allocation(), self.output.zoom
        return Box(0, 0, size.width / zoom, size.height / zoom)

    def connect(self, widget: Any, signal: str, handler: Callable[..., object]) -> None:
        """Until the window goes. A handler left connected would keep its owner in memory."""
        self._handlers.append((widget, widget.connect(signal, handler)))

    def on_destroy(self, farewell: Callable[[], None]) -> None:
        self._farewells.append(farewell)

    def damage(self) -> None:
        """All of it: each frame has a new buffer, and copying a part costs more than drawing it."""
        self.window.queue_draw()

    def take_input(self, box: Box) -> None:
        """Outside this box, a touch goes to whatever is beneath. It holds from the next frame."""
        if box != self._input:
            self._input = box
            self.window.input_shape_combine_region(self._region(box))

    def promise_opaque(self, box: Box) -> None:
        """Spares the compositor from drawing what is beneath."""
        self.window.get_window().set_opaque_region(self._region(box))

    def take_keyboard(self, taken: bool) -> None:
        mode = KeyboardMode.EXCLUSIVE if taken else KeyboardMode.NONE
        GtkLayerShell.set_keyboard_mode(self.window, mode)
        Gdk.Display.get_default().flush()

    def overlap_bars(self) -> None:
        GtkLayerShell.set_exclusive_zone(self.window, -1)

    def pixels(self, box: Box) -> tuple[int, int, int, int]:
        zoom = self.output.zoom
        x, y = math.floor(box.x * zoom), math.floor(box.y * zoom)
        return x, y, math.ceil(box.right * zoom) - x, math.ceil(box.bottom * zoom) - y

    def _region(self, box: Box) -> Any:
        return cairo.Region(cairo.RectangleInt(*self.pixels(box)))

    def _paint(self, _: object, canvas: Any) -> bool:
        canvas.scale(self.output.zoom, self.output.zoom)
        self._draw(canvas)
        return True

    def _destroyed(self, _: object) -> None:
        self.alive = False
        for widget, handler in self._handlers:
            widget.disconnect(handler)
        for farewell in self._farewells:
            farewell()
