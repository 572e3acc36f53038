"""The routes for a load balancer and for Prometheus. They take no token."""

from dataclasses import dataclass

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from ..delivery.dispatcher import Dispatcher
from ..errors import Refusal
from ..metrics import Metrics
from ..store import Store
from .replies import reply


@dataclass(frozen=True)
class MonitoringRoutes:
    store: Store
    dispatcher: Dispatcher
    metrics: Metrics

    def table(self) -> list[web.RouteDef]:
        return [web.get("/healthz", self.health), web.get("/metrics", self.measurements)]

    async def health(self, request: web.Request) -> web.Response:
        """A paused relay is healthy: it must go on taking events."""
        async with self.store.reading() as tx:
            settings = await tx.settings()
        if not self.dispatcher.is_running:
            raise Refusal("busy", "the sender is not running", retry_after=1)
        return reply({"status": "paused" if settings.paused else "ok"})

    async def measurements(self, request: web.Request) -> web.Response:
        text = await self.metrics.text(self.store)
        return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_LATEST})
