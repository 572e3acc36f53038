"""Running a service under asyncio, with no task that can die unnoticed."""

import asyncio
import contextlib
import logging
import signal
import threading
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

from .backoff import Backoff
from .program import Failure

T = TypeVar("T")

log = logging.getLogger(__name__)

_background: set[asyncio.Task[None]] = set()


def run_until_stopped(service: Coroutine[None, None, None]) -> None:
    """Run a service until SIGTERM or SIGINT, which cancel it so that its clean-up runs.

    An exception in a spawned task or a callback cancels it too. The program then exits with a
    failure, so that systemd restarts it instead of leaving it half working.
    """
    faults: list[BaseException] = []

    async def supervise() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.create_task(service)

        def on_fault(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
            loop.default_exception_handler(context)
            if "handle" in context and "exception" in context and not faults:
                faults.append(context["exception"])
                task.cancel()

        loop.set_exception_handler(on_fault)
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, task.cancel)
        with contextlib.suppress(asyncio.CancelledError):
            await task

    asyncio.run(supervise())
    if faults:
        raise Failure(f"stopped by the {type(faults[0]).__name__} above; please report it")


def spawn(work: Coroutine[None, None, None], *, vital: bool = True) -> asyncio.Task[None]:
    """Start a background task. If it raises, stop the service, or only log if not `vital`."""

    def ended(task: asyncio.Task[None]) -> None:
        _background.discard(task)
        if not task.cancelled() and (fault := task.exception()):
            if vital:
                raise fault
            log.error("a request failed", exc_info=fault)

    task = asyncio.create_task(work)
    _background.add(task)  # the event loop holds its tasks only weakly
    task.add_done_callback(ended)
    return task


def in_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """Run blocking work in a daemon thread.

    Unlike with `asyncio.to_thread`, work that hangs cannot keep the program from exiting.
    """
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


class Retry(Backoff):
    """A back-off to wait on. `hurry` cuts the wait short, as when the network comes back."""

    def __init__(self, first: float, longest: float) -> None:
        super().__init__(first, longest)
        self._hurried = asyncio.Event()

    def reset(self) -> None:
        super().reset()
        self._hurried.clear()

    def hurry(self) -> None:
        """End the wait that is under way, or else the next one."""
        super().reset()
        self._hurried.set()

    async def wait(self, at_least: float = 0) -> None:
        await wait_until_set(self._hurried, max(at_least, self.next_wait()))
        self._hurried.clear()
