"""Sway's windows, at arm's length: threads wait for Sway, so that the broker never does."""

import asyncio
import contextlib
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from ...base.tasks import in_thread, spawn
from ...base.wall_timer import boot_time
from ..model.events import Message, Target
from ..model.windows import Windows
from .ipc import RETRY_SECONDS, Conversation, converse, find_sway
from .refresher import Refresher

T = TypeVar("T")

FOCUS_SECONDS = 1.5  # leaves time to answer within a connection's two


class SwayWindows:
    def __init__(self, changed: Callable[[], None]) -> None:
        self.windows = Windows()
        self._changed = changed
        self._loop = asyncio.get_running_loop()
        self._following = False
        self._look = Refresher(Conversation.windows, self._learn_if_following)
        self._turn = threading.Lock()  # a frozen Sway must not collect threads

    def target(self, container: int) -> Target:
        instance = find_sway()
        return Target(container, instance.run if instance else None)

    def keep_up(self) -> None:
        """Follow Sway's windows from now on, if it is there."""
        if not self._following and boot_time() > self.windows.taken + RETRY_SECONDS:
            self._following = True
            spawn(self._follow())

    def check(self, message: Message) -> None:
        """Learn soon whether this message's window is there."""
        if not message.target:
            self.keep_up()
        elif not self._following:
            self._following = True
            spawn(self._follow())
        elif self.windows.container_for(message) is None:
            self._look()

    async def look_now(self) -> Windows | None:
        """None if Sway does not answer."""
        return await self._ask(Conversation.windows)

    async def focus(self, message: Message) -> bool | None:
        """None if Sway does not answer."""
        deadline = boot_time() + FOCUS_SECONDS

        def check_then_focus(sway: Conversation) -> bool:
            container = sway.windows().container_for(message)
            # A Sway that thaws later must not act on a tap that was reported as failed.
            return container is not None and boot_time() < deadline and sway.focus(container)

        focused = await self._ask(check_then_focus)
        self.check(message)
        return focused

    async def start(self, command: Sequence[str]) -> bool:
        """Have Sway start a program, which then has the session's environment and rights."""
        deadline = boot_time() + FOCUS_SECONDS

        def if_awake(sway: Conversation) -> bool:
            return bool(sway.version()) and boot_time() < deadline and sway.start(command)

        return bool(await self._ask(if_awake))

    async def _ask(self, question: Callable[[Conversation], T]) -> T | None:
        def in_turn() -> T | None:
            if not self._turn.acquire(timeout=FOCUS_SECONDS):
                return None
            try:
                return converse(question)
            finally:
                self._turn.release()

        with contextlib.suppress(TimeoutError):
            return await asyncio.wait_for(in_thread(in_turn), FOCUS_SECONDS)
        return None

    async def _follow(self) -> None:
        def subscribe(sway: Conversation) -> None:
            # Sway sends a tick on subscription, after which no window can be missed.
            for event in ("tick", "window::new", "window::close"):
                sway.on(event, lambda *_: self._loop.call_soon_threadsafe(self._look))
            sway.main()

        await in_thread(lambda: converse(subscribe))
        self._following = False
        self._learn(Windows(taken=boot_time()))

    def _learn_if_following(self, windows: Windows) -> None:
        if self._following:
            self._learn(windows)

    def _learn(self, windows: Windows) -> None:
        self.windows = windows
        self._changed()
