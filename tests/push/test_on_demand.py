"""The agent under systemd's socket activation, where it exits when it has nothing to do."""

import subprocess

import pytest

from k230_notifications.push.agent import CONTROL_SOCKET
from k230_notifications.push.agent.agent import IDLE_SECONDS
from tools.lab.agent import PROGRAM
from tools.lab.service import activated


def test_it_stays_while_enrolled_and_leaves_once_it_owes_nothing(lab, chain):
    agent = chain.agent
    agent.kill()
    socket = agent.folder / CONTROL_SOCKET
    agent.process = activated(lab, socket, PROGRAM, "run", log="agent")
    chain.activate()
    chain.deliver("While enrolled")
    assert agent.run("disable").stdout == "Off\n"
    assert agent.process.wait(60) == 0
    assert socket.is_socket() and chain.relay.devices() == [] and chain.broker.events() == []


def test_it_stays_for_a_revocation_but_not_for_one_that_is_refused(lab, chain):
    agent = chain.agent
    chain.activate()
    chain.to_relay.is_down = True
    agent.run("disable")
    agent.stop()
    agent.process = activated(lab, agent.folder / CONTROL_SOCKET, PROGRAM, "run", log="agent")
    agent.status()
    with pytest.raises(subprocess.TimeoutExpired):
        agent.process.wait(IDLE_SECONDS + 2)
    chain.relay.command("user", "token", "owner")
    chain.to_relay.is_down = False
    agent.retry()
    assert agent.process.wait(60) == 0 and agent.stored().revocations
