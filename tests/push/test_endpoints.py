"""What the relay and agent do when the push service refuses messages, briefly or for good."""

from tools.lab import wait_for
from tools.lab.chain import HINT


def topic_of(chain):
    return chain.agent.stored().enrolment.endpoint.rpartition("/")[2].partition("?")[0]


def test_a_passing_refusal_costs_neither_the_event_nor_the_registration(ntfy_chain):
    chain = ntfy_chain
    chain.activate()
    for status in (404, 410):
        refused = chain.to_ntfy.answer_instead(HINT, status, times=1)
        chain.deliver(f"After {status}")
        wait_for(lambda refused=refused: refused, "the refusal")
    chain.agent.wait_until("Active", generation=1)


def test_a_dead_endpoint_is_renewed_with_nothing_lost(make_chain):
    chain = make_chain(ntfy=True, config='check = "1s"')
    enrolled, dead = chain.activate(), topic_of(chain)
    chain.to_ntfy.answer_instead(f"POST /{dead}", 410)
    sent = []

    def is_renewed():
        sent.append(chain.deliver(str(len(sent)))["summary"])
        return chain.agent.status()["generation"] > 1

    wait_for(is_renewed, "a new registration", timeout=120)
    chain.agent.wait_until("Active", installation_id=enrolled["installation_id"])
    chain.agent.reload('check = "1h"')
    chain.deliver("By the new endpoint")
    assert topic_of(chain) != dead
    chain.await_summaries(*sent, "By the new endpoint")


def test_the_owner_is_told_when_no_endpoint_works(make_chain):
    chain = make_chain(ntfy=True, config='check = "1s"')
    chain.to_ntfy.answer_instead(HINT, 404)
    chain.enable()
    assert "cannot reach this device" in chain.broker.await_event("Push is not working", 90)["body"]
    chain.to_ntfy.intercept = None
    chain.agent.wait_until("Active")
    chain.await_summaries()
