"""What /metrics shows. The route needs no token, so no label holds a user's or device's data."""

import time

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector, generate_latest

from .delivery.sender import Verdict
from .errors import HTTP_STATUS, Unavailable
from .store import Store

PREFIX = "k230_push_relay"


class Metrics:
    """The counters and `streams` describe this server; the other gauges, the shared database."""

    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self.accepted = self._counter("events_accepted", "Events that were published")
        self.refused = self._counter("requests_refused", "Requests that were refused", "cause")
        self.streams = Gauge(
            "streams", "Devices connected directly", namespace=PREFIX, registry=self._registry
        )
        self._delivered = self._counter(
            "hints_delivered", "Hints passed to a push service or a stream"
        )
        self._failed = self._counter(
            "hints_failed", "Hints that a push service did not take", "cause"
        )
        # Start every series at zero, or Prometheus would miss its first increase.
        for code in HTTP_STATUS:
            self.refused.labels(code)
        for verdict in set(Verdict) - {Verdict.ACCEPTED}:
            self._failed.labels(verdict.value)

    def count_send(self, verdict: Verdict) -> None:
        is_taken = verdict is Verdict.ACCEPTED
        (self._delivered if is_taken else self._failed.labels(verdict.value)).inc()

    async def text(self, store: Store) -> bytes:
        gauges = CollectorRegistry()

        def show(name: str, meaning: str, value: float) -> None:
            Gauge(name, meaning, namespace=PREFIX, registry=gauges).set(value)

        try:
            async with store.reading() as tx:
                settings, (depth, since) = await tx.settings(), await tx.outbox.depth()
        except Unavailable:
            is_up = False
        else:
            is_up, age = True, 0 if since is None else max(time.time() - since, 0)
            show("paused", "Whether delivery is paused", settings.paused)
            show("queue_depth", "Devices with a push waiting", depth)
            show("queue_oldest_age_seconds", "How long the first of them has waited", age)
        show("store_up", "Whether the database answers", is_up)
        return generate_latest(self._registry) + generate_latest(gauges)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, namespace=PREFIX, registry=self._registry)
