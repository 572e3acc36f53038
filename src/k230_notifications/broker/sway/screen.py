"""Whether a screen is lit for the owner, and lighting it for an alarm."""

import asyncio
import math
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ...base.tasks import in_thread, spawn, wait_until_set
from .ipc import RETRY_SECONDS, Conversation, converse, find_sway
from .refresher import Refresher

T = TypeVar("T")

OUTPUT_EVENTS_SINCE = (1, 9)  # an older Sway is asked instead, when a request prompts it
IDLE_MANAGER_SECONDS = 1.0  # for swayidle to light the screen, before we do
LONGEST_WAKING_SECONDS = 600.0  # a screen that is still lit after this has somebody using it


class Screen:
    """A screen that we lit counts as dark until somebody comes: it may be in a pocket."""

    def __init__(self, set_dark: Callable[[bool], None], is_watched: Callable[[], bool]) -> None:
        self._set_dark = set_dark
        self._is_watched = is_watched
        self._loop = asyncio.get_running_loop()
        self._following = self._has_output_events = self._checking_lock = False
        self._prompted_at = -math.inf
        self._look = Refresher(Conversation.outputs, self._learn_outputs)
        self._off: list[str] | None = None  # the outputs' names, while none of them is lit
        self._waking: asyncio.Task[None] | None = None
        self._woken_at: float | None = None
        self._lit_until = 0.0
        self._waking_ends = asyncio.Event()
        self._waking_limit: asyncio.TimerHandle | None = None

    def keep_up(self) -> None:
        """Follow Sway's outputs from now on, if it is there."""
        if self._has_output_events or self._loop.time() < self._prompted_at + RETRY_SECONDS:
            return
        self._prompted_at = self._loop.time()
        if self._following:
            self._look()
        elif find_sway():
            self._following = True
            spawn(self._follow())
        else:
            self._learn(None)

    async def be_current(self) -> None:
        """A report can outrun Sway's own word of the screen."""
        if self._following:
            await asyncio.shield(self._look())

    def if_unlocked(self, then: Callable[[], None]) -> None:
        async def check() -> None:
            await self.be_current()
            if not self._following or await _ask(Conversation.is_locked) is False:
                then()
            self._checking_lock = False

        if not self._checking_lock:
            self._checking_lock = True
            spawn(check())

    def wake(self, seconds: float) -> None:
        self._lit_until = max(self._lit_until, self._loop.time() + seconds)
        if self._waking is None or self._waking.done():
            self._waking = spawn(self._wake())

    def seconds_since_woken(self) -> float:
        return math.inf if self._woken_at is None else self._loop.time() - self._woken_at

    def owner_came(self) -> None:
        if self._woken_at is not None:
            self._end_waking()
            self._set_dark(self._off is not None)

    async def _wake(self) -> None:
        await self._look()
        if self._is_watched() or not self._following:
            return
        self._end_waking()
        self._waking_ends.clear()
        self._woken_at = self._loop.time()
        self._waking_limit = self._loop.call_later(LONGEST_WAKING_SECONDS, self.owner_came)
        self._set_dark(True)
        await _ask(Conversation.feign_activity)
        await asyncio.sleep(IDLE_MANAGER_SECONDS)
        await self._look()
        # An idle manager that lit it also switches it off: only it can tell that it is in use.
        if off := self._off:
            await self._light_for_a_while(off)

    async def _light_for_a_while(self, outputs: list[str]) -> None:
        await _ask(partial(Conversation.switch, outputs=outputs, on=True))
        await self._look()
        while self._woken_at is not None and (left := self._lit_until - self._loop.time()) > 0:
            await wait_until_set(self._waking_ends, left)
        if self._woken_at is not None:
            await _ask(partial(Conversation.switch, outputs=outputs, on=False))
            await self._look()

    def _end_waking(self) -> None:
        self._woken_at = None
        self._waking_ends.set()
        if self._waking_limit:
            self._waking_limit.cancel()

    async def _follow(self) -> None:
        def subscribe(sway: Conversation) -> None:
            def on(event: str, call: Callable[[], object]) -> None:
                sway.on(event, lambda *_: self._loop.call_soon_threadsafe(call))

            on("tick", self._look)  # Sway sends one on subscription
            on("binding", self.owner_came)
            if sway.version() >= OUTPUT_EVENTS_SINCE:
                on("output", self._look)
                self._has_output_events = True
            sway.main()

        await _ask(subscribe)
        self._following = self._has_output_events = False
        self._end_waking()
        self._learn(None)

    def _learn_outputs(self, outputs: dict[str, bool]) -> None:
        self._learn(None if any(outputs.values()) else list(outputs))

    def _learn(self, off: list[str] | None) -> None:
        if off is not None and self._off is None:
            self._end_waking()
        self._off = off
        self._set_dark(off is not None or self._woken_at is not None)


def _ask(question: Callable[[Conversation], T]) -> asyncio.Future[T | None]:
    return in_thread(lambda: converse(question))
