"""`serve`: the parts, put together."""

import asyncio
import contextlib
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from aiohttp import web

from ...base.program import Failure
from ...base.service import signal_ready
from . import folder
from .endpoints import Origin, Policy
from .errors import Refusal
from .outbox import Outbox
from .pacing import RateLimit
from .routes import Routes
from .sender import Sender

log = logging.getLogger(__name__)

LOOKUP_THREADS = 64  # asyncio's handful could all be stuck on dead name servers
SHUTDOWN_SECONDS = 2


@dataclass(frozen=True)
class Options:
    data: Path
    listen: tuple[str, int]
    push_service: str | None
    allowed: list[Origin]
    contact: str | None
    event_seconds: int
    rate: int
    most_devices: int


async def serve(options: Options) -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(LOOKUP_THREADS))
    policy = Policy(options.allowed)
    _check_push_service(policy, options.push_service)
    async with contextlib.AsyncExitStack() as stack:
        store = folder.open_store(options.data, create=True)
        stack.callback(store.close)
        sender = Sender(policy, store.settings().vapid_key, options.contact)
        stack.push_async_callback(sender.close)
        outbox = Outbox(store, sender)
        stack.enter_context(folder.answering(options.data, outbox.wake))
        with store.writing():  # where `publish` finds it
            store.save_settings(replace(store.settings(), event_seconds=options.event_seconds))

        rate_limit = RateLimit(options.rate)
        routes = Routes(
            store, sender, outbox, rate_limit, options.push_service, options.most_devices
        )
        # aiohttp would log requests that it cannot parse, with any token in them.
        logging.getLogger("aiohttp.server").disabled = True
        runner = web.AppRunner(
            routes.application(), access_log=None, shutdown_timeout=SHUTDOWN_SECONDS
        )
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await _listen(runner, *options.listen)
        signal_ready()
        await outbox.run()


def _check_push_service(policy: Policy, url: str | None) -> None:
    if not url:
        log.info("without --push-service, each device must name its own")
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
