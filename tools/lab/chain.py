"""Relay, ntfy, agent and broker. The agent reaches each server through a proxy."""

import os
import shutil
import sys

from .agent import PROGRAM, Agent
from .broker import Broker, pin
from .ntfy import Ntfy
from .proxy import Proxy
from .relay import Relay
from .session import wait_for

FEED, HINT = "GET .*/events", "POST /up"


class Chain:
    """`relay_lab` and `agent_lab` are views of `lab` that run another release."""

    def __init__(self, lab, proxies, *, config="", relay_lab=None, agent_lab=None):
        self.lab = lab
        self.ntfy = Ntfy(lab)
        self.to_ntfy = proxies.enter_context(Proxy(self.ntfy.url))
        self.relay = Relay(relay_lab or lab, self.to_ntfy.url)
        self.to_relay = proxies.enter_context(Proxy(self.relay.url))
        self.broker = Broker(lab, pins=agent_lab and _pins_of_agents(lab, agent_lab))
        self.agent = Agent(agent_lab or lab, config)

    def enable(self, *options):
        return self.agent.enable(self.to_relay.url, self.relay.token, *options)

    def activate(self, *options):
        self.enable(*options)
        return self.agent.wait_until("Active")

    def deliver(self, title, *arguments, **fields):
        self.relay.publish(title, *arguments, **fields)
        return self.broker.await_event(title, timeout=60)

    def await_summaries(self, *summaries):
        wait_for(lambda: sorted(self.broker.summaries()) == sorted(summaries), f"only {summaries}")

    def reboot(self):
        self.agent.stop()
        self.broker.reboot()
        self.agent.start()


def _pins_of_agents(*labs):
    scripts = [shutil.which(PROGRAM, path=each.env["PATH"]) for each in labs]
    return {f"{os.path.realpath(sys.executable)} {script}": pin("Push") for script in scripts}
