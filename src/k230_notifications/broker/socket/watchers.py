"""`watch`: the state, at once and after each change."""

import socket

from ..broker import Broker
from .stream import Stream, admit


class Watchers:
    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self._wants_events: dict[Stream, bool] = {}
        self._last_sent: dict[Stream, int] = {}  # a hash, to keep no copy of the line
        broker.on_change.append(self._publish)

    def add(self, connection: socket.socket, *, with_events: bool) -> None:
        admit(list(self._wants_events))
        self._forget_closed()
        stream = Stream(connection, self._catch_up)
        self._wants_events[stream] = with_events
        self._catch_up(stream)

    def _publish(self) -> None:
        self._forget_closed()
        # One that has yet to read its last line catches up when it has.
        ready = {stream: wants for stream, wants in self._wants_events.items() if not stream.unsent}
        for with_events in sorted(set(ready.values())):
            line = self._broker.state(with_events=with_events)
            for stream, wants in ready.items():
                if wants == with_events:
                    self._send(stream, line)

    def _catch_up(self, stream: Stream) -> None:
        self._send(stream, self._broker.state(with_events=self._wants_events[stream]))

    def _send(self, stream: Stream, line: bytes) -> None:
        if self._last_sent.get(stream) != hash(line):
            self._last_sent[stream] = hash(line)
            stream.send(line)

    def _forget_closed(self) -> None:
        for stream in [stream for stream in self._wants_events if stream.closed]:
            del self._wants_events[stream]
            self._last_sent.pop(stream, None)
