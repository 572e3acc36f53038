"""`k230-notifications serve`: assembling, starting, reloading and stopping the broker."""

import asyncio
import contextlib
import gc
import logging
import os
import signal
import socket
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from .. import __version__
from ..base.memory import release_memory
from ..base.paths import state_folder
from ..base.program import Failure
from ..base.service import signal_ready
from ..base.tasks import run_until_stopped, spawn
from ..base.wall_timer import boot_id
from ..wire import messages as m
from ..wire import operations
from ..wire.errors import Refused
from .attention import Attention
from .broker import Broker
from .config import Settings, load_settings
from .identity.pins import Pins, load_pins, pin_problem, why_unmatchable
from .model.events import PreviewLevel
from .rule_config import missing_programs
from .socket import owner, sending
from .socket.presence import PresenceReports
from .socket.requests import Operations, Peer
from .socket.server import Server
from .socket.switches import Switchboard
from .storage.pictures import Pictures
from .storage.store import Store

if TYPE_CHECKING:
    from .dbus.service import Service

# A device's own UI (a "polling shell") requests `history` every second. `inspect` reports that one
# is running if the last request is this recent.
POLLED_SECONDS = 10.0

log = logging.getLogger(__name__)


class Options(NamedTuple):
    socket: Path
    config: str | None
    trusted: str | None
    dbus: bool


def run(options: Options, listener: socket.socket) -> None:
    run_until_stopped(_serve(options, listener, *_load(options)))


async def _serve(options: Options, listener: socket.socket, settings: Settings, pins: Pins) -> None:
    daemon = _Daemon(options)
    try:
        await daemon.start(settings, pins)
        await Server(daemon.operations).serve(listener)
    finally:
        daemon.stop()


class _Daemon:
    def __init__(self, options: Options) -> None:
        store = Store(options.socket, state_folder(), boot_id())
        pictures = Pictures(Path(f"{options.socket}.pictures"), store.history.events)
        self._options = options
        self._broker = broker = Broker(store, pictures)
        self._service: Service | None = None
        self.operations = table = Operations()
        broker.attention = attention = Attention(broker, table, options.socket)
        sending.add_operations(table, broker)
        owner.add_operations(table, broker)
        PresenceReports(broker, attention.waker, attention.shade).add_operations(table)
        Switchboard(broker).add_operations(table)
        table.add(operations.RELOAD, m.Nothing, self._reload_on_request)
        table.add(operations.INSPECT, m.Nothing, self._inspect)

    async def start(self, settings: Settings, pins: Pins) -> None:
        broker = self._broker
        if self._options.dbus:
            from .dbus.service import Service

            self._service = Service(broker)
        self._configure(settings, pins)
        for damage in broker.store.damages:
            broker.tell_owner(damage.summary, damage.body, damage.tag)
        if self._service:
            spawn(self._service.bus.stay_connected())
            await self._service.bus.first_attempt()
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self._hang_up)

        release_memory()
        gc.freeze()  # so that later garbage collections skip the objects made at startup
        signal_ready()
        kept = len(broker.model.history.events)
        log.info("listening at %s, with %d events kept", self._options.socket, kept)

    def stop(self) -> None:
        self._broker.stop()
        self._broker.attention.close()

    def _configure(self, settings: Settings, pins: Pins) -> None:
        self._broker.configure(settings.config, pins)
        self._broker.attention.configure(settings)
        if self._service:
            self._service.forget_apps()

    def _reload(self) -> None:
        try:
            settings, pins = _load(self._options)
        except Failure as failure:
            log.error("%s; the old rules and pins stay in force", failure)
            raise
        self._broker.views.reloads += 1
        self._configure(settings, pins)
        log.info("reloaded %d rules and %d pins", len(settings.config.rules), len(pins))

    def _hang_up(self) -> None:
        with contextlib.suppress(Failure):
            self._reload()

    def _reload_on_request(self, request: m.Nothing, peer: Peer) -> m.Done:
        try:
            self._reload()
        except Failure as failure:
            raise Refused("bad-config", str(failure)) from failure
        return {"state": "reloaded"}

    async def _inspect(self, request: m.Nothing, peer: Peer) -> m.Inspection:
        broker, model = self._broker, self._broker.model
        windows, bus, cues = await asyncio.gather(
            broker.sway.look_now(), self._describe_bus(), broker.attention.cues.report()
        )
        previews = model.controls.all_previews or model.config.show_previews or PreviewLevel.HIDDEN
        return {
            "state": "inspected",
            "version": __version__,
            "pid": os.getpid(),
            "pins": [_pin_report(key, source.id) for key, source in broker.pins.items()],
            "sway": {"containers": len(windows.containers)} if windows else None,
            "bus": bus,
            "journal": not broker.store.runtime_fails,
            "saved": not broker.store.saving_fails,
            "polled": broker.now().awake < broker.polled_at + POLLED_SECONDS,
            "previews": previews.value,
            "cues": cues,
        }

    async def _describe_bus(self) -> m.BusReport | None:
        return await self._service.bus.describe() if self._service else None


def _pin_report(key: str, source_id: str) -> m.PinReport:
    problem, remedy = pin_problem(key) or (None, None)
    return {"key": key, "source_id": source_id, "problem": problem, "remedy": remedy}


def _load(options: Options) -> tuple[Settings, Pins]:
    settings, pins = load_settings(options.config), load_pins(options.trusted)
    for key in pins:
        if problem := why_unmatchable(key):
            log.warning("the pin %r cannot match: %s", key, problem)
    for rule, path in missing_programs(settings.config.rules):
        log.warning("%s cannot match: there is no file %s", rule.label, path)
    return settings, pins
