"""Telling apps what became of their notifications."""

from dbus_fast import Message

from ..broker import Broker
from ..identity.programs import is_bus_tool
from ..model.events import Event, Reason, Response
from . import NAME, PATH
from .bus import Bus
from .notify_arguments import DEFAULT_ACTION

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
        broker.on_close.append(self._closed)

    async def tell(self, event: Event, response: Response) -> bool:
        connection = event.message.connection
        if not connection or not self._bus.id:
            return False
        if not hears_elsewhere(event) and not (present := await self._bus.has(connection)):
            if present is not None:
                self._bus.on_departure(connection)
            return False
        if event.id not in self._events:
            return False  # it closed meanwhile, and nothing may follow its close signal
        index, text, token = response
        if token:
            self._send("ActivationToken", "us", event.id, token)
        if text is not None:
            self._send("NotificationReplied", "us", event.id, text)
        else:
            key = DEFAULT_ACTION if index is None else event.message.buttons[index].key
            self._send("ActionInvoked", "us", event.id, key)
        return True

    def _closed(self, event: Event, reason: Reason) -> None:
        if event.message.connection:
            self._send("NotificationClosed", "uu", event.id, _REASONS[reason])

    def _send(self, member: str, signature: str, *body: object) -> None:
        self._bus.send_queue.signal(Message.new_signal(PATH, NAME, member, signature, list(body)))


def hears_elsewhere(event: Event) -> bool:
    """A script that sends with gdbus hears through `gdbus monitor`, on another connection."""
    program = event.sender.program
    return is_bus_tool(program) and "notify-send" not in program and "dunstify" not in program
