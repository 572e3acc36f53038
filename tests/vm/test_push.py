"""Relay and agent on the guest's loopback, under their shipped units, with no push service."""

import json

import pytest

from tools.lab.shade import BANNER, CARD, Screen, png

from . import system
from .handheld import BROKER

AGENT, RELAY, SHADE = "k230-push-agent", "k230-push-relay", "k230-shade"
RELAY_URL = "http://127.0.0.1:8230"
STATE = "/var/lib/k230-notifications"
DOOR = (0x10, 0xC0, 0x30)  # a colour that nothing else on the screen has
SECOND_BUTTON = (-140, -58)  # from the card's bottom right corner


@pytest.fixture
def token(vm):
    """A relay's, on a device at its first boot: the socket's folder is made before any service."""
    vm.systemctl("stop", "k230-*")
    vm.run("rm", "-rf", STATE, f"/var/lib/{RELAY}")
    vm.write("/root/push-key", bytes(range(1, 33)), mode=0o600)
    vm.override(AGENT, "[Service]\nLoadCredential=push-key:/root/push-key\n")
    vm.systemctl("start", f"{AGENT}.socket")
    vm.touch  # noqa: B018
    vm.systemctl("start", BROKER, RELAY, SHADE)
    yield vm.run(
        RELAY, "user", "add", "owner", "--all", "--data", f"/var/lib/{RELAY}"
    ).stdout.strip()
    vm.systemctl("stop", f"{AGENT}.socket", AGENT, RELAY, SHADE)
    vm.run(
        "rm", "-rf", f"{STATE}/push.state", f"/var/lib/{RELAY}", f"{system.UNITS}/{AGENT}.service.d"
    )
    vm.systemctl("daemon-reload")


def await_departure(vm):
    vm.wait_for(lambda: vm.pid(AGENT) == 0, "the agent to leave", pause=2)
    facts = vm.systemctl("show", "--property=Result,NRestarts", AGENT)
    assert sorted(facts.split()) == ["NRestarts=0", "Result=success"]


def status(vm):
    return json.loads(vm.run(AGENT, "status", "--json", user="shell", check=False).stdout)


def showing(vm, colour, pixels=10_000):
    """The screen, if it has more than that many pixels of a colour."""
    return (screen := Screen(vm.portable_pixmap())).count(colour) > pixels and screen


def open_shade(vm):
    vm.request("hide")
    vm.wait_for(lambda: not showing(vm, BANNER), "the banner to go")
    vm.touch.swipe((284, 8), (284, 700))


def press_second_button(vm):
    open_shade(vm)
    boxes = []
    while len(boxes) < 2 or boxes[-1] != boxes[-2]:
        boxes.append(vm.wait_for(lambda: showing(vm, CARD), "the card").box_of(CARD))
    vm.screenshot("vm-question.png")
    vm.touch.tap(boxes[-1][2] + SECOND_BUTTON[0], boxes[-1][3] + SECOND_BUTTON[1])


def test_the_agent_comes_on_demand_and_a_question_is_answered_by_touch(vm, token):
    def curl(path, *options):
        url = f"{RELAY_URL}/api/plugins/mobile-push/{path}"
        login = f"Authorization: Bearer {token}"
        return json.loads(vm.run("curl", "-sS", "--fail", "-H", login, *options, url).stdout)

    refused = vm.run(AGENT, "retry", user="stranger", check=False)
    assert f"sudo -u shell {AGENT} retry" in refused.stderr and vm.pid(AGENT) == 0
    assert {"status": "Off", "running": True}.items() <= status(vm).items()
    await_departure(vm)

    vm.run(AGENT, "enable", RELAY_URL, "--no-wait", input=token)  # as root
    vm.wait_for(lambda: status(vm)["status"] == "Active", "the enrolment")
    assert status(vm)["direct"]
    assert (
        vm.run("find", f"{STATE}/", "!", "-user", "shell", "-o", "-name", "push.key").stdout == ""
    )

    asked = curl("events", "--json", json.dumps({"title": "Deploy?", "choices": ["Yes", "No"]}))
    assert vm.event("Deploy?")["source"] == "Push"
    press_second_button(vm)
    outcome = curl(f"events/{asked['event_id']}/answer?wait=60")
    assert (outcome["status"], outcome.get("choice")) == ("answered", "No")
    assert vm.events() == []

    vm.run(AGENT, "disable", "--no-wait")
    await_departure(vm)
    assert "Traceback" not in vm.log(AGENT)


def test_a_picture_from_the_real_ntfy_command_is_shown(vm, token):
    vm.run(AGENT, "enable", RELAY_URL, "--no-wait", input=token)
    vm.wait_for(lambda: status(vm)["status"] == "Active", "the enrolment")
    vm.write("/tmp/door.png", png(400, 300, lambda y: bytes(DOOR) * 400))
    options = "--token", token, "--file", "/tmp/door.png", "--title", "Doorbell"
    vm.run("ntfy", "publish", *options, "--message", "Front door", f"{RELAY_URL}/home")
    card = vm.event("Doorbell")
    assert (card["source"], card["body"]) == ("home", "Front door")
    vm.wait_for(lambda: vm.event("Doorbell")["image"], "the picture")
    open_shade(vm)
    vm.wait_for(lambda: showing(vm, DOOR, 1500), "the picture on the card")
    vm.screenshot("vm-picture.png")
    vm.run(AGENT, "disable", "--no-wait")
    await_departure(vm)
    assert vm.events() == [] and "Traceback" not in vm.log(AGENT)
