from contextlib import ExitStack

import pytest

from tests.lab import Broker
from tests.lab.agent import Agent
from tests.lab.ntfy import Ntfy
from tests.lab.proxy import Proxy
from tests.lab.relay import Relay


class Chain:
    """Relay, ntfy, agent and broker. The agent reaches each server through a proxy."""

    def __init__(self, lab, proxies):
        self.lab = lab
        self.ntfy = Ntfy(lab)
        self.to_ntfy = proxies.enter_context(Proxy(self.ntfy.url))
        self.relay = Relay(lab, self.to_ntfy.url)
        self.to_relay = proxies.enter_context(Proxy(self.relay.url))
        self.broker = Broker(lab)
        self.agent = Agent(lab)

    def enable(self, *options):
        return self.agent.enable(self.to_relay.url, self.relay.token, *options)

    def activate(self, *options):
        self.enable(*options)
        return self.agent.wait_until("Active")

    def deliver(self, title, *arguments, **fields):
        self.relay.publish(title, *arguments, **fields)
        return self.broker.await_event(title)


@pytest.fixture
def chain(lab):
    with ExitStack() as proxies:
        yield Chain(lab, proxies)
    assert not [name for name, log in lab.logs().items() if "Traceback" in log]
