"""Takes the keyboard focus for a surface, but never while the screen is locked.

Whenever Sway rearranges its layers, it gives the keyboard to a layer surface that asks for it, even
while the session is locked (https://github.com/swaywm/sway/issues/8830). The password would then be
typed into our surface. Sway does not announce a lock, but two things reveal a lock: our surface
loses the keyboard when the lock starts, and gets no frame callbacks until the lock ends. So:

- A surface asks for the keyboard only after its first frame callback.
- Each time the surface gets the keyboard, keys are dropped until another frame callback has come.
  This catches a lock that began while no keyboard was attached, when there was no focus to lose.
- If the surface loses the keyboard, or waits too long for a frame callback, its `KeyboardFocus`
  ends and never asks for the keyboard again.
"""

from collections.abc import Callable

from .keyboard import Typist
from .loop import Timer
from .surface import Surface

# How long the compositor may take to show a frame. Sending the frame starts the wait afresh, so
# our own drawing does not count: the first drawing loads the fonts, which is slow on the board.
FRAME_PATIENCE_SECONDS = 5.0


class KeyboardFocus:
    """Passes keys to `typist` while the surface is visible and has the keyboard.

    Calls `lost` if the surface loses the keyboard, or gets no frame callback in time.
    """

    def __init__(self, surface: Surface, typist: Typist, lost: Callable[[], None]) -> None:
        self._surface, self._typist, self._lost = surface, typist, lost
        self._keyboard = surface.place.connection.seat.keyboard
        self._released = self._had_keyboard = False
        self._no_frame = Timer(self._give_up)
        self._keyboard.send_to(None)
        self._keyboard.focus_watchers[surface.proxy] = self._focus_changed
        self._is_waiting = True
        surface.after_frame = self._frame_sent
        surface.when_gone(self.release)
        surface.when_shown(self._frame_shown)

    def release(self) -> None:
        if not self._released:
            self._released = True
            self._no_frame.stop()
            del self._keyboard.focus_watchers[self._surface.proxy]
            self._keyboard.send_to(None)
            self._surface.take_keyboard(False)

    def _await_frame(self) -> None:
        self._is_waiting = True
        self._keyboard.send_to(None)
        self._no_frame.start(FRAME_PATIENCE_SECONDS)
        self._surface.when_shown(self._frame_shown)

    def _frame_sent(self) -> None:
        if self._is_waiting and not self._released:
            self._no_frame.start(FRAME_PATIENCE_SECONDS)

    def _frame_shown(self) -> None:
        if not self._released:
            self._is_waiting = False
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
            # We never had the keyboard, so this is no loss. The surface gave up an earlier focus
            # while the output was off, and Sway sends that `leave` only once the output is on
            # again.
            self._await_frame()

    def _give_up(self) -> None:
        self.release()
        self._lost()
