"""The four programs of a device at rest, once each has done some work."""

import time

from tools.lab import Broker, Bus, Sway
from tools.lab.agent import Agent
from tools.lab.ntfy import Ntfy
from tools.lab.probes import private_mb
from tools.lab.relay import Relay
from tools.lab.release import LABS
from tools.lab.shade import Shade
from tools.lab.triggers import SENSORS, Triggers

from .figures import report


def measure(name):
    with LABS[name]() as lab:
        Sway(lab), Bus(lab)
        broker, shade = Broker(lab, dbus=True), Shade(lab)
        triggers, agent, relay = (
            Triggers(lab, sensors=SENSORS),
            Agent(lab),
            Relay(lab, Ntfy(lab).url if name == "release" else None),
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
        if name != "release":
            triggers.rest()
        parts = {"broker": broker, "shade": shade, "triggers": triggers, "agent": agent}
        memory = {label: private_mb(part.process.pid) for label, part in parts.items()}
    return memory | {"all four": sum(memory.values())}


def main():
    old, new = measure("release"), measure("this tree")
    rows = [(n, f"{old[n]:.1f}", f"{new[n]:.1f}", f"{new[n] / old[n]:.2f}x") for n in new]
    report("The idle stack, private MB.", [("", "release", "this tree", "ratio"), *rows])


if __name__ == "__main__":
    main()
