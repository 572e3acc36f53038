"""Waking the screen for an alert, and switching it off again if nobody comes.

A woken screen may be in a pocket or on a table, so the order matters:

1. If every output is off, ask the shade (the program that draws notifications) to show its glance,
   and wait until it has. The glance is a full-screen cover that hides whatever app was open, and
   takes the touches. If no shade is running, skip this step.
2. Simulate input. An idle manager such as swayidle then lights the screen, and later switches it
   off by its own timers.
3. If the screen is still off a moment later, no idle manager runs, so the broker lights it.
4. Only now ask the shade to report touches and keys. The compositor cannot tell simulated input
   from a person's, so listening earlier would let step 2 silence the alert's own ring.

The screen then counts as "woken", and the owner as away, until the owner leaves the glance, answers
a notification or presses a key binding. If the broker lit the screen in step 3 and nobody has come
when the alert is over, the broker switches the screen off. It does so only while the shade runs:
Sway's IPC does not report input, so without the shade somebody might be typing unnoticed.

The waking's state is kept in a file in the runtime folder, so that a restarted broker can resume.
"""

import asyncio
import contextlib
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ...base.tasks import spawn
from .session import Sway
from .shade import ShadeRemote

LIT_SECONDS = 15.0  # the least time that a woken screen stays on: enough to take it out of a pocket
IDLE_MANAGER_SECONDS = 1.0  # how long swayidle gets to light the screen before the broker does
# The wait before listening for input, as swayidle's `resume` command may simulate input too.
SETTLE_SECONDS = 0.5
# A `back` this soon after a waking is ignored: it is swayidle reacting to the simulated input.
ECHO_SECONDS = 10.0
# A woken screen that is still on after this long is taken to be in use.
LONGEST_WAKING_SECONDS = 600.0

_NOTE_VERSION = 1


class _Waking(NamedTuple):
    """One waking of the screen. Times are monotonic, so they stay valid if the broker restarts."""

    began: float = -math.inf
    lit_until: float = -math.inf
    lit_by_us: tuple[str, ...] = ()  # the outputs that the broker itself switched on


class Waker:
    def __init__(
        self, sway: Sway, shade: ShadeRemote, note: Path, is_watched: Callable[[], bool]
    ) -> None:
        self._sway = sway
        self._screen = sway.screen
        self._shade = shade
        self._note = note
        self._is_watched = is_watched
        self._loop = asyncio.get_running_loop()
        self._waking = _Waking()
        self._timer: asyncio.TimerHandle | None = None
        self._lighting = self._asked_again = self._ringing = False

    def resume(self) -> None:
        """Take over a waking that an earlier broker began under this same Sway."""
        with contextlib.suppress(OSError, ValueError, TypeError):
            version, run, began, lit_until, lit_by_us = json.loads(self._note.read_bytes())
            if (version, run) == (_NOTE_VERSION, self._sway.ipc.run):
                self._waking = _Waking(began, lit_until, tuple(lit_by_us))
                self._screen.set_woken(True)
                self._schedule_end()

    def wake(self, seconds: float) -> None:
        self._extend(max(seconds, LIT_SECONDS))
        if self._lighting:
            self._asked_again = True
        else:
            self._lighting = True
            self._screen.want_input(False)
            spawn(self._wake())

    def keep_lit(self) -> None:
        """Keep the screen on for longer, as somebody may be typing a password."""
        self._extend(LIT_SECONDS)

    def owner_is_back(self) -> None:
        if self._loop.time() > self._waking.began + ECHO_SECONDS:
            self._screen.owner_came()

    def follow(self, *, ringing: bool) -> None:
        """Update the request for input, and end a finished waking.

        Call this whenever the screen's state or the set of ringing events changes.
        """
        self._ringing = ringing
        self._screen.want_input((ringing or self._screen.woken) and not self._lighting)
        if self._timer and not self._screen.woken:
            self._timer.cancel()
            self._timer = None
            self._waking = self._waking._replace(lit_by_us=())
            self._note.unlink(missing_ok=True)

    async def _wake(self) -> None:
        screen = self._screen
        self._sway.connect()
        await screen.look()
        if (screen.lit or screen.dark) and not self._is_watched():
            await self._light()
        # Another cue may have come meanwhile, just after something switched the screen off again.
        while self._asked_again:
            self._asked_again = False
            await screen.look()
            if screen.is_off:
                await self._light()
        self._lighting = False
        self.follow(ringing=self._ringing)

    async def _light(self) -> None:
        screen = self._screen
        await self._begin()
        await screen.feign_activity()
        await asyncio.sleep(IDLE_MANAGER_SECONDS)
        await screen.look()
        if screen.is_off:
            if not screen.woken:  # the screen was on at first, and has just been switched off
                await self._begin()
            self._waking = self._waking._replace(lit_by_us=tuple(screen.dark))
            self._extend(LIT_SECONDS)
            await screen.switch(screen.dark, on=True)
        await asyncio.sleep(SETTLE_SECONDS)

    async def _begin(self) -> None:
        self._screen.set_woken(True)
        if self._screen.is_off:
            await self._shade.show_glance()
        self._waking = self._waking._replace(began=self._loop.time())
        self._schedule_end()

    def _extend(self, seconds: float) -> None:
        lit_until = max(self._waking.lit_until, self._loop.time() + seconds)
        self._waking = self._waking._replace(lit_until=lit_until)
        if self._timer:
            self._schedule_end()

    def _schedule_end(self) -> None:
        began, lit_until, lit_by_us = self._waking
        if self._timer:
            self._timer.cancel()
        end = lit_until if lit_by_us else began + LONGEST_WAKING_SECONDS
        self._timer = self._loop.call_at(end, self._nobody_came)
        with contextlib.suppress(OSError):  # a failed write must not stop the screen from waking
            self._note.write_text(json.dumps([_NOTE_VERSION, self._sway.ipc.run, *self._waking]))

    def _nobody_came(self) -> None:
        if not (outputs := list(self._waking.lit_by_us)):
            self._screen.set_woken(False)
            return
        self._waking = self._waking._replace(lit_by_us=())
        self._schedule_end()
        if self._screen.woken and self._shade.is_running():
            spawn(self._screen.switch(outputs, on=False))
