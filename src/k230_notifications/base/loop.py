"""Running a service under asyncio."""

import asyncio
import contextlib
import signal
import threading
from collections.abc import Callable, Coroutine
from functools import partial
from typing import TypeVar

T = TypeVar("T")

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


def in_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """Unlike asyncio's own threads, one that hangs cannot keep the program from stopping."""
    loop = asyncio.get_running_loop()
    outcome: asyncio.Future[T] = loop.create_future()

    def report(settle: Callable[[], None]) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lambda: None if outcome.cancelled() else settle())

    def run() -> None:
        try:
            report(partial(outcome.set_result, work()))
        except Exception as error:
            report(partial(outcome.set_exception, error))

    threading.Thread(target=run, daemon=True).start()
    return outcome


async def wait_until_set(event: asyncio.Event, seconds: float | None) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
