"""The agent as a UnifiedPush client, against a test distributor that imitates KUnifiedPush."""

import shutil

import pytest

from tools.lab import Broker, wait_for
from tools.lab.agent import Agent
from tools.lab.distributor import Distributor
from tools.lab.docs import CHECKOUT
from tools.lab.relay import Relay

SERVICE = "org.k230.PushAgent"


class Stack:
    def __init__(self, lab, distributor):
        self.distributor = distributor
        self.broker, self.agent = Broker(lab), Agent(lab)
        self.relay = Relay(lab, allow=[distributor.url])

    def enable(self):
        self.agent.enable(self.relay.url, self.relay.token, "--distributor", "lab")

    def deliver(self, title):
        self.relay.publish(title)
        self.broker.await_event(title)


@pytest.fixture
def stack(lab, bus):
    with Distributor(bus) as distributor:
        yield Stack(lab, distributor)


def test_a_distributor_carries_the_hints_and_may_change_the_endpoint(stack):
    agent, distributor = stack.agent, stack.distributor
    stack.enable()
    agent.wait_until("Active", generation=1)
    registration = distributor.called("Register")[0]
    assert (registration["service"], len(registration["vapid"])) == (SERVICE, 87)
    distributor.leave()
    agent.wait_until("Error", "not on the session bus")
    distributor.path = "/second"
    distributor.join()
    agent.wait_until("Active", generation=2)
    stack.deliver("Over D-Bus")
    agent.run("disable")
    assert wait_for(lambda: distributor.called("Unregister")) == [{"token": registration["token"]}]


def test_every_call_is_answered_with_a_dictionary_and_a_bad_one_changes_nothing(stack):
    distributor = stack.distributor
    stack.enable()
    stack.agent.wait_until("Active")

    def reply_to(member, **fields):
        serial = distributor.tell(member, **fields)
        return wait_for(lambda: distributor.replies.get(serial), "the reply")

    assert reply_to("Message", message=b"junk", id="7") == ({"id": ("s", "7")},)
    assert reply_to("Message", message=b"junk") == ({},)
    assert reply_to("Message", message=b"junk", id="7", token="another") == ({},)
    assert reply_to("Unregistered", token="another") == ({},)
    for endpoint in ("not_an_url", "https://example.invalid/" + "x" * 1000):
        assert reply_to("NewEndpoint", endpoint=endpoint) == ({},)
    assert len(distributor.called("Register")) == 1
    assert reply_to("Unregistered") == ({},)
    wait_for(lambda: len(distributor.called("Register")) == 2, "it to register again")
    stack.agent.wait_until("Active", generation=1)


def test_a_refused_registration_or_endpoint_is_told_and_outlived(stack):
    distributor = stack.distributor
    distributor.refusal = "ACTION_REQUIRED"
    stack.enable()
    stack.agent.wait_until("Error", "needs your attention")
    allowed, distributor.url = distributor.url, distributor.url.replace("127.0.0.1", "localhost")
    distributor.refusal = None
    stack.agent.retry()
    assert "--allow-endpoint" in stack.broker.await_event("Push is not working")["body"]
    distributor.url = allowed
    distributor.announce_endpoint()
    stack.agent.wait_until("Active")
    stack.deliver("At last")


def test_the_bus_starts_the_agent_for_a_message(lab, bus, stack):
    shutil.copy(CHECKOUT / f"share/dbus-1/services/{SERVICE}.service", bus.services)
    call = "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ReloadConfig"
    lab.run("dbus-send", "--print-reply", *call)
    stack.enable()
    stack.agent.wait_until("Active")
    stack.agent.kill()
    stack.deliver("Wakes the agent")
