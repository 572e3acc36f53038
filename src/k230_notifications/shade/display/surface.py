"""A Wayland layer-shell surface drawn with cairo, and how a frame gets to the screen.

The handheld has one slow core and no GPU. So a frame is drawn only when the compositor is ready for
it, and only the pixels that changed are painted.

A window object, such as `BannerWindow`, creates a `Surface` and gives it two functions:
`before_frame`, which lays out the window's contents, and `draw`, which paints that layout. A frame
goes like this:

1. Something changes, such as a notification or a finger's position. The window only notes that its
   layout is out of date, and calls `damage` with the rectangle that must be painted again.
2. `damage` schedules `_present` for the end of the current main loop callback, so that many changes
   make one frame.
3. `_present` calls `before_frame`, and then each function in `ticks`, which advance animations.
   These calls may damage more of the surface.
4. `_paint` takes whichever of the two pixel buffers the compositor is not reading. It calls `draw`,
   clipped to all that was damaged since that buffer was last painted, which may be frames ago.
5. `_present` commits the buffer, and asks for a frame callback: the compositor's signal that it has
   shown the frame. Until the callback comes, damage accumulates and nothing is drawn. So a flood of
   notifications is drawn no faster than the screen can show it.
6. When the callback comes, `_shown` calls the functions that were passed to `when_shown`. If there
   is new damage or a running animation, step 3 follows. Otherwise the surface uses no CPU.

Sway sends no frame callback while the output is off or, from Sway 1.8, while a lock screen covers
it. Drawing then stops at step 5. On a recent Sway, a callback is therefore evidence that the user
could see the surface. presence.py uses that evidence to tell whether the user is there, and
focus.py to avoid taking the keyboard from a lock screen.

`when_seen` is the stricter form of `when_shown`, for marking text as read. Before Sway 1.8 a
callback does not rule out a lock screen, so there `when_seen` never calls its function.

Callers give every length in pixels of the handheld's display, whatever the output. Multiplying by
`screen.zoom` gives the compositor's logical pixels, and by `screen.density` a buffer's pixels.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import cairo

from ..model.geometry import NOWHERE, Box, ScreenSize
from .buffers import Buffers
from .connection import WaylandClient
from .loop import defer
from .outputs import Output
from .protocols import BACKGROUND, BELOW_FULLSCREEN, OVERLAY
from .seat import Listener

EVERYTHING = Box(0, 0, 1 << 15, 1 << 15)
IGNORED_CONFIGURES = 32  # the most in a row; see `Surface._configured`


class Place(NamedTuple):
    """An output, and how to draw on it."""

    connection: WaylandClient
    output: Output | None  # None leaves the choice to the compositor
    screen: ScreenSize
    animations: bool
    closed: Callable[[], None]  # called when the compositor closes a surface on this output

    @property
    def name(self) -> str:
        """The output's name, such as DSI-1."""
        return self.output.name if self.output else ""


class Surface:
    """One layer-shell surface. Until `show` it is not mapped, and costs the compositor nothing.

    With a width or height of 0, the surface stretches between its anchors, in the space that bars
    and on-screen keyboards leave free.
    """

    def __init__(
        self,
        place: Place,
        name: str,
        draw: Callable[[Any], None],
        *,
        anchor: int,
        size: tuple[float, float] = (0, 0),
        over_bars: bool = False,
        buffers: Buffers | None = None,
    ) -> None:
        self.place, self.screen = place, place.screen
        self.alive = True
        self.visible = False
        self.bounds = NOWHERE  # the surface's box; empty until the compositor configures it
        self.on_resize: Callable[[], None] = lambda: None
        self.after_frame: Callable[[], None] = lambda: None  # called after each frame is committed
        self.before_frame: Callable[[], None] = lambda: None
        # Animation steps, called before each frame; frames keep coming while the list is not empty.
        self.ticks: list[Callable[[], None]] = []
        self._connection = connection = place.connection
        self._draw = draw
        self._own_buffers = buffers is None
        self._buffers = buffers or Buffers(connection.shm)
        self._buffers.on_release = self._schedule
        self._asked = self._in_units(size)
        self._granted: tuple[int, int] | None = None
        self._ignored = 0  # configure events since the last one that we acknowledged
        self._layer = BELOW_FULLSCREEN
        self._damage = self._opaque = NOWHERE
        self._input: tuple[Box, ...] | None = None
        self._wants_keyboard = False
        self._frame: Any = None  # the frame callback that we wait for
        self._witnesses: dict[Callable[[], None], None] = {}
        self._farewells: dict[Callable[[], None], None] = {}

        self.proxy = connection.compositor.create_surface()
        # If the output was just unplugged, let the compositor choose another. The program recreates
        # its surfaces shortly afterwards.
        output = place.output.proxy if place.output and not place.output.proxy.destroyed else None
        # Start below the overlay layer. Even an empty overlay surface makes Sway 1.7 composite a
        # fullscreen window, instead of sending the window's buffer straight to the display.
        self._role = role = connection.layer_shell.get_layer_surface(
            self.proxy, output, BELOW_FULLSCREEN, name
        )
        role.dispatcher["configure"] = self._configured
        role.dispatcher["closed"] = self._closed
        role.set_anchor(anchor)
        role.set_size(*self._asked)
        if over_bars:
            role.set_exclusive_zone(-1)
        if self.screen.scale != 1:
            self.proxy.set_buffer_scale(self.screen.scale)
        self._commit()

    def show(self, *, over_fullscreen: bool = True) -> None:
        # Before Sway 1.8 (no session lock protocol), a lock screen is in the overlay layer. Stay
        # out of that layer there, or this surface would cover the lock screen.
        in_overlay = over_fullscreen and self._connection.has_session_lock
        layer = OVERLAY if in_overlay else BELOW_FULLSCREEN
        if self.alive and (not self.visible or layer != self._layer):
            self.visible, self._layer = True, layer
            self._role.set_layer(layer)
            self.damage()

    def park(self) -> None:
        """Shrink to one clear pixel beneath all windows, until the next `show`.

        This takes a third of the requests that a new surface would. Unmapping is no cheaper, and is
        unsafe: acknowledging a configure event that was already on its way is a protocol error.
        """
        if self._frame:
            self._frame.destroy()
        self.visible, self._frame, self._witnesses = False, None, {}
        self._role.set_layer(BACKGROUND)
        if self._granted:  # a buffer before the first configure is a protocol error
            self.proxy.attach(self._buffers.blank(self.screen.scale), 0, 0)
        self._commit()
        for farewell in self._farewells:
            farewell()

    def listen(self, listener: Listener) -> None:
        self.proxy.user_data = listener, self.screen.zoom

    def stop_listening(self) -> None:
        """Take no more input, even from a finger that is already down."""
        if self.proxy.user_data:
            self._connection.seat.forget(self.proxy)
            self.proxy.user_data[0].stop()
            self.proxy.user_data = None

    def resize(self, width: float, height: float) -> None:
        if self.alive and (asked := self._in_units((width, height))) != self._asked:
            self._asked = asked
            self._role.set_size(*asked)
            self._measure()

    def damage(self, box: Box = EVERYTHING) -> None:
        self._damage = self._damage.joined(box)
        self._schedule()

    def when_shown(self, witness: Callable[[], None]) -> None:
        """Call `witness` once the compositor has shown the next frame."""
        self._witnesses[witness] = None
        self._schedule()

    def when_seen(self, witness: Callable[[], None]) -> None:
        """Like `when_shown`, for callers that need proof that the user could see the frame.

        Before Sway 1.8, frames continue under a lock screen, so `witness` is not called at all.
        """
        if self._connection.has_session_lock:
            self.when_shown(witness)

    def take_input(self, *boxes: Box) -> None:
        """From the next frame on, a touch outside these boxes goes to whatever is beneath."""
        if self.alive and boxes != self._input:
            self._input = boxes
            self._set_region(self.proxy.set_input_region, boxes)

    def promise_opaque(self, box: Box) -> None:
        """Promise that `draw` fills this box opaquely, so nothing below is drawn or cleared."""
        if self.alive and box != self._opaque:
            self._opaque = box
            # A zoomed box may only partly cover its edge pixels, so leave those out.
            inner = box if self.screen.zoom == 1 or box == self.bounds else box.inset(2, 2)
            self._set_region(self.proxy.set_opaque_region, (inner,) if inner.height > 0 else ())

    def take_keyboard(self, taken: bool) -> None:
        if self.alive and taken != self._wants_keyboard:
            self._wants_keyboard = taken
            self._role.set_keyboard_interactivity(int(taken))
            self._commit()

    def activation_token(self, then: Callable[[str | None], None]) -> None:
        """Get a token that lets an app raise its window. This surface must have the keyboard."""
        if not (activation := self._connection.activation) or not self.alive:
            then(None)
            return

        def done(_: object, text: str) -> None:
            self._connection.awaited.remove(token)
            token.destroy()
            then(text)

        seat, token = self._connection.seat, activation.get_activation_token()
        self._connection.awaited.append(token)
        token.dispatcher["done"] = done
        token.set_serial(seat.serial, seat.proxy)
        token.set_surface(self.proxy)
        token.commit()
        self._connection.flush()

    def when_gone(self, farewell: Callable[[], None]) -> None:
        """Call `farewell` each time that this surface is parked, and when it is destroyed."""
        self._farewells[farewell] = None

    def destroy(self) -> None:
        if not self.alive:
            return
        self.alive = self.visible = False
        self.stop_listening()
        for proxy in filter(None, (self._frame, self._role, self.proxy)):
            proxy.destroy()
        if self._own_buffers:
            self._buffers.free()
        self._connection.flush()
        while self._farewells:
            self._farewells.popitem()[0]()

    def _is_due(self) -> bool:
        is_wanted = self._damage.height or self._witnesses or self.ticks
        is_ready = self.visible and self._granted and not self._frame
        return bool(is_wanted and is_ready and not self._buffers.all_busy)

    def _schedule(self) -> None:
        if self._is_due():
            defer(self._present)

    def _present(self) -> None:
        if not self._is_due():
            return
        self.before_frame()
        for tick in list(self.ticks):
            tick()
        if self._damage.height:
            self._paint()
        witnesses, self._witnesses = self._witnesses, {}
        self._frame = self.proxy.frame()
        self._frame.dispatcher["done"] = lambda *_: self._shown(witnesses)
        self._commit()
        self.after_frame()

    def _commit(self) -> None:
        self.proxy.commit()
        self._connection.flush()

    def _paint(self) -> None:
        width, height = (length * self.screen.scale for length in self._size())
        whole, density = Box(0, 0, width, height), self.screen.density
        changed, self._damage = self._damage.in_pixels(density).within(whole), NOWHERE
        buffer = self._buffers.take(width, height, changed)
        canvas = cairo.Context(buffer.image)
        stale = buffer.stale.within(whole)
        canvas.rectangle(*stale)
        canvas.clip()
        if stale.within(self._opaque.in_pixels(density)) != stale:
            canvas.set_operator(cairo.OPERATOR_CLEAR)
            canvas.paint()
            canvas.set_operator(cairo.OPERATOR_OVER)
        canvas.scale(density, density)
        self._draw(canvas)
        buffer.stale, buffer.busy = NOWHERE, True
        self.proxy.attach(buffer.proxy, 0, 0)
        self.proxy.damage_buffer(*changed)

    def _shown(self, witnesses: Iterable[Callable[[], None]]) -> None:
        self._frame.destroy()
        self._frame = None
        for witness in witnesses:
            if self.alive:  # an earlier callback may have destroyed the surface
                witness()
        self._schedule()

    def _configured(self, role: Any, serial: int, width: int, height: int) -> None:
        # Sway configures every layer surface again whenever any one of them changes. A configure
        # that repeats our size needs no answer, but Sway stores each until a later one is answered.
        granted, self._ignored = (max(1, width), max(1, height)), self._ignored + 1
        if granted != self._granted or self._ignored > IGNORED_CONFIGURES:
            role.ack_configure(serial)
            self._granted, self._ignored = granted, 0
            self._measure()

    def _closed(self, _: object) -> None:
        self.destroy()
        self.place.closed()

    def _size(self) -> tuple[int, int]:
        assert self._granted
        return self._asked[0] or self._granted[0], self._asked[1] or self._granted[1]

    def _measure(self) -> None:
        if self._granted:
            bounds = Box(0, 0, *(length / self.screen.zoom for length in self._size()))
            if bounds != self.bounds:
                self.bounds = bounds
                self.on_resize()
                self.damage()

    def _in_units(self, size: tuple[float, float]) -> tuple[int, int]:
        width, height = (length and max(1, round(length * self.screen.zoom)) for length in size)
        return int(width), int(height)

    def _set_region(self, setter: Callable[[Any], None], boxes: tuple[Box, ...]) -> None:
        setter(self._connection.region([box.in_pixels(self.screen.zoom) for box in boxes]))
