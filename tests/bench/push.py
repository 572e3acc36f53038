"""From `publish` to the broker, the agent at rest, and one event to a thousand devices."""

import time

from tests.lab import Broker, Lab, wait_for
from tests.lab.agent import Agent
from tests.lab.ntfy import Ntfy
from tests.lab.push_service import PushService
from tests.lab.relay import Relay
from tests.lab.subscriber import Subscriber

from .figures import idle_wakeups, report, spread, timed
from .probes import private_mb

DEVICES = 1000


def one_device(lab):
    broker, relay, agent = Broker(lab), Relay(lab, Ntfy(lab).url), Agent(lab)
    agent.enable(relay.url, relay.token)
    agent.wait_until("Active")
    states = broker.watch()

    def deliver(title):
        relay.publish(title)
        next(s for s in states if any(event["summary"] == title for event in s["events"]))

    times = [time.sleep(0.1) or timed(lambda n=n: deliver(str(n))) for n in range(50)]
    time.sleep(1)
    return [
        ("Publish to history through ntfy, ms", spread(times, 1000)),
        (
            "The agent's wake-ups in 100 s, with 2 keepalives",
            idle_wakeups(agent.process.pid, seconds=100),
        ),
        ("The agent, private MB", f"{private_mb(agent.process.pid):.1f}"),
    ]


def many_devices(lab):
    with PushService() as service:
        relay = Relay(lab, service.url, options=["--devices", str(DEVICES), "--rate", "10000"])
        for _ in range(DEVICES):
            Subscriber(relay, service).enrol()

        def deliver():
            expected = len(service.pushes) + DEVICES
            relay.publish("To all")
            wait_for(lambda: len(service.pushes) >= expected, "the hints", timeout=120)

        times = [timed(deliver) for _ in range(3)]
        assert {push.status for push in service.pushes} == {201}
    return [(f"One event to {DEVICES:,} devices, s", spread(times, digits=2))]


def main():
    with Lab() as first, Lab() as second:
        report("Push, on loopback.", one_device(first) + many_devices(second))


if __name__ == "__main__":
    main()
