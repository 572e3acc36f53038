"""The agent beside the last release's: from `publish` to the broker, and its cost at rest."""

import sys
import time
from functools import partial

from tools.lab import Broker, Lab
from tools.lab.agent import Agent
from tools.lab.ntfy import Ntfy
from tools.lab.probes import private_mb
from tools.lab.relay import Relay
from tools.lab.release import ReleasedLab

from .figures import idle_wakeups, ratio, report, spread, timed

PAUSE_SECONDS = 0.4  # any faster is a flood, in which the broker paces its watchers
EVENTS, IDLE_SECONDS = 50, 100  # two keepalives

# Each column's lab, and whether its hints go through ntfy.
COLUMNS = {
    "release, ntfy": (ReleasedLab, True),
    "this tree, ntfy": (Lab, True),
    "this tree, direct": (Lab, False),
}


def measure(lab, through_ntfy, events, idle_seconds):
    broker, agent = Broker(lab), Agent(lab)
    relay = Relay(lab, Ntfy(lab).url if through_ntfy else None)
    agent.enable(relay.url, relay.token)
    agent.wait_until("Active")
    states = broker.watch()

    def deliver(title):
        relay.publish(title)
        next(s for s in states if any(event["summary"] == title for event in s["events"]))

    def paced(work):
        return [time.sleep(PAUSE_SECONDS) or timed(partial(work, str(n))) for n in range(events)]

    deliveries = paced(deliver)
    statuses = paced(lambda _: agent.run("status"))
    histories = paced(lambda _: lab.run("k230-notifications", "history"))
    pid = agent.process.pid
    relative = [status / history for status, history in zip(statuses, histories, strict=True)]
    return deliveries, [idle_wakeups(pid, seconds=idle_seconds)], [private_mb(pid)], relative


def main(events=EVENTS, idle_seconds=IDLE_SECONDS):
    results = []
    for new_lab, through_ntfy in COLUMNS.values():
        with new_lab() as lab:
            results.append(measure(lab, through_ntfy, events, idle_seconds))
    measures = [
        ("Publish to history, ms", lambda times: spread(times, 1000)),
        (f"The agent's wake-ups in {idle_seconds} s", lambda counts: counts[0]),
        ("The agent, enrolled, private MB", lambda sizes: f"{sizes[0]:.1f}"),
        ("`status` over `k230-notifications history`", lambda ratios: spread(ratios, digits=2)),
    ]
    rows = [
        (name, *map(show, values), ratio(values[-1], values[0]) if any(values[0]) else "")
        for (name, show), *values in zip(measures, *results, strict=True)
    ]
    report("Push, on loopback.", [("", *COLUMNS, "direct over release"), *rows])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
