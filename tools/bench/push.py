"""The agent beside the last release's: from `publish` to the broker, and its cost at rest."""

import time
from functools import partial

from tools.lab import Broker
from tools.lab.agent import Agent
from tools.lab.ntfy import Ntfy
from tools.lab.probes import private_mb
from tools.lab.relay import Relay
from tools.lab.release import LABS

from .figures import idle_wakeups, ratio, report, spread, timed

EVENTS = 50
PAUSE_SECONDS = 0.4  # any faster is a flood, in which the broker paces its watchers
IDLE_SECONDS = 100  # two of ntfy's keepalives


def measure(lab):
    broker, relay, agent = Broker(lab), Relay(lab, Ntfy(lab).url), Agent(lab)
    agent.enable(relay.url, relay.token)
    agent.wait_until("Active")
    states = broker.watch()

    def deliver(title):
        relay.publish(title)
        next(s for s in states if any(event["summary"] == title for event in s["events"]))

    times = [time.sleep(PAUSE_SECONDS) or timed(partial(deliver, str(n))) for n in range(EVENTS)]
    time.sleep(2)
    pid = agent.process.pid
    return times, [idle_wakeups(pid, seconds=IDLE_SECONDS)], [private_mb(pid)]


def main():
    results = []
    for new_lab in LABS.values():
        with new_lab() as lab:
            results.append(measure(lab))
    measures = [
        ("Publish to history through ntfy, ms", lambda times: spread(times, 1000)),
        (f"The agent's wake-ups in {IDLE_SECONDS} s", lambda counts: counts[0]),
        ("The agent, enrolled, private MB", lambda sizes: f"{sizes[0]:.1f}"),
    ]
    rows = [
        (name, show(old), show(new), ratio(new, old) if any(old) else "")
        for (name, show), old, new in zip(measures, *results, strict=True)
    ]
    report("Push, on loopback.", [("", *LABS, "ratio"), *rows])


if __name__ == "__main__":
    main()
