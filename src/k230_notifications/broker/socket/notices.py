"""`listen`: telling a source what became of its own events."""

import socket
from collections.abc import Container

from ...wire.framing import encode
from ..broker import Broker
from ..model.events import SYSTEM, Event, Reason
from .stream import Stream, admit

UNREAD_BYTES = 64 * 1024  # beyond the kernel's buffer; a listener this far behind is dropped


class Listeners:
    def __init__(self, broker: Broker) -> None:
        self._owners: dict[Stream, str] = {}
        broker.on_close.append(self._closed)

    def add(self, connection: socket.socket, owner: str) -> None:
        admit(list(self._owners))
        self._owners = {stream: each for stream, each in self._owners.items() if not stream.closed}
        stream = Stream(connection, lambda _: None)
        self._owners[stream] = owner
        stream.send(encode({"state": "listening"}))

    def drop_unpinned(self, pinned_ids: Container[str]) -> None:
        for stream, owner in self._owners.items():
            if owner != SYSTEM.id and owner not in pinned_ids:
                stream.close()

    async def tell(self, event: Event, index: int | None, token: str | None) -> bool:
        return self._send(event, "invoked", index=index, activation_token=token)

    def _closed(self, event: Event, reason: Reason) -> None:
        self._send(event, "closed", reason=reason)

    def _send(self, event: Event, notice: str, **fields: object) -> bool:
        """Whether anyone was there to hear."""
        if event.message.connection:
            return False
        owner = event.sender.owner
        streams = [s for s, each in self._owners.items() if each == owner and not s.closed]
        for stream in streams:
            stream.send(
                encode({"notice": notice, "id": event.id, "tag": event.message.tag, **fields})
            )
            if len(stream.unsent) > UNREAD_BYTES:
                stream.close()
        return any(not stream.closed for stream in streams)
