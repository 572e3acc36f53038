"""The agent behind a socket that systemd holds."""

from k230_notifications.push.agent import CONTROL_SOCKET
from tests.lab.agent import PROGRAM
from tests.lab.service import activated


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
