"""This agent with an older relay, an older agent with this relay, and upgrades of the device."""

import pytest

from k230_notifications.push import api
from tools.lab import wait_for

INPUT = {"kind": "input", "request_id": "deploy"}


def exercise(chain):
    chain.activate()
    chain.deliver("Approve?", **INPUT)
    chain.broker.dismiss(chain.deliver("Dismissed")["id"])
    chain.relay.publish(kind="input_resolved", request_id="deploy")
    chain.deliver("Last")
    chain.await_summaries("Last")
    chain.agent.wait_until("Active", generation=1)


def test_our_agent_works_with_the_old_relay(make_chain, release):
    exercise(make_chain(ntfy=True, relay_lab=release("K230_RELEASE")))


def test_the_old_agent_works_with_our_relay(make_chain, release):
    exercise(make_chain(ntfy=True, device_lab=release("K230_RELEASE")))


def upgrade(lab, chain, reboots):
    chain.agent.stop()
    chain.relay.publish("During the upgrade")
    chain.agent.lab = chain.broker.lab = lab
    chain.broker.reboot() if reboots else (chain.broker.stop(), chain.broker.start())
    chain.agent.start()
    chain.broker.await_event("During the upgrade")
    chain.agent.wait_until("Active", generation=1, direct=False)


@pytest.mark.parametrize("reboots", [False, True])
def test_the_last_releases_cards_and_open_questions_are_there_once(
    lab, make_chain, release, reboots
):
    chain = make_chain(ntfy=True, device_lab=release("K230_RELEASE"))
    chain.activate()
    chain.broker.dismiss(chain.deliver("Dismissed")["id"])
    asked = chain.relay.publish("Deploy?", "Details", **INPUT, choices=["Yes", "No"])
    chain.broker.request("read", ids=[chain.broker.await_event("Deploy?")["id"]])
    chain.deliver("Unread", link="https://example.invalid/a")
    upgrade(lab, chain, reboots)
    assert sorted(chain.broker.summaries()) == ["Deploy?", "During the upgrade", "Unread"]
    assert not {"Deploy?", "Unread"} & set(chain.earlier()) and chain.agent.stored().outbox == []
    unread, question = map(chain.broker.await_event, ("Unread", "Deploy?"))
    assert unread["unread"] and unread["links"][0]["url"] == "https://example.invalid/a"
    assert (question["body"], question["actions"]) == ("Details", ["Yes", "No"])
    chain.broker.request("invoke", id=question["id"], index=1)
    path = api.OUTCOME.format(event_id=asked["event_id"])
    wait_for(lambda: chain.relay.request("GET", path).json.get("choice") == "No", "the answer")


def test_the_first_releases_cards_can_still_be_opened_and_resolved(lab, make_chain, release):
    opened = lab.root / "opened"
    config = f'on_tap = ["touch", "{opened}"]'
    chain = make_chain(ntfy=True, device_lab=release("K230_FIRST_RELEASE"), config=config)
    chain.activate()
    chain.deliver("Approve?", **INPUT)
    chain.deliver("Unread")
    upgrade(lab, chain, reboots=False)
    assert sorted(chain.broker.summaries()) == ["Approve?", "During the upgrade", "Unread"]
    chain.broker.action(chain.broker.await_event("Unread")["id"])
    wait_for(opened.exists, "the handler")
    chain.relay.publish(kind="input_resolved", request_id="deploy")
    chain.await_summaries("During the upgrade")
