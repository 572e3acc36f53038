"""`k230-notifications serve`: the parts put together, started, reloaded and stopped."""

import asyncio
import gc
import logging
import signal
import socket
from pathlib import Path
from typing import NamedTuple

from ..base.loop import run_until_stopped, spawn
from ..base.paths import state_folder
from ..base.program import Failure
from ..base.service import signal_ready
from ..base.wall_timer import boot_id
from .config import load_config
from .hub import Hub
from .journal import Journal
from .model.rules import Config
from .pictures import Pictures
from .pins import Pins, load_pins, why_unmatchable
from .socket_door import server
from .socket_door.listener import listen_at
from .socket_door.listeners import Listeners
from .socket_door.operations import Operations
from .taps import Taps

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
    hub = _restore(options.socket)
    taps, listeners = Taps(hub), Listeners(hub)
    taps.doors.append(listeners.tell)
    bus = None
    if options.dbus:
        from .freedesktop.bus import Bus
        from .freedesktop.notifications import Notifications
        from .freedesktop.service import Service

        bus = Bus()
        notifications = Notifications(hub, bus)
        bus.on_call = Service(bus, notifications).called
        taps.doors.append(notifications.tell)
    operations = Operations(hub, taps, listeners, bus.describe if bus else None)
    hub.configure(config, pins)
    asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, _reload, options, hub, listeners)
    if bus:
        spawn(bus.stay_connected())
        await bus.first_attempt()

    gc.freeze()  # spares every later collection a walk through the modules
    signal_ready()
    log.info("listening at %s, with %d events kept", options.socket, len(hub.model.history.events))
    await server.serve(listener, operations)


def _restore(socket_path: Path) -> Hub:
    journal = Journal(Path(f"{socket_path}.journal"), boot_id())
    pictures = Pictures(Path(f"{socket_path}.pictures"), journal.history)
    return Hub(journal, pictures, state_folder() / "controls.cbor")


def _load(options: Options) -> tuple[Config, Pins]:
    config, pins = load_config(options.config), load_pins(options.trusted)
    for key in pins:
        if problem := why_unmatchable(key):
            log.warning("the pin %r cannot match: %s", key, problem)
    return config, pins


def _reload(options: Options, hub: Hub, listeners: Listeners) -> None:
    try:
        config, pins = _load(options)
    except Failure as failure:
        log.error("%s; the old rules and pins stay in force", failure)
        return
    hub.configure(config, pins)
    listeners.drop_unpinned({source.id for source in pins.values()})
    log.info("reloaded %d rules and %d pins", len(config.rules), len(pins))
