"""Changes of network, in a namespace that holds nothing but the test's own loopback."""

import ctypes
from contextlib import ExitStack

import pytest

from tools.lab import Broker
from tools.lab.chain import Chain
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


@pytest.mark.parametrize("ntfy", [False, True], ids=["direct", "ntfy"])
def test_the_agent_reconnects_at_once_on_a_new_network(lab, join_network, ntfy):
    with ExitStack() as proxies:
        chain = Chain(lab, proxies, ntfy=ntfy, config='silence = "1h"')
        chain.activate()
        chain.deliver("Before")
        (chain.to_ntfy or chain.to_relay).fall_silent()
        chain.relay.publish("Sent to the old network")
        join_network()
        chain.broker.await_event("Sent to the old network")


def test_a_check_that_needs_the_network_runs_when_it_comes(lab, join_network):
    check = 'command = ["true"]\nthrottle = "12h"\nsummary = "Online"\nneeds_network = true'
    broker, triggers = Broker(lab), Triggers(lab, f"[check.online]\n{check}")
    assert triggers.row("online")["state"] == "waiting for the network"
    join_network()
    broker.await_event("Online")
