"""The relay and a real ntfy, each behind a proxy that misbehaves."""

import contextlib
import random
import time
from collections import Counter
from http.client import HTTPException
from pathlib import Path

from k230_notifications.push import api
from tools.lab import wait_for
from tools.lab.ntfy import Ntfy
from tools.lab.proxy import Proxy, page
from tools.lab.relay import Relay

FAULTS = ("drop", "lose", "delay", 404, 410, 500, 502, 503)
FAULTY_SHARES = {"ntfy": 0.4, "relay": 0.25}  # of the requests to each


class Network:
    def __init__(self, lab, proxies, seed, *, is_direct):
        self.is_direct = is_direct
        self.ntfy = Ntfy(lab)
        self.to_ntfy = proxies.enter_context(Proxy(self.ntfy.url))
        self.relay = Relay(lab, None if is_direct else self.to_ntfy.url)
        self.to_relay = proxies.enter_context(Proxy(self.relay.url))
        self.faults = {server: Counter() for server in FAULTY_SHARES}
        self._dice = random.Random(seed)
        self._doomed = set()  # endpoints

    def misbehave(self):
        self.to_ntfy.intercept = self._before_ntfy
        self.to_relay.intercept = lambda _: self._answer_for("relay", self._fault("relay"))
        self.to_relay.rewrite = self._lose_some_replies

    def behave(self):
        self.to_ntfy.intercept = self.to_relay.intercept = self.to_relay.rewrite = None

    def cut_off_hints(self):
        if self.is_direct:
            self.to_relay.cut()
        else:
            self._doomed.add(self.to_relay.seen("PUT")[-1].json()["endpoint"])

    def publish(self, title, body, **fields):
        """Returns its id. The key makes it safe to try again."""
        return _insist(lambda: self.relay.publish(title, body, key=title, **fields))["event_id"]

    def publish_picture(self, title, content):
        options = {"headers": {"Content-Type": "image/png"}, "title": title, "key": title}
        reply = _insist(lambda: self.relay.request("POST", api.EVENTS, content, **options))
        return reply.json["event_id"]

    def post(self, endpoint, content):
        """As an app's own server does."""
        _insist(lambda: self.ntfy.publish(endpoint.rpartition("/")[2], content))

    def let_everything_expire(self):
        """Starts the relay again, a month from now."""
        [library] = Path("/usr/lib").glob("*/faketime/libfaketime.so.1")
        self.relay.lab.env |= {"LD_PRELOAD": str(library), "FAKETIME": "+30d"}
        self.relay.restart()

    def outcome(self, event_id):
        return self.relay.request("GET", api.OUTCOME.format(event_id=event_id)).json

    def _before_ntfy(self, exchange):
        if self.to_ntfy.url + exchange.target in self._doomed:
            return self._answer_for("ntfy", 410)
        fault = self._fault("ntfy")
        # A lost challenge costs five minutes, which would leave a short soak with nothing to try.
        last_step = self.to_relay.seen("PUT|POST .*/confirm")[-1]
        if fault == "lose" and exchange.method == "POST" and last_step.method != "PUT":
            self.faults["ntfy"]["hint lost"] += 1
            return page(200)
        return self._answer_for("ntfy", fault)

    def _lose_some_replies(self, _, whole):
        if self._fault("relay") != "lose":
            return whole
        self.faults["relay"]["reply lost"] += 1
        return b""

    def _fault(self, server):
        return self._dice.choice(FAULTS) if self._dice.random() < FAULTY_SHARES[server] else None

    def _answer_for(self, server, fault):
        if fault in (None, "lose"):
            return None
        self.faults[server][fault] += 1
        if fault == "delay":
            time.sleep(self._dice.uniform(0.1, 2))
            return None
        return b"" if fault == "drop" else page(fault)


def _insist(request):
    """Repeats a request until its server is there to answer."""

    def answered():
        with contextlib.suppress(OSError, HTTPException):
            return request()

    return wait_for(answered, "a server", timeout=120)
