"""How fast things may go: clients' requests, and the relay's own retries."""

import asyncio
import contextlib
import math
import random
import time
from collections.abc import AsyncIterator, Hashable

from . import limits
from .errors import Refusal

FIRST_WAIT_SECONDS = 1.0
ENDPOINT_WAIT_SECONDS = 300.0
HOST_WAIT_SECONDS = 60.0  # well inside a challenge's life


class RateLimit:
    """A token bucket for each key, kept as the time at which it will be full again."""

    def __init__(self, per_second: float) -> None:
        self._per_second = per_second
        self._full_at: dict[Hashable, float] = {}

    def take(self, key: Hashable, now: float) -> None:
        full_at = max(self._full_at.get(key, now), now) + 1 / self._per_second
        if (wait := full_at - now - limits.BURST_SECONDS) > 0:
            detail = f"a user may make {self._per_second:g} requests a second; slow down"
            raise Refusal("rate-limited", detail, retry_after=math.ceil(wait))
        self._full_at[key] = full_at


class Backoff:
    """Waits that double up to a limit, with jitter, and never run out."""

    def __init__(self, longest: float) -> None:
        self._longest = longest
        self._step = 0.0
        self._until = 0.0
        self._demanded_until = 0.0
        self._shortened = asyncio.Event()

    @property
    def failing(self) -> bool:
        return self._step > 0

    @property
    def remaining(self) -> float:
        return max(self._until - time.monotonic(), self._demanded_until - time.monotonic(), 0)

    def fail(self, at_least: float = 0, *, demanded: bool = False) -> None:
        """Nothing shortens `at_least`, nor any of a wait that the other side `demanded`."""
        now = time.monotonic()
        if now >= self._until:  # requests that fail together count once
            self._step = min(self._step * 2 or FIRST_WAIT_SECONDS, self._longest)
            self._until = now + self._step * random.uniform(0.75, 1)
        floor = self._until if demanded else 0
        self._demanded_until = max(self._demanded_until, now + at_least, floor)

    def succeed(self) -> None:
        if not self.remaining:  # or it was sent before the failure, and proves nothing
            self._step = 0

    def hurry(self) -> None:
        self._until = self._demanded_until
        self._shortened.set()

    async def wait(self) -> None:
        while self.remaining:
            self._shortened.clear()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self.remaining):
                    await self._shortened.wait()


class Host:
    """A push service. While it is failing, one request at a time finds out if it is back."""

    def __init__(self) -> None:
        self.backoff = Backoff(HOST_WAIT_SECONDS)
        self._places = asyncio.Semaphore(limits.SENDS_PER_HOST)
        self._front = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._places:
            async with self._front:
                await self.backoff.wait()
                if self.backoff.failing:
                    yield
                    return
            yield
