"""Playing the sounds that the model asks for, lighting the LED, and blocking sleep during a ring.

The modules that speak D-Bus or read themes are imported when they are first needed.
"""

import asyncio
import contextlib
import functools
from collections.abc import Coroutine, Sequence
from typing import TYPE_CHECKING

from ...base.tasks import spawn
from ..model.cues import Cue
from .led import Led
from .player import Player
from .settings import CueSettings

if TYPE_CHECKING:
    from ...wire.messages import CueReport
    from .feedbackd import Feedbackd

SINGLE_SECONDS = 10.0  # the longest that a single sound, as opposed to a ring, may play
PAUSE_SECONDS = 1.0  # between the sounds of a ring
# The wait before asking again to block sleep. logind may have refused only because polkit was still
# starting.
LOGIND_RETRY_SECONDS = 10.0

# Every version of feedbackd's default theme lights the LED for this event.
_UNREAD_EVENT = "message-missed-notification"


class _Effect:
    """A slot for one background task, such as a sound. Starting another task cancels the first."""

    def __init__(self) -> None:
        self._task: asyncio.Task[None] | None = None

    @property
    def goes_on(self) -> bool:
        return self._task is not None and not self._task.done()

    def start(self, work: Coroutine[None, None, None], seconds: float | None = None) -> None:
        self.stop()
        self._task = task = spawn(work, vital=False)
        if seconds is not None:
            limit = asyncio.get_running_loop().call_later(seconds, task.cancel)
            task.add_done_callback(lambda _: limit.cancel())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None


class Cues:
    """The speaker and the LED. No method waits or fails: problems go to the log and `report`."""

    def __init__(self) -> None:
        self._settings = CueSettings()
        self._player = Player(())
        self._led: Led | None = None
        self._heard: Cue | None = None
        self._unread = self._feedbackd_runs = False
        self._single, self._ring, self._awake, self._light = (_Effect() for _ in range(4))

    def configure(self, settings: CueSettings) -> None:
        self._settings = settings
        self._player = Player(settings.player)
        if self._led and self._led.name != settings.led:
            self._led.switch(on=False)
        self._led = Led(settings.led) if settings.led else None
        self._light.start(self._show_unread())

    @property
    def can_sound(self) -> bool:
        through_feedbackd = self._settings.feedbackd and self._feedbackd_runs
        return self._settings.sound and (through_feedbackd or self._player.seems_to_work)

    def play(self, cue: Cue) -> None:
        """Play a single sound, unless something is ringing."""
        if cue.audible and not self._ring.goes_on:
            self._single.start(self._sound(cue), SINGLE_SECONDS)

    def ring(self, cues: Sequence[Cue]) -> None:
        """Set the cues that are ringing, given oldest first. Only the newest audible cue plays."""
        if not cues:
            self._awake.stop()
        elif not self._awake.goes_on:
            self._awake.start(_hold_off_sleep())
        heard = next((cue for cue in reversed(cues) if cue.audible), None)
        if heard != self._heard:
            self._heard = heard
            self._ring.stop()
            if heard:
                self._single.stop()
                self._ring.start(self._sound_again_and_again(heard))

    def light(self, unread: bool) -> None:
        if unread != self._unread:
            self._unread = unread
            if self._led or self._feedbackd_runs:
                self._light.start(self._show_unread())

    def close(self) -> None:
        for effect in (self._single, self._ring, self._awake, self._light):
            effect.stop()
        if self._led:
            self._led.switch(on=False)

    async def report(self) -> list["CueReport"]:
        from .report import examine

        return await examine(self._settings, await self._running_feedbackd(), self._player)

    async def _sound(self, cue: Cue) -> None:
        from .sounds import sound_through_feedbackd, sound_through_player

        if feedbackd := await self._running_feedbackd():
            await sound_through_feedbackd(feedbackd, cue, self._settings)
        elif self._settings.sound and self._player.command:
            await sound_through_player(self._player, cue, self._settings.theme)

    async def _sound_again_and_again(self, cue: Cue) -> None:
        """Repeat a ring's sound, even if it fails: the sound server may be slow after a suspend."""
        while True:
            await self._sound(cue)
            await asyncio.sleep(PAUSE_SECONDS)

    async def _show_unread(self) -> None:
        feedbackd = await self._running_feedbackd()
        if self._led:
            self._led.switch(on=self._unread and not feedbackd)
        if feedbackd and self._unread:
            await feedbackd.give(_UNREAD_EVENT, {}, endless=True)

    async def _running_feedbackd(self) -> "Feedbackd | None":
        wanted = self._settings.feedbackd
        return self._feedbackd if wanted and await self._feedbackd.look() else None

    @functools.cached_property
    def _feedbackd(self) -> "Feedbackd":
        from .feedbackd import Feedbackd

        return Feedbackd(self._feedbackd_changed)

    def _feedbackd_changed(self, runs: bool) -> None:
        self._feedbackd_runs = runs
        self._light.start(self._show_unread())


async def _hold_off_sleep() -> None:
    from ...base.bus import Unavailable
    from .logind import sleep_held_off

    while True:
        with contextlib.suppress(Unavailable):  # normal without logind; `doctor` reports it
            async with sleep_held_off():
                await asyncio.Event().wait()
        await asyncio.sleep(LOGIND_RETRY_SECONDS)
