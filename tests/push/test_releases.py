"""This tree's agent and relay, each with the last release's other half."""

from tools.lab import wait_for
from tools.lab.chain import HINT

INPUT = {"kind": "input", "request_id": "deploy"}


def exercise(chain):
    chain.activate()
    chain.deliver("Approve?", **INPUT)
    chain.broker.dismiss(chain.deliver("Dismissed")["id"])
    chain.relay.publish(kind="input_resolved", request_id="deploy")
    chain.deliver("Last")
    chain.await_summaries("Last")
    chain.agent.wait_until("Active", generation=1)


def test_our_agent_asks_the_old_relay_for_nothing_new_and_tells_of_its_revocation(
    make_chain, release
):
    chain = make_chain(relay_lab=release, config='check = "1s"')
    exercise(chain)
    assert {each.status for each in chain.to_relay.exchanges} <= {200, 409, None}
    chain.to_ntfy.answer_instead(HINT, 404)
    wait_for(
        lambda: chain.relay.publish("More") and "Push is not working" in chain.broker.summaries()
    )
    chain.agent.wait_until("Error", "revoked")


def test_the_old_agent_works_with_our_relay_and_is_upgraded_in_place(lab, make_chain, release):
    chain = make_chain(agent_lab=release)
    exercise(chain)
    chain.deliver("Still open", kind="input", request_id="open")
    chain.agent.kill()
    chain.relay.publish("During the upgrade")
    chain.agent.lab = lab
    chain.agent.start()
    chain.await_summaries("Last", "Still open", "During the upgrade")
    chain.relay.publish(kind="input_resolved", request_id="open")
    chain.await_summaries("Last", "During the upgrade")
    chain.agent.wait_until("Active", generation=1)
