"""The `serve` command: it starts the server's parts, and serves /healthz and /metrics."""

import asyncio
import contextlib
import logging
import os
import resource
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NoReturn

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from ...base.backoff import Backoff
from ...base.program import Failure
from ...base.service import signal_ready
from ...base.tasks import spawn
from . import backups, limits
from .delivery.dispatcher import Dispatcher
from .delivery.endpoints import Policy
from .delivery.sender import WebPushClient
from .delivery.streams import Streams
from .errors import Refusal, Unavailable
from .http.batches import Batches
from .http.devices import DeviceRoutes
from .http.exchange import refusing, reply
from .http.publishers import OutcomeRoutes, PublisherRoutes
from .metrics import Metrics
from .model import ServerOptions
from .origin import Origin
from .store import Store
from .store.places import Database, Folder

log = logging.getLogger(__name__)

# aiohttp gets a silent logger, because it would log an unparsable request with its token.
_unheard = logging.Logger("unheard", logging.CRITICAL + 1)

LOOKUP_THREADS = 64  # for DNS; asyncio's few default threads could all hang on dead name servers
SHUTDOWN_SECONDS = 2


async def serve(place: Folder | Database, options: ServerOptions) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(LOOKUP_THREADS))
    _allow_many_connections()
    policy = Policy(options.allowed)
    _check_push_service(policy, options.push_service)
    async with contextlib.AsyncExitStack() as stack:
        store = await _open_store(stack, place, options)
        sender, metrics = WebPushClient(policy, options.contact), Metrics()
        stack.push_async_callback(sender.close)
        dispatcher = Dispatcher(store, sender, metrics)
        stack.push_async_callback(dispatcher.stop)
        streams = Streams(store, options.most_devices)
        metrics.streams.set_function(streams.count)
        batches = Batches(store, metrics, options.rate)
        for work in (store.listen(), dispatcher.run(), batches.run(), _keep_sweeping(store)):
            stack.callback(spawn(work).cancel)

        app = web.Application(middlewares=[refusing(metrics)])
        for routes in (
            MonitoringRoutes(store, dispatcher, metrics),
            DeviceRoutes(store, sender, dispatcher, streams, options),
            OutcomeRoutes(store, options.keepalive),
            PublisherRoutes(batches),
        ):
            app.add_routes(routes.table())
        runner = web.AppRunner(
            app, access_log=None, logger=_unheard, shutdown_timeout=SHUTDOWN_SECONDS
        )
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        stack.callback(streams.end_all)
        await _listen(runner, *options.listen)
        signal_ready()
        await store.engine.until_damaged()
        raise Failure("the database is damaged; the relay sets it aside when it starts again")


@dataclass(frozen=True)
class MonitoringRoutes:
    """The routes for a load balancer and for Prometheus. They need no token."""

    store: Store
    dispatcher: Dispatcher
    metrics: Metrics

    def table(self) -> list[web.RouteDef]:
        return [web.get("/healthz", self.health), web.get("/metrics", self.measurements)]

    async def health(self, request: web.Request) -> web.Response:
        """Answer 200 if the relay works. A paused relay is healthy, since it accepts events."""
        async with self.store.reading() as tx:
            settings = await tx.settings()
        if not self.dispatcher.is_running:
            raise Refusal("busy", "the sender is not running", retry_after=1)
        return reply({"status": "paused" if settings.paused else "ok"})

    async def measurements(self, request: web.Request) -> web.Response:
        text = await self.metrics.text(self.store)
        return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_LATEST})


async def _keep_sweeping(store: Store) -> NoReturn:
    while True:
        with contextlib.suppress(Unavailable):  # the dispatcher already logs database outages
            await store.sweep(int(time.time()))
        await asyncio.sleep(limits.SWEEP_SECONDS)


async def _open_store(
    stack: contextlib.AsyncExitStack, place: Folder | Database, options: ServerOptions
) -> Store:
    """Open the store, retrying for as long as the database is unavailable."""
    backoff = Backoff(0.25, limits.BUSY_SECONDS)
    while True:
        try:
            async with contextlib.AsyncExitStack() as attempt:
                opening = backups.opened(place, create=True, alone=True)
                store = await attempt.enter_async_context(opening)
                async with store.writing() as tx:  # saved so that the command line obeys them too
                    await tx.change_settings(
                        event_seconds=options.event_seconds,
                        session_events=options.session_events,
                        picture_megabytes=options.picture_megabytes,
                    )
                    if (await tx.settings()).restored:
                        log.warning("%s", backups.AFTER_A_RESTORE)
                await stack.enter_async_context(attempt.pop_all())
                return store
        except Unavailable as error:
            if not backoff.failures:
                log.warning("%s; waiting for it", error)
        await asyncio.sleep(backoff.next_wait())


def _allow_many_connections() -> None:
    """Raise the limit on open files, usually 1,024, since each device's stream uses a socket."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


def _check_push_service(policy: Policy, url: str | None) -> None:
    if not url:
        return
    try:
        policy.origin(url)
    except Refusal:
        raise Failure(f"--push-service needs https, or --allow-endpoint {Origin.of(url)}") from None


async def _listen(runner: web.AppRunner, host: str, port: int) -> None:
    try:
        await web.TCPSite(runner, host, port).start()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise Failure(f"cannot listen on {host} port {port}: {reason}") from error
    for address in runner.addresses:
        log.info("listening on %s", Origin("http", *address[:2]))
