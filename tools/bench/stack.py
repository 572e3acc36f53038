"""The four programs of a device at rest, once each has done some work."""

import time

from tools.lab import Broker, Bus, Lab, Sway
from tools.lab.agent import Agent
from tools.lab.ntfy import Ntfy
from tools.lab.probes import private_mb
from tools.lab.relay import Relay
from tools.lab.release import in_release
from tools.lab.shade import Shade
from tools.lab.triggers import SENSORS, Triggers

from .figures import report

# The release's own version of this benchmark, since its lab speaks its control channels.
IN_RELEASE = """
import json
from tools.bench import stack
stack.Lab = ReleasedLab
stack.report = lambda title, rows: print(json.dumps({name: float(mb) for name, mb in rows}))
stack.main()
"""


def measure():
    with Lab() as lab:
        Sway(lab), Bus(lab)
        broker, shade = Broker(lab, dbus=True), Shade(lab)
        triggers, agent, relay = (
            Triggers(lab, sensors=SENSORS),
            Agent(lab),
            Relay(lab, Ntfy(lab).url),
        )
        agent.enable(relay.url, relay.token)
        agent.wait_until("Active")
        relay.publish("Pushed")
        triggers.remind("--in", "1s", "Reminded")
        lab.run("notify-send", "Sent")
        for summary in ("Pushed", "Reminded", "Sent"):
            broker.await_event(summary)
        for order in ("open", "close"):
            shade.order(order)
            time.sleep(3)
        parts = {"broker": broker, "shade": shade, "triggers": triggers, "agent": agent}
        memory = {name: private_mb(part.process.pid) for name, part in parts.items()}
    return memory | {"all four": sum(memory.values())}


def main():
    old, new = in_release(IN_RELEASE), measure()
    rows = [(name, f"{old[name]:.1f}", f"{new[name]:.1f}") for name in new]
    report("The idle stack, private MB.", [("", "release", "this tree"), *rows])


if __name__ == "__main__":
    main()
