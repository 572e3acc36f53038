"""The last release's agent and broker, with a relay that is upgraded while they run."""

import json
import os

import pytest

from k230_notifications.push import api
from tools.lab import wait_for
from tools.lab.ntfy import Ntfy
from tools.lab.relay import Relay
from tools.lab.release import ReleasedLab

pytestmark = pytest.mark.skipif(
    not os.path.isdir(os.environ.get("K230_RELEASE", "")), reason="run scripts/unpack-release"
)


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_it_goes_on_receiving_and_its_cards_are_taken_back(lab, database):
    with ReleasedLab() as device:

        def await_cards(*summaries):
            def shown():
                printed = device.run("k230-notifications", "history", "--full", check=False).stdout
                return printed and {event["summary"] for event in json.loads(printed)["events"]}

            wait_for(lambda: shown() == set(summaries), summaries, 60)

        def enable():
            device.run("k230-push-agent", "enable", relay.url, input=relay.token, check=False)
            wait_for(
                lambda: device.run("k230-push-agent", "status", check=False).stdout[:6] == "Active"
            )

        relay = Relay(device, Ntfy(lab).url, database=database)
        device.spawn("k230-notifications", "serve")
        await_cards()
        device.spawn("k230-push-agent", "run")
        enable()
        relay.publish("Disk", kind="input", request_id="disk")
        await_cards("Disk")

        relay.kill()
        relay.command("publish", "Across the upgrade")
        relay.lab = lab
        relay.start()
        assert relay.request("GET", api.CAPABILITIES).json["enabled"]
        await_cards("Disk", "Across the upgrade")
        relay.publish("Disk, worse", kind="input", request_id="disk", priority=5)
        relay.publish("Deploy?", choices=["Yes", "No"], turn_id="t")
        await_cards("Across the upgrade", "Disk, worse", "Deploy?")
        relay.publish(kind="input_resolved", request_id="disk")
        relay.publish("Done", kind="turn_done", turn_id="t")
        await_cards("Across the upgrade", "Done")

        relay.request("POST", "/door/bell", b"GIF89a", title="Ding", private="yes")
        await_cards("Across the upgrade", "Done", "Ding")
        relay.request("POST", "/door/bell", b"Dong", actions="view, Open, https://example.org/")
        await_cards("Across the upgrade", "Done", "Dong")

        device.run("k230-push-agent", "disable")
        enable()
        relay.publish("Enrolled afresh")
        await_cards("Enrolled afresh")
