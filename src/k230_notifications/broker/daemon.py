"""`k230-notifications serve`: the parts put together, started, reloaded and stopped."""

import asyncio
import contextlib
import gc
import logging
import signal
import socket
from pathlib import Path
from typing import NamedTuple

from ..base.memory import release_memory
from ..base.paths import state_folder
from ..base.program import Failure
from ..base.service import signal_ready
from ..base.tasks import run_until_stopped, spawn
from ..base.wall_timer import boot_id
from .attention import Attention
from .broker import Broker
from .commands import Commands
from .config import Settings, load_settings
from .cues import Cues
from .identity.pins import Pins, load_pins, why_unmatchable
from .responses import Responses
from .rule_config import missing_programs
from .socket.binding import listen_at
from .socket.handling import Handling
from .socket.notices import Listeners
from .socket.operations import Operations
from .socket.presence import PresenceReports
from .socket.sending import Sending
from .socket.server import Server
from .socket.showing import Showing
from .socket.switches import Switches
from .socket.upkeep import DescribeBus, Upkeep
from .storage.pictures import Pictures
from .storage.store import Store

log = logging.getLogger(__name__)


class Options(NamedTuple):
    socket: Path
    config: str | None
    trusted: str | None
    dbus: bool


def run(options: Options) -> None:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # until there is something to reload
    settings, pins = _load(options)
    with listen_at(options.socket) as listener:
        run_until_stopped(_serve(options, listener, settings, pins))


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
        self.operations = Operations()
        self._options = options
        self._broker = Broker(store, Pictures(Path(f"{options.socket}.pictures"), store.history))
        self._cues = Cues()
        self._responses = Responses(self._broker)
        self._listeners = Listeners(self._broker)
        self._responses.doors.append(self._listeners.tell)

    async def start(self, settings: Settings, pins: Pins) -> None:
        table, broker = self.operations, self._broker
        Sending(table, broker, self._listeners)
        Showing(table, broker)
        Handling(table, broker, self._responses)
        PresenceReports(table, broker)
        Switches(table, broker)
        Attention(broker, self._cues)
        broker.on_alert.append(Commands(Path(f"{self._options.socket}.run"), broker.sway).alerted)
        self._configure(settings, pins)
        for damage in broker.store.damages:
            broker.tell_of(damage)
        broker.screen.keep_up()
        describe_bus = await self._join_bus() if self._options.dbus else None
        Upkeep(table, broker, self._cues, self._reload, describe_bus)
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self._hang_up)

        release_memory()
        gc.freeze()  # spares every later collection a walk through the modules
        signal_ready()
        kept = len(broker.model.history.events)
        log.info("listening at %s, with %d events kept", self._options.socket, kept)

    def stop(self) -> None:
        self._broker.stop()
        self._cues.close()

    async def _join_bus(self) -> DescribeBus:
        from .dbus.bus import Bus
        from .dbus.departures import Departures
        from .dbus.method_calls import MethodCalls
        from .dbus.posting import Posting
        from .dbus.signals import Signals

        bus = Bus()
        posting = Posting(self._broker, bus)
        bus.on_call = MethodCalls(bus, posting, lambda: self._cues.can_sound).called
        self._responses.doors.append(Signals(self._broker, bus).tell)
        spawn(Departures(self._broker, bus).follow())
        spawn(bus.stay_connected())
        await bus.first_attempt()
        return bus.describe

    def _configure(self, settings: Settings, pins: Pins) -> None:
        self._broker.configure(settings.config, pins)
        self._cues.configure(settings.cues)
        self._listeners.drop_unpinned({source.id for source in pins.values()})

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


def _load(options: Options) -> tuple[Settings, Pins]:
    settings, pins = load_settings(options.config), load_pins(options.trusted)
    for key in pins:
        if problem := why_unmatchable(key):
            log.warning("the pin %r cannot match: %s", key, problem)
    for rule, path in missing_programs(settings.config.rules):
        log.warning("%s cannot match: there is no file %s", rule.label, path)
    return settings, pins
