import asyncio
import gc

import pytest

from k230_notifications.base.bus import Unavailable, bus_call, call, connect, until_closed
from tools.lab import Bus


def test_a_bus_that_dies_just_before_a_call_fails_the_call_and_logs_nothing(lab, caplog):
    daemon = Bus(lab)

    async def scenario():
        bus = await connect(daemon.address)
        daemon.kill()
        with pytest.raises(Unavailable):
            await call(bus, bus_call("GetId"))
        await until_closed(bus)

    asyncio.run(scenario())
    gc.collect()
    assert not caplog.records


def test_any_other_lost_connection_is_still_logged(caplog):
    async def fail():
        raise BrokenPipeError

    async def scenario():
        await asyncio.wait([asyncio.create_task(fail())])

    asyncio.run(scenario())
    gc.collect()
    assert "BrokenPipeError" in caplog.text
