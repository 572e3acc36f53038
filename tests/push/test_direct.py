"""The agent hears of new events over a connection to the relay, with no push service."""

import pytest

from tools.lab import Broker, Lab, wait_for
from tools.lab.agent import Agent
from tools.lab.chain import STREAM
from tools.lab.nginx import Nginx
from tools.lab.ntfy import Ntfy
from tools.lab.postgres import Postgres
from tools.lab.relay import Relay


def test_the_relay_alone_is_enough_and_one_stream_brings_every_hint(chain):
    assert (
        "transport: direct"
        in chain.agent.run("enable", chain.to_relay.url, input=chain.relay.token).stdout
    )
    for title in ("First", "Second"):
        chain.deliver(title)
    assert len(chain.to_relay.seen(STREAM)) == 1


def test_it_passes_nginx_with_tls_and_its_defaults(lab):
    broker, relay = Broker(lab), Relay(lab)
    nginx = Nginx(lab, relay.url)
    agent = Agent(lab, env=nginx.env)
    agent.enable(nginx.url, relay.token)
    agent.wait_until("Active", direct=True)
    relay.publish("Through nginx")
    broker.await_event("Through nginx")
    nginx.kill()
    relay.publish("While nginx was away")
    nginx.start()
    broker.await_event("While nginx was away")


@pytest.fixture
def database():
    with Lab() as lab:
        server = Postgres(lab)
        yield server.new_database()
        server.stop()


def test_an_event_published_to_one_replica_reaches_a_device_on_another(lab, database):
    first = Relay(lab, database=database)
    broker, second, agent = Broker(lab), first.replica(), Agent(lab)
    nginx = Nginx(lab, first.url, second.url)
    agent.env = nginx.env
    agent.restart()
    agent.enable(nginx.url, first.token)
    agent.wait_until("Active", direct=True)
    for relay in (first, second):
        relay.publish(relay.name)
        broker.await_event(relay.name)
    first.kill()
    second.publish("With one left")
    broker.await_event("With one left")
    assert agent.status()["generation"] == 1


def test_keepalives_hold_a_stream_open_and_one_that_falls_silent_is_replaced(make_chain):
    chain = make_chain(config='silence = "5s"', relay_options=["--keepalive", "1s"])
    chain.activate()
    chain.to_relay.fall_silent()
    chain.deliver("Through the silence")
    wait_for(lambda: len(chain.to_relay.seen(STREAM)) == 2, "a new stream")
    assert "the relay has gone silent" in chain.agent.log()


def test_a_revocation_is_noticed_at_once(chain):
    chain.relay.command("device", "revoke", chain.activate()["installation_id"])
    assert "revoked" in chain.broker.await_event("Push is not working")["body"]


def test_a_device_moves_between_transports_with_nothing_lost(lab, make_chain):
    chain = make_chain(config='check = "1s"')
    ntfy, enrolled = Ntfy(lab), chain.activate()
    direct_options = chain.relay.options
    through_ntfy = [*direct_options, "--push-service", ntfy.url, "--allow-endpoint", ntfy.url]
    for generation, options in enumerate((through_ntfy, direct_options), 2):
        chain.relay.options = options
        chain.relay.restart()
        chain.relay.publish(f"Moving to {generation}")
        chain.agent.wait_until("Active", generation=generation, direct=options is direct_options)
        chain.deliver(f"At {generation}")
    wait_for(lambda: len(chain.broker.events()) == 4, "every event")
    assert chain.agent.status()["installation_id"] == enrolled["installation_id"]
