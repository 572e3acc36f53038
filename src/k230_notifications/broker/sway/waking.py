"""Waking the screen for a cue, and switching it off again if nobody comes.

A woken screen may be in a pocket or on a table, so the order matters:

1. If every output is off, ask the shade to put up its glance, and wait until it has. The glance
   hides whatever app was open, and takes the touches. With no shade, go straight on.
2. Feign activity. An idle manager such as swayidle then lights the screen, and later switches it
   off by its own timers.
3. If the screen is still off a moment later, no idle manager runs, and we light it ourselves.
4. Only now ask the shade to report touches and keys. The compositor cannot tell our feigned
   activity from a person's, so listening earlier would let the waking silence its own ring.

The screen stays "woken", and the owner away, until they come: they leave the glance, answer a
notification or press a key binding. If we lit the screen and nobody has come when the cue is over,
we switch it off. That needs the shade, since Sway's IPC does not report input: without the shade
somebody may be typing, and the screen stays on.

A note in the runtime folder lets a restarted broker carry on where this one stopped.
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

LIT_SECONDS = 15.0  # at least: long enough to take the device out of a pocket
IDLE_MANAGER_SECONDS = 1.0  # for swayidle to light the screen, before we do
SETTLE_SECONDS = 0.5  # for swayidle's own `resume` command, which may feign activity too
ECHO_SECONDS = 10.0  # a `back` this soon after a waking is swayidle's answer to that waking
LONGEST_WAKING_SECONDS = 600.0  # a screen that is still lit after this has somebody using it

_NOTE_VERSION = 1


class _Waking(NamedTuple):
    """Its times are on the event loop's clock, which all processes share until a reboot."""

    began: float = -math.inf
    lit_until: float = -math.inf
    lit_by_us: tuple[str, ...] = ()  # outputs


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
        """Somebody may be typing a password, so give them time."""
        self._extend(LIT_SECONDS)

    def owner_is_back(self) -> None:
        if self._loop.time() > self._waking.began + ECHO_SECONDS:
            self._screen.owner_came()

    def follow(self, *, ringing: bool) -> None:
        """Call after each change to the screen or to what rings."""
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
            if not screen.woken:  # it was lit, and has just been switched off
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
        with contextlib.suppress(OSError):  # a full folder must not keep an alarm in the dark
            self._note.write_text(json.dumps([_NOTE_VERSION, self._sway.ipc.run, *self._waking]))

    def _nobody_came(self) -> None:
        if not (outputs := list(self._waking.lit_by_us)):
            self._screen.set_woken(False)
            return
        self._waking = self._waking._replace(lit_by_us=())
        self._schedule_end()
        if self._screen.woken and self._shade.is_running():
            spawn(self._screen.switch(outputs, on=False))
