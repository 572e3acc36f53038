"""Noticing that an app has quit, so that its cards offer nothing that cannot work."""

import asyncio

from ..broker import Broker
from ..model.copies import unanswerable
from ..model.events import Connection, Event, Trust
from .bus import Bus
from .signals import hears_elsewhere


class Departures:
    """It asks the bus about those apps only, so that other programs' exits wake nothing."""

    def __init__(self, broker: Broker, bus: Bus) -> None:
        self._broker = broker
        self._events = broker.model.history.events
        self._bus = bus
        self._wanted: set[Connection] = set()
        self._stale = asyncio.Event()
        broker.on_change.append(self._changed)
        bus.on_join = self._stale.set
        bus.on_departure = self._departed

    async def follow(self) -> None:
        while await self._stale.wait():
            self._stale.clear()
            for connection in self._bus.watched - self._wanted:
                await self._bus.unwatch(connection)
            for connection in self._wanted - self._bus.watched:
                if await self._bus.watch(connection) is False:
                    self._departed(connection)

    def _changed(self) -> None:
        wanted = {
            event.message.connection
            for event in self._events.values()
            if event.message.connection and _needs_its_app(event)
        }
        if wanted != self._wanted:
            self._wanted = wanted
            self._stale.set()

    def _departed(self, connection: Connection) -> None:
        with self._broker:
            for event in list(self._events.values()):
                if event.message.connection == connection and _needs_its_app(event):
                    self._broker.model.update(event.id, message=unanswerable(event.message))


def _needs_its_app(event: Event) -> bool:
    message = event.message
    if message.buttons or message.tap or message.reply is not None:
        return not hears_elsewhere(event)
    return event.sender.source.trust is Trust.INSTALLED and message.pid is not None
