"""Relay, agent and broker, with ntfy or without. The agent reaches each server through a proxy."""

import re

from .agent import Agent
from .broker import Broker
from .ntfy import Ntfy
from .proxy import Proxy
from .relay import Relay
from .session import wait_for

FEED, HINT, STREAM = "GET .*/events[?]", "POST /up", "GET .*/stream"


class Chain:
    """Hints come directly from the relay or, with `ntfy`, through the real ntfy.

    `relay_lab` and `device_lab` are views of `lab` that run another release.
    """

    def __init__(
        self,
        lab,
        proxies,
        *,
        ntfy=False,
        config="",
        broker_config=None,
        relay_options=(),
        relay_lab=None,
        device_lab=None,
    ):
        self.lab = lab
        self.ntfy = Ntfy(lab) if ntfy else None
        self.to_ntfy = self.ntfy and proxies.enter_context(Proxy(self.ntfy.url))
        push_service = self.to_ntfy and self.to_ntfy.url
        self.relay = Relay(relay_lab or lab, push_service, options=relay_options)
        self.to_relay = proxies.enter_context(Proxy(self.relay.url))
        self.broker = Broker(device_lab or lab, config=broker_config)
        self.agent = Agent(device_lab or lab, config)

    def enable(self, *options):
        return self.agent.enable(self.to_relay.url, self.relay.token, *options)

    def activate(self, *options):
        self.enable(*options)
        return self.agent.wait_until("Active")

    def deliver(self, title, *arguments, **fields):
        self.relay.publish(title, *arguments, **fields)
        return self.broker.await_event(title, timeout=60)

    def deliver_expired(self, title):
        """Publish an event that expires just as it reaches the device, and wait until it is missed.

        With a short ttl instead, the event could expire on the relay before the agent read it.
        """

        def backdate(_, whole):
            return re.sub(rb'"expires_at":\d{10}', b'"expires_at":1000000000', whole)

        self.to_relay.rewrite = backdate
        self.relay.publish(title)
        wait_for(lambda: self.broker.missed()["events"], "its expiry")
        self.to_relay.rewrite = None

    def await_summaries(self, *summaries):
        wait_for(lambda: sorted(self.broker.summaries()) == sorted(summaries), f"only {summaries}")

    def earlier(self):
        """The summaries on the first page of Earlier."""
        return [each["summary"] for each in self.broker.request("earlier")["events"]]

    def reboot(self):
        self.agent.stop()
        self.broker.reboot()
        self.agent.start()
