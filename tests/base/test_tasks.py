import asyncio

import pytest

from k230_notifications.base.backoff import Backoff
from k230_notifications.base.program import Failure
from k230_notifications.base.tasks import run_until_stopped, spawn


async def fail():
    raise KeyError("lost")


@pytest.mark.parametrize(
    "start", [lambda: spawn(fail()), lambda: asyncio.get_running_loop().call_soon({}.pop, "lost")]
)
def test_a_dead_task_or_callback_stops_the_service_cleanly_and_is_logged(start, caplog):
    cleaned = []

    async def service():
        start()
        try:
            await asyncio.Event().wait()
        finally:
            cleaned.append(True)

    with pytest.raises(Failure, match="KeyError"):
        run_until_stopped(service())
    assert cleaned and "lost" in caplog.text


def test_one_clients_failure_is_only_logged(caplog):
    async def service():
        await asyncio.wait([spawn(fail(), vital=False)])

    run_until_stopped(service())
    assert "lost" in caplog.text


def test_a_back_off_grows_to_its_bound_and_starts_again():
    backoff = Backoff(1, 60)
    waits = [backoff.next_wait() for _ in range(2000)]
    assert waits[0] < waits[3] < waits[-1] <= 60
    backoff.reset()
    assert backoff.next_wait() < waits[3]
