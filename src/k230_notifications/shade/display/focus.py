"""Holds the keyboard for a surface, and never under a lock screen.

Sway gives the keyboard to a layer surface that asks for it even while the session is locked,
whenever it arranges layers again (https://github.com/swaywm/sway/issues/8830). The password would
then come to us. Sway does not announce a lock, but two things betray it: our surface loses the
keyboard when the lock starts, and it gets no frame callbacks until the lock ends. So:

- A surface asks for the keyboard only after its first frame callback.
- Each time the keyboard comes, keys are dropped until another frame callback has come too. This
  covers a lock that began while the seat had no keyboard to lose.
- A surface that loses the keyboard, or waits too long for a frame callback, gives up for good.
"""

from collections.abc import Callable

from .keyboard import Typist
from .loop import Timer
from .surface import Surface

# Long enough for a busy slow core to draw a whole screen.
FRAME_PATIENCE_SECONDS = 5.0


class KeyboardFocus:
    """Passes keys to `typist` while the surface is in view. Calls `lost` when it no longer is."""

    def __init__(self, surface: Surface, typist: Typist, lost: Callable[[], None]) -> None:
        self._surface, self._typist, self._lost = surface, typist, lost
        self._keyboard = surface.place.connection.seat.keyboard
        self._released = self._had_keyboard = False
        self._no_frame = Timer(self._give_up)
        self._keyboard.focus_watchers[surface.proxy] = self._focus_changed
        surface.on_destroy(self.release)
        self._await_frame()

    def release(self) -> None:
        if not self._released:
            self._released = True
            self._no_frame.stop()
            del self._keyboard.focus_watchers[self._surface.proxy]
            self._keyboard.send_to(None)
            self._surface.take_keyboard(False)

    def _await_frame(self) -> None:
        self._keyboard.send_to(None)
        self._no_frame.start(FRAME_PATIENCE_SECONDS)
        self._surface.when_shown(self._frame_shown)

    def _frame_shown(self) -> None:
        if not self._released:
            self._no_frame.stop()
            self._keyboard.send_to(self._typist)
            self._surface.take_keyboard(True)

    def _focus_changed(self, has_keyboard: bool) -> None:
        if has_keyboard:
            self._had_keyboard = True
            self._await_frame()
        elif self._had_keyboard:
            self._give_up()
        else:
            # The surface gave the keyboard back in the dark, and Sway tells us only once it is lit.
            self._await_frame()

    def _give_up(self) -> None:
        self.release()
        self._lost()
