"""`listen`: telling a source what became of its own events."""

import socket
from collections.abc import Container
from typing import NamedTuple

from ...wire.framing import encode
from ...wire.messages import Closed, Invoked, Notice, Replied, WasRead
from ..broker import Broker
from ..model.events import SYSTEM, Event, Reason, Response
from .stream import Stream, admit

UNREAD_BYTES = 64 * 1024  # beyond the kernel's buffer; a listener this far behind is dropped


class _Interest(NamedTuple):
    owner: str
    reads: bool


class Listeners:
    def __init__(self, broker: Broker) -> None:
        self._model = broker.model
        self._streams: dict[Stream, _Interest] = {}
        broker.on_close.append(self._closed)
        broker.on_read.append(self._read)

    def add(self, connection: socket.socket, owner: str, *, reads: bool) -> None:
        admit(list(self._streams))
        self._streams = {each: wants for each, wants in self._streams.items() if not each.closed}
        stream = Stream(connection, lambda _: None)
        self._streams[stream] = _Interest(owner, reads)
        stream.send(encode({"state": "listening"}))

    def drop_unpinned(self, pinned_ids: Container[str]) -> None:
        for stream, (owner, _) in self._streams.items():
            if owner != SYSTEM.id and owner not in pinned_ids:
                stream.close()

    async def tell(self, event: Event, response: Response) -> bool:
        index, text, token = response
        event_id, tag = event.id, event.message.tag
        if text is not None:
            return self._send(event, Replied(notice="replied", id=event_id, tag=tag, text=text))
        invoked = Invoked(
            notice="invoked", id=event_id, tag=tag, index=index, activation_token=token
        )
        return self._send(event, invoked)

    def _read(self, event: Event) -> None:
        self._send(event, WasRead(notice="read", id=event.id, tag=event.message.tag))

    def _closed(self, event: Event, reason: Reason) -> None:
        closed = Closed(notice="closed", id=event.id, tag=event.message.tag, reason=reason.value)
        if self._streams and self._send(event, closed):
            self._model.resends.told(event, reason, self._model.history.events.values())

    def _send(self, event: Event, notice: Notice) -> bool:
        """Whether anyone was there to hear."""
        if event.message.connection:
            return False
        streams = [
            stream
            for stream, (owner, reads) in self._streams.items()
            if owner == event.sender.owner and (reads or notice["notice"] != "read")
        ]
        for stream in streams:
            if not stream.closed:
                stream.send(encode(notice))
            if len(stream.unsent) > UNREAD_BYTES:
                stream.close()
        return any(not stream.closed for stream in streams)
