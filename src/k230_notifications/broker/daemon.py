"""`k230-notifications serve`: the parts put together, started, reloaded and stopped."""

import asyncio
import gc
import logging
import signal
import socket
from pathlib import Path
from typing import NamedTuple

from ..base.paths import state_folder
from ..base.program import Failure
from ..base.service import signal_ready
from ..base.tasks import run_until_stopped, spawn
from ..base.wall_timer import boot_id
from .broker import Broker
from .config import load_config
from .identity.pins import Pins, load_pins, why_unmatchable
from .model.rules import Config
from .responses import Taps
from .socket import server
from .socket.binding import listen_at
from .socket.notices import Listeners
from .socket.operations import Operations
from .storage.journal import Journal
from .storage.pictures import Pictures

log = logging.getLogger(__name__)


class Options(NamedTuple):
    socket: Path
    config: str | None
    trusted: str | None
    dbus: bool


def run(options: Options) -> None:
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # until there is something to reload
    config, pins = _load(options)
    with listen_at(options.socket) as listener:
        run_until_stopped(_serve(options, listener, config, pins))


async def _serve(options: Options, listener: socket.socket, config: Config, pins: Pins) -> None:
    broker = _restore(options.socket)
    taps, listeners = Taps(broker), Listeners(broker)
    taps.doors.append(listeners.tell)
    bus = None
    if options.dbus:
        from .dbus.bus import Bus
        from .dbus.notifications import Notifications
        from .dbus.service import Service

        bus = Bus()
        notifications = Notifications(broker, bus)
        bus.on_call = Service(bus, notifications).called
        taps.doors.append(notifications.tell)
    operations = Operations(broker, taps, listeners, bus.describe if bus else None)
    broker.configure(config, pins)
    asyncio.get_running_loop().add_signal_handler(
        signal.SIGHUP, _reload, options, broker, listeners
    )
    if bus:
        spawn(bus.stay_connected())
        await bus.first_attempt()

    gc.freeze()  # spares every later collection a walk through the modules
    signal_ready()
    log.info(
        "listening at %s, with %d events kept", options.socket, len(broker.model.history.events)
    )
    await server.serve(listener, operations)


def _restore(socket_path: Path) -> Broker:
    journal = Journal(Path(f"{socket_path}.journal"), boot_id())
    pictures = Pictures(Path(f"{socket_path}.pictures"), journal.history)
    return Broker(journal, pictures, state_folder() / "controls.cbor")


def _load(options: Options) -> tuple[Config, Pins]:
    config, pins = load_config(options.config), load_pins(options.trusted)
    for key in pins:
        if problem := why_unmatchable(key):
            log.warning("the pin %r cannot match: %s", key, problem)
    return config, pins


def _reload(options: Options, broker: Broker, listeners: Listeners) -> None:
    try:
        config, pins = _load(options)
    except Failure as failure:
        log.error("%s; the old rules and pins stay in force", failure)
        return
    broker.configure(config, pins)
    listeners.drop_unpinned({source.id for source in pins.values()})
    log.info("reloaded %d rules and %d pins", len(config.rules), len(pins))
