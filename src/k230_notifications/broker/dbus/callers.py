"""Who each D-Bus caller is, and which notifications are its own."""

from typing import NamedTuple

from ..identity.processes import Process
from ..identity.programs import is_bus_tool
from ..model.events import BusName, Event, Source
from ..model.names import NAMELESS

KNOWN_CALLERS = 64  # asking the bus again costs one round trip


class Caller(NamedTuple):
    connection: BusName
    process: Process

    def may_close(self, source: Source, event: Event, *, sender_connected: bool) -> bool:
        """Whether this caller may close an event. `CloseNotification` gives no app's name."""
        sender = event.sender
        if event.message.connection == self.connection:
            return True
        if source.verified or sender.source.verified:
            return source.id == sender.owner
        if self.process.program and self.process.program == sender.program:
            return not sender_connected
        # notify-send cannot close, so scripts use another tool for that.
        unnamed = sender.source.name == NAMELESS or is_bus_tool(sender.source.name)
        return unnamed and is_bus_tool(sender.program) and is_bus_tool(self.process.program)
