"""What `Notify` and `CloseNotification` do to the model, and the signals that come back."""

import contextlib
import functools
from collections.abc import Iterable

from dbus_fast import DBusError, ErrorType
from dbus_fast import Message as BusMessage

from ..broker import Broker
from ..identity.processes import Process, identify
from ..identity.programs import is_bus_tool
from ..model.events import Event, Message, Reason, Response, Sender
from ..model.names import claimed_source
from ..storage.pictures import Unusable
from . import NAME, PATH
from .arguments import DEFAULT_ACTION, Notification, Picture
from .bus import Bus
from .callers import KNOWN_CALLERS, Caller

_REASONS = {
    Reason.EXPIRED: 1,
    Reason.DISMISSED: 2,
    Reason.WITHDRAWN: 3,
    Reason.EVICTED: 4,
    Reason.BLOCKED: 4,
}


class Notifications:
    def __init__(self, broker: Broker, bus: Bus) -> None:
        self._broker = broker
        self._bus = bus
        self._sender = functools.lru_cache(KNOWN_CALLERS)(self._recognise)
        broker.on_configure.append(self._sender.cache_clear)
        broker.on_close.append(self._closed)

    def notify(self, caller: Caller, notification: Notification, replaces_id: int) -> int:
        app, icon, images, message = notification
        files = [icon] if icon and icon.startswith("/") else []
        sender = self._sender(caller.process, app, None if files else icon)
        with self._broker as now:
            icon_file = self._keep(files) if files and not sender.source.verified else None
            image = self._keep(images)
            earlier = self._earlier(sender, replaces_id)
            if earlier:
                tag = message.tag or earlier.message.tag
            else:
                tag = message.tag or (_alias(replaces_id) if replaces_id else None)
            message = message._replace(
                tag=tag, image=image, icon_file=icon_file, connection=caller.connection
            )
            quietly = bool(earlier and earlier.id == replaces_id and _advances(earlier, message))
            return self._broker.model.accept(
                sender, message, now, replacing=earlier, quietly=quietly
            )

    async def close(self, caller: Caller, event_id: int) -> None:
        """Closing one that has gone is no error: apps expect that of mako, dunst and GNOME."""
        source, _ = identify(caller.process, self._broker.pins)
        named = [
            event
            for event in self._broker.model.history.events.values()
            if event.message.connection
            and (event.id == event_id or event.message.tag == _alias(event_id))
        ]
        for event in named:
            connected = event.message.connection == caller.connection or await self._present(event)
            if caller.may_close(source, event, sender_connected=connected):
                with self._broker as now:
                    if current := self._broker.model.history.events.get(event.id):
                        self._broker.model.withdraw(current, now)
                return
        if named:
            raise DBusError(ErrorType.ACCESS_DENIED, "that notification belongs to another app")

    async def tell(self, event: Event, response: Response) -> bool:
        if not event.message.connection or not self._bus.id:
            return False
        # A script that sends with gdbus hears through `gdbus monitor`, on another connection.
        program = event.sender.program
        hears_elsewhere = is_bus_tool(program) and "notify-send" not in program
        if not hears_elsewhere and not await self._present(event):
            return False
        if event.id not in self._broker.model.history.events:
            return False  # it closed meanwhile, and nothing may follow its close signal
        if token := response.activation_token:
            self._signal("ActivationToken", "us", event.id, token)
        index = response.button
        key = DEFAULT_ACTION if index is None else event.message.buttons[index].key
        self._signal("ActionInvoked", "us", event.id, key)
        return True

    def _recognise(self, process: Process, app: str, icon: str | None) -> Sender:
        """An app's events belong to its program and its name together, whatever the connection."""
        source, _ = identify(process, self._broker.pins)
        if source.verified:
            return Sender(source, process.program, source.id)
        source = claimed_source(app, icon, self._broker.reserved_names)
        return Sender(source, process.program, f"{source.id} {process.program}")

    def _earlier(self, sender: Sender, replaces_id: int) -> Event | None:
        if not replaces_id:
            return None
        history = self._broker.model.history
        event = history.tagged(sender.owner, _alias(replaces_id)) or history.events.get(replaces_id)
        own = event and event.sender.owner == sender.owner and event.message.connection
        return event if own else None

    def _keep(self, pictures: Iterable[Picture]) -> str | None:
        for picture in pictures:
            if isinstance(picture, str) and not picture.startswith("/"):
                return picture
            with contextlib.suppress(Unusable):
                return self._broker.pictures.keep(picture)
        return None

    async def _present(self, event: Event) -> bool:
        connection = event.message.connection
        if connection is None or connection.bus != self._bus.id:
            return False
        return await self._bus.is_connected(connection.name)

    def _closed(self, event: Event, reason: Reason) -> None:
        if event.message.connection:
            self._signal("NotificationClosed", "uu", event.id, _REASONS[reason])

    def _signal(self, member: str, signature: str, *body: object) -> None:
        self._bus.send_queue.signal(
            BusMessage.new_signal(PATH, NAME, member, signature, list(body))
        )


def _alias(replaces_id: int) -> str:
    """Scripts invent an id to keep to one card. It becomes a tag, so that no id is issued twice."""
    return f"replaces:{replaces_id}"


def _advances(earlier: Event, message: Message) -> bool:
    """Progress alerts once. A volume or brightness display, which also has a value, each time."""
    before, after = earlier.message.progress, message.progress
    return before is not None and after is not None and after >= before and not message.transient
