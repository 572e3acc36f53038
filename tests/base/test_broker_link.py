import asyncio

import pytest

from k230_notifications.base.broker_link import BrokerLink
from k230_notifications.wire import operations
from k230_notifications.wire.errors import BrokerAway, Refused
from tools.lab import THIS_PROCESS, Broker, pin


@pytest.fixture
def broker(lab):
    return Broker(lab, pins={THIS_PROCESS: pin("Test")})


def listening(link):
    """A task, and a queue of all that it hears: notices, None on connecting, and errors."""
    heard = asyncio.Queue()
    return asyncio.create_task(link.listen(heard.put_nowait, heard.put_nowait)), heard


async def until_connected(heard):
    while await heard.get() is not None:
        pass


def test_a_call_waits_for_the_broker_and_its_key_makes_a_repeat_safe(lab, broker):
    async def scenario():
        link, call = BrokerLink(lab.socket), operations.EMIT({"summary": "Once", "key": "k"})
        sending = asyncio.create_task(link.insist(call))
        _task, heard = listening(link)
        assert isinstance(await heard.get(), BrokerAway) and not sending.done()
        await asyncio.to_thread(broker.start)
        assert (await sending)["id"] == (await link.insist(call))["id"]

    broker.kill()
    asyncio.run(scenario())
    assert broker.summaries() == ["Once"]


def test_a_refusal_that_time_will_not_cure_is_raised(lab, broker):
    with pytest.raises(Refused, match="event-gone"):
        asyncio.run(BrokerLink(lab.socket).insist(operations.WITHDRAW({"id": 7})))


def test_notices_go_on_after_the_broker_restarts(lab, broker):
    async def scenario():
        _task, heard = listening(BrokerLink(lab.socket))
        await until_connected(heard)
        event = broker.emit("Card", tag="card")
        await asyncio.to_thread(broker.restart)
        await until_connected(heard)
        broker.dismiss(event)
        assert await heard.get() == {
            "notice": "closed",
            "id": event,
            "tag": "card",
            "reason": "dismissed",
        }

    asyncio.run(scenario())


def test_a_listener_that_is_not_pinned_is_told_why(lab):
    async def scenario():
        _task, heard = listening(BrokerLink(lab.socket))
        return await heard.get()

    Broker(lab, pins={})
    assert asyncio.run(scenario()).code == "not-trusted"
