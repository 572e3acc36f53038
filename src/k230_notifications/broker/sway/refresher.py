"""Asking Sway again after each of its events, with only one question under way."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from ...base.tasks import in_thread, spawn
from .ipc import Conversation, converse

T = TypeVar("T")


class Refresher(Generic[T]):
    def __init__(self, question: Callable[[Conversation], T], learn: Callable[[T], None]) -> None:
        self._question = question
        self._learn = learn
        self._task: asyncio.Task[None] | None = None
        self._again = False

    def __call__(self) -> asyncio.Task[None]:
        """The task ends with an answer that is no older than this call, if Sway gives one."""
        self._again = True
        if self._task is None or self._task.done():
            self._task = spawn(self._ask_until_current())
        return self._task

    async def _ask_until_current(self) -> None:
        while self._again:
            self._again = False
            if (answer := await in_thread(lambda: converse(self._question))) is not None:
                self._learn(answer)
