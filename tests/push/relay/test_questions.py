"""Asking by command and over HTTP, and answering as a device does."""

import json
import signal
import subprocess

import pytest

from k230_notifications.push import api
from tools.lab import wait_for
from tools.lab.docs import blocks

PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


def question(device):
    return wait_for(lambda: device.feed().json["events"], "the question", 60)[0]


def answer(device, asked, **given):
    return device.request("POST", api.ANSWERS, {"event_id": asked["event_id"], **given})


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_ask_prints_the_choice(relay, device):
    asking = relay.spawn("ask", "Deploy?", "--choice", "Yes", "--choice", "No", **PIPES)
    asked = question(device)
    assert (asked["kind"], asked["choices"], "text" in asked) == ("input", ["Yes", "No"], False)
    device.wait_for_hint(asked)
    assert answer(device, asked, choice="No").json == {"outcome": "accepted"}
    assert (asking.communicate(timeout=60), asking.returncode) == (("No\n", ""), 0)


def test_ask_with_no_choice_takes_text(relay, device):
    asking = relay.spawn("ask", "Name?", "--placeholder", "A name", **PIPES)
    asked = question(device)
    assert (asked["text"], asked["placeholder"]) == (True, "A name")
    for mistake in ({}, {"text": "a", "choice": "a"}, {"text": "a" * 2049}, {"text": 1}):
        assert answer(device, asked, **mistake).status == 422
    answer(device, asked, text="Olá\x1b")
    assert asking.communicate(timeout=60)[0] == "Olá\ufffd\n"


def test_ask_fails_when_no_answer_can_come(relay, device):
    asking = relay.spawn("ask", "Deploy?", **PIPES)
    device.request("POST", api.DISMISSALS, {"event_ids": [question(device)["event_id"], "unknown"]})
    assert (asking.communicate(timeout=60)[0], asking.returncode) == ("", 1)
    assert "expired" in relay.refusal("ask", "Quick?", "--ttl", "1s")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_ask_takes_its_card_back(relay, device, number):
    asking = relay.spawn("ask", "Deploy?", **PIPES)
    asked = question(device)
    asking.send_signal(number)
    printed, complaint = asking.communicate(timeout=60)
    assert (printed, asking.returncode) == ("", 1) and "no answer: withdrawn" in complaint
    assert question(device)["withdraws"] == [asked["event_id"]]


def test_the_manuals_long_poll(lab, relay, device):
    script = blocks("docs/publishing.md", "sh")[-1].replace("https://relay.example.org", relay.url)
    asking = lab.spawn("bash", "-ec", script, env={"TOKEN": relay.token}, **PIPES)
    asked = question(device)
    path = api.OUTCOME.format(event_id=asked["event_id"])
    assert relay.request("GET", path, wait=1).json == {"status": "open"}
    answer(device, asked, choice="Yes")
    outcome = json.loads(asking.communicate(timeout=60)[0])
    assert {"status": "answered", "choice": "Yes", "user": "owner"}.items() <= outcome.items()
