"""Changes of network, in a namespace that holds nothing but the test's own loopback."""

import ctypes

import pytest

from tools.lab import Broker, wait_for
from tools.lab.agent import Agent
from tools.lab.ntfy import Ntfy
from tools.lab.proxy import Proxy
from tools.lab.relay import Relay
from tools.lab.triggers import Triggers

CLONE_NEWNET = 0x40000000


@pytest.fixture
def join_network(lab):
    libc = ctypes.CDLL(None)
    with open("/proc/self/ns/net") as original:
        assert libc.unshare(CLONE_NEWNET) == 0
        lab.run("ip", "link", "set", "lo", "up")
        yield lambda: lab.run("ip", "route", "add", "192.0.2.0/24", "dev", "lo")
        assert libc.setns(original.fileno(), CLONE_NEWNET) == 0


def test_the_agent_reconnects_at_once_on_a_new_network(lab, join_network):
    with Proxy(Ntfy(lab).url) as to_ntfy:
        broker, relay, agent = Broker(lab), Relay(lab, to_ntfy.url), Agent(lab, 'silence = "1h"')
        agent.enable(relay.url, relay.token)
        agent.wait_until("Active")
        to_ntfy.fall_silent()
        relay.publish("Sent to the old network")
        wait_for(lambda: [each.status for each in to_ntfy.seen("POST")] == [200, 200], "the hint")
        assert broker.events() == []
        join_network()
        broker.await_event("Sent to the old network")


def test_a_check_that_needs_the_network_runs_when_it_comes(lab, join_network):
    check = 'command = ["true"]\nthrottle = "12h"\nsummary = "Online"\nneeds_network = true'
    broker, triggers = Broker(lab), Triggers(lab, f"[check.online]\n{check}")
    assert triggers.row("online")["state"] == "waiting for the network"
    join_network()
    broker.await_event("Online")
