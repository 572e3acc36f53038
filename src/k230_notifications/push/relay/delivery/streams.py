"""Direct delivery: streams, the HTTP responses that devices hold open to this server.

A stream carries hints, the messages that tell a device to read its events. The server that takes a
hint from the send queue passes it to all servers, and the one with the device's stream writes it.
A hint for a device with no stream is dropped, since a device reads its events whenever it connects.
"""

import asyncio
import secrets
from dataclasses import dataclass, field

from ..errors import Refusal
from ..store import Store, notices


@dataclass(eq=False, repr=False)
class Stream:
    user: int
    device: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    message: str | None = None  # the hint to write next; a newer hint replaces it
    has_ended: bool = False
    woken: asyncio.Event = field(default_factory=asyncio.Event)

    def end(self) -> None:
        self.has_ended = True
        self.woken.set()


class Streams:
    def __init__(self, store: Store, most_per_user: int) -> None:
        self._most_per_user = most_per_user
        self._by_user: dict[int, dict[str, Stream]] = {}
        store.listeners.append(self._heard)

    def count(self) -> int:
        return sum(map(len, self._by_user.values()))

    def open(self, user: int, device: str) -> Stream:
        """Open a stream for the device, and end the device's earlier stream if it has one."""
        streams = self._by_user.setdefault(user, {})
        if earlier := streams.get(device):
            earlier.end()
        elif len(streams) >= self._most_per_user:
            detail = f"a user may have {self._most_per_user} devices connected"
            raise Refusal("rate-limited", detail, retry_after=5)
        streams[device] = Stream(user, device)
        return streams[device]

    def close(self, stream: Stream) -> None:
        streams = self._by_user[stream.user]
        if streams.get(stream.device) is stream:
            del streams[stream.device]

    def end_all(self) -> None:
        for streams in self._by_user.values():
            for stream in streams.values():
                stream.end()

    def _heard(self, notice: str) -> None:
        match notice.split():
            case [notices.HINT, user, device, message] if stream := self._find(user, device):
                stream.message = message
                stream.woken.set()
            case [notices.STREAM, user, device, kept] if stream := self._find(user, device):
                if stream.id != kept:
                    stream.end()
            case [notices.REVOKED, user, device] if stream := self._find(user, device):
                stream.end()
            case [notices.USER, user]:
                for stream in self._by_user.get(int(user), {}).values():
                    stream.end()
            # A hint may have been lost, so make the devices reconnect and read their events.
            case [notices.RECONNECTED]:
                self.end_all()

    def _find(self, user: str, device: str) -> Stream | None:
        return self._by_user.get(int(user), {}).get(device)
