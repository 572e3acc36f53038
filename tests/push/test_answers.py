"""A question goes to the owner, and the answer comes back."""

import subprocess

import pytest

from k230_notifications.push import api
from tools.lab import Broker, Lab, wait_for
from tools.lab.agent import Agent
from tools.lab.chain import FEED

QUESTION = {"kind": "input", "request_id": "deploy", "choices": ["Yes", "No"]}
ANSWER = "POST .*/answers"


def ask(chain, title="Deploy?", **fields):
    """Publish a question. Returns its card, and a function that waits for its outcome."""
    path = api.OUTCOME.format(event_id=chain.relay.publish(title, **QUESTION | fields)["event_id"])

    def outcome():
        found = chain.relay.request("GET", path).json
        return found["status"] != "open" and found

    return chain.broker.await_event(title), lambda: wait_for(outcome, "the outcome", 60)


def press(broker, card, index):
    broker.request("invoke", id=card["id"], index=index)


@pytest.fixture
def other(chain):
    """The broker of a second device of the same user."""
    with Lab() as lab:
        broker, agent = Broker(lab), Agent(lab)
        agent.enable(chain.relay.url, chain.relay.token)
        agent.wait_until("Active")
        yield broker


def test_ask_prints_the_choice_and_a_typed_reply_arrives_whole(lab, chain):
    chain.activate()
    command = "k230-push-relay", "ask", "Ship?", "--choice", "Yes", "--choice", "No"
    asking = lab.spawn(*command, "--data", chain.relay.data, stdout=subprocess.PIPE, text=True)
    card = chain.broker.await_event("Ship?")
    assert (card["actions"], card["reply"]) == (["Yes", "No"], None)
    press(chain.broker, card, 1)
    assert asking.communicate(timeout=60)[0] == "No\n"

    card, outcome = ask(chain, text=True, placeholder="Which version?")
    assert card["reply"] == "Which version?"
    chain.broker.request("reply", id=card["id"], text='2.0 "最终" $(x)')
    assert outcome()["text"] == '2.0 "最终" $(x)'
    assert chain.broker.events() == [] and "最终" not in "".join(lab.logs().values())


def test_an_answer_given_offline_outlasts_a_reboot_and_a_lost_reply(chain):
    chain.activate()
    card, outcome = ask(chain)
    chain.to_relay.is_down = True
    press(chain.broker, card, 0)
    wait_for(lambda: chain.agent.status()["unsent_answers"] == 1, "the answer to be kept")
    chain.reboot()
    lost = chain.to_relay.lose_reply(ANSWER)
    chain.to_relay.is_down = False
    chain.agent.retry()
    assert outcome()["choice"] == "Yes" and lost.reached()
    wait_for(lambda: chain.agent.status()["unsent_answers"] == 0, "the receipt")
    chain.deliver("Later")
    assert chain.broker.summaries() == ["Later"]


@pytest.mark.parametrize("is_read", [False, True])
def test_a_question_can_be_answered_after_a_reboot(chain, is_read):
    chain.activate()
    card, outcome = ask(chain)
    chain.broker.request("read", ids=[card["id"]] * is_read)
    chain.reboot()
    wait_for(lambda: [e["actions"] for e in chain.broker.events()] == [["Yes", "No"]], "buttons")
    assert chain.broker.events()[0]["unread"] != is_read
    press(chain.broker, chain.broker.await_event("Deploy?"), 1)
    assert outcome()["choice"] == "No"


def test_an_answer_works_while_the_agent_is_down_and_outlasts_a_reboot(chain):
    chain.activate()
    card, outcome = ask(chain)
    chain.agent.kill()
    press(chain.broker, card, 1)
    chain.broker.reboot()
    chain.agent.start()
    assert outcome()["choice"] == "No"
    chain.deliver("Later")
    assert chain.broker.summaries() == ["Later"]


def test_a_question_that_was_read_keeps_its_buttons_through_a_flood(chain):
    chain.activate()
    card, outcome = ask(chain)
    chain.broker.request("read", ids=[card["id"]])
    for number in range(70):
        chain.relay.publish(str(number), priority=4)
    chain.broker.await_event("69", timeout=120)
    press(chain.broker, card, 0)
    assert outcome()["choice"] == "Yes"


def test_an_answer_or_a_dismissal_takes_the_card_off_the_other_device(chain, other):
    chain.activate()
    card, outcome = ask(chain)
    message = chain.deliver("For both")
    other.await_event("For both")
    press(chain.broker, card, 0)
    wait_for(lambda: other.summaries() == ["For both"], "the question to go")
    chain.broker.dismiss(message["id"])
    wait_for(lambda: other.summaries() == [], "the message to go")
    assert outcome()["choice"] == "Yes" and other.missed()["events"] == []
    chain.deliver("Later")
    assert sorted(chain.earlier()) == ["Deploy?", "For both"]


def test_only_the_first_answer_counts_and_the_second_is_told_so(chain, other):
    chain.activate()
    card, outcome = ask(chain)
    chain.to_relay.answer_instead(FEED, 503)
    press(other, other.await_event("Deploy?"), 1)
    assert outcome()["choice"] == "No"
    press(chain.broker, card, 0)
    assert "came first" in chain.broker.await_event("Your answer did not count")["body"]
    assert outcome()["choice"] == "No"
