"""Failing, and waiting before the next try."""

import asyncio
import random

from ...base.network import is_offline
from ...base.tasks import wait_until_set
from .addresses import is_loopback

FIRST_SECONDS = 0.25
LONGEST_SECONDS = 300.0
LOCAL_SECONDS = 5.0  # the longest wait for the broker or the bus, which cost no radio


class Trouble(Exception):
    """Something outside went wrong. The message is for the owner, and holds no secret."""

    def __init__(self, reason: str, *, retry_after: float = 0, needs_owner: bool = False) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.needs_owner = needs_owner


class Backoff:
    """Waits that double up to a limit, with jitter, and never run out."""

    def __init__(self, url: str | None = None, *, longest: float = LONGEST_SECONDS) -> None:
        self._remote = url is not None and not is_loopback(url)
        self._longest = longest
        self._next = FIRST_SECONDS
        self._hurried = asyncio.Event()

    def reset(self) -> None:
        self._next = FIRST_SECONDS
        self._hurried.clear()

    def hurry(self) -> None:
        """End the wait that is under way, or else the next one."""
        self.reset()
        self._hurried.set()

    def next_wait(self) -> float:
        # With no network there is little to try until one comes, and that hurries every wait.
        if self._remote and is_offline():
            return self._longest
        seconds, self._next = self._next, min(self._next * 2, self._longest)
        return seconds * random.uniform(0.5, 1)

    async def wait(self, at_least: float = 0) -> None:
        await wait_until_set(self._hurried, max(at_least, self.next_wait()))
        self._hurried.clear()
