"""Running a service under asyncio."""

import asyncio
import contextlib
import signal
from collections.abc import Coroutine

_background: set[asyncio.Task[None]] = set()


def run_until_stopped(service: Coroutine[None, None, None]) -> None:
    """SIGTERM and SIGINT cancel the service, so that its clean-up runs."""

    async def supervise() -> None:
        task = asyncio.create_task(service)
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with contextlib.suppress(asyncio.CancelledError):
            await task

    asyncio.run(supervise())


def spawn(work: Coroutine[None, None, None]) -> asyncio.Task[None]:
    """Start a task and keep it alive: the event loop holds its tasks only weakly."""
    task = asyncio.create_task(work)
    _background.add(task)
    task.add_done_callback(_background.discard)
    return task
