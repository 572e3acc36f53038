"""Telling apps what became of their notifications, and noticing the apps that have quit."""

import asyncio

from dbus_fast import Message

from ...base.tasks import spawn
from ..broker import Broker
from ..identity.programs import is_bus_tool
from ..model.copies import unanswerable
from ..model.events import BusName, Event, Reason, Response, Trust
from ..model.notices import Outcome
from . import NAME, PATH
from .arguments import DEFAULT_ACTION
from .bus import Bus

_REASONS = {
    Reason.EXPIRED: 1,
    Reason.DISMISSED: 2,
    Reason.WITHDRAWN: 3,
    Reason.EVICTED: 4,
    Reason.BLOCKED: 4,
}


class Signals:
    def __init__(self, broker: Broker, bus: Bus) -> None:
        self._broker = broker
        self._events = broker.model.history.events
        self._bus = bus
        self._wanted: set[BusName] = set()  # the apps whose departure would change a card
        self._stale = asyncio.Event()
        bus.on_join = self._stale.set
        bus.on_departure = self._departed
        spawn(self._watch_apps())

    async def tell(self, event: Event, response: Response) -> bool:
        """Pass on the owner's response. Returns whether the app was there to hear it."""
        connection = event.message.connection
        if not connection or not self._bus.id:
            return False
        if not _hears_elsewhere(event) and not (present := await self._bus.has(connection)):
            if present is not None:
                self._departed(connection)
            return False
        if event.id not in self._events:
            return False  # the event has closed, and no signal may follow `NotificationClosed`
        index, text, token = response
        if token:
            self._send("ActivationToken", "us", event.id, token)
        if text is not None:
            self._send("NotificationReplied", "us", event.id, text)
        else:
            key = DEFAULT_ACTION if index is None else event.message.actions.buttons[index].key
            self._send("ActionInvoked", "us", event.id, key)
        return True

    def announce(self, outcome: Outcome) -> None:
        if isinstance(outcome.what, Reason):
            self._send("NotificationClosed", "uu", outcome.event.id, _REASONS[outcome.what])

    def follow_apps(self) -> None:
        """Watch only the apps whose exit would change a card, so other exits cause no wakeup."""
        wanted = {
            event.message.connection
            for event in self._events.values()
            if event.message.connection and _needs_its_app(event)
        }
        if wanted != self._wanted:
            self._wanted = wanted
            self._stale.set()

    async def _watch_apps(self) -> None:
        while await self._stale.wait():
            self._stale.clear()
            for connection in self._bus.watched - self._wanted:
                await self._bus.unwatch(connection)
            for connection in self._wanted - self._bus.watched:
                if await self._bus.watch(connection) is False:
                    self._departed(connection)

    def _departed(self, connection: BusName) -> None:
        """Take the buttons and reply fields off the cards of an app that has left the bus."""
        with self._broker:
            for event in list(self._events.values()):
                if event.message.connection == connection and _needs_its_app(event):
                    self._broker.model.update(event.id, message=unanswerable(event.message))

    def _send(self, member: str, signature: str, *body: object) -> None:
        self._bus.send_queue.signal(Message.new_signal(PATH, NAME, member, signature, list(body)))


def _hears_elsewhere(event: Event) -> bool:
    """Whether the event's sender gets signals on another connection, such as `gdbus monitor`."""
    program = event.sender.program
    return is_bus_tool(program) and "notify-send" not in program and "dunstify" not in program


def _needs_its_app(event: Event) -> bool:
    actions = event.message.actions
    if actions.buttons or actions.tap or actions.reply is not None:
        return not _hears_elsewhere(event)
    return event.sender.source.trust is Trust.INSTALLED and event.message.window.pid is not None
