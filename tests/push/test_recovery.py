"""Lost replies, kills and outages, with real processes."""

import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tools.lab import wait_for
from tools.lab.chain import FEED

STEPS = {"registration": "PUT", "confirmation": "POST .*/confirm", "feed": FEED}


def recovered(chain):
    status = chain.agent.wait_until("Active")
    chain.deliver("Recovered")
    [device] = chain.relay.devices()
    assert (device["status"], device["generation"]) == ("active", status["generation"])
    puts = [each.json() for each in chain.to_relay.seen("PUT")]
    assert [put["registration_revision"] for put in puts] == list(range(1, len(puts) + 1))
    assert len({put["registration_nonce"] for put in puts}) == len(puts)
    assert len({(put["endpoint"], put["session_scope"]) for put in puts}) == 1
    return status


@pytest.mark.parametrize("step", ["registration", "confirmation"])
def test_a_lost_reply_is_followed_by_a_fresh_attempt(either_chain, step):
    chain = either_chain
    chain.to_relay.lose_reply(STEPS[step])
    chain.enable()
    assert recovered(chain)["revision"] == 2


@pytest.mark.parametrize("victim", ["agent", "relay"])
@pytest.mark.parametrize("after_commit", [False, True], ids=["before", "after"])
@pytest.mark.parametrize("step", STEPS)
def test_a_kill_at_each_step_of_enrolment(chain, step, after_commit, victim):
    hold = chain.to_relay.hold(STEPS[step], after_commit=after_commit)
    chain.enable()
    hold.reached()
    assert step == "feed" or chain.agent.status()["status"] == "Pending"
    getattr(chain, victim).kill()
    hold.lose()
    getattr(chain, victim).start()
    recovered(chain)


@pytest.mark.parametrize("victim", ["agent", "relay"])
def test_a_kill_while_the_challenge_is_on_its_way(ntfy_chain, victim):
    chain = ntfy_chain
    hold = chain.to_ntfy.hold("POST")
    chain.enable()
    hold.reached()
    chain.agent.wait_until("Pending", "challenge")
    getattr(chain, victim).kill()
    hold.release() if victim == "agent" else hold.lose()
    getattr(chain, victim).start()
    recovered(chain)


def test_an_old_put_held_before_its_commit_cannot_undo_the_recovery(chain):
    hold = chain.to_relay.hold("PUT")
    chain.enable()
    old = hold.reached()
    chain.agent.restart()
    active = chain.agent.wait_until("Active")
    hold.release()
    assert wait_for(lambda: old.status, "the old request") == 409
    chain.agent.restart()
    assert recovered(chain)["generation"] == active["generation"]


def test_a_half_open_connection_is_noticed(ntfy_chain):
    chain = ntfy_chain
    chain.agent.reload('silence = "2s"')
    chain.activate()
    chain.to_ntfy.fall_silent()
    chain.deliver("Through the silence")
    wait_for(lambda: "gone silent" in chain.agent.log(), "the reason")


def test_a_long_outage_becomes_a_card_in_the_owners_language_and_then_goes(ntfy_chain):
    chain = ntfy_chain
    chain.agent.configure('outage = "1s"')
    chain.agent.env = {"LANGUAGE": "pt"}
    chain.agent.restart()
    chain.activate()
    chain.ntfy.kill()
    assert "serviço de push" in chain.broker.await_event("O push não está a funcionar")["body"]
    chain.ntfy.start()
    chain.deliver("Back")
    wait_for(lambda: chain.broker.summaries() == ["Back"], "the warning to go")


def test_with_either_side_killed_at_random_each_event_arrives_once(either_chain):
    chain = either_chain
    chain.activate()
    dice = random.Random(230)

    def publish(number):
        wait_for(lambda: _accepted(chain.relay, number), "the relay", timeout=120)

    with ThreadPoolExecutor(1) as publisher:
        for turn, victim in enumerate([chain.agent, chain.agent, chain.relay] * 4):
            published = publisher.map(publish, range(25 * turn, 25 * (turn + 1)))
            list(itertools.islice(published, dice.randrange(25)))
            victim.restart()
            list(published)
    chain.agent.retry()
    chain.broker.await_event("299", timeout=120)
    events = chain.broker.events() + chain.broker.missed()["events"]
    assert sorted(int(e["summary"]) for e in events) == list(range(300))


def _accepted(relay, number):
    try:
        return relay.publish(str(number), key=f"key-{number}")
    except OSError:
        return False
