"""Messages on their way to the bus."""

import asyncio
import os
import select
from collections import deque

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus

WAITING_MESSAGES = 4096  # for a bus that is frozen or away; past this the oldest go


class Outbox:
    """Holds messages back while the socket is full, which dbus-fast would take for a lost bus."""

    def __init__(self) -> None:
        self._waiting: deque[Message] = deque(maxlen=WAITING_MESSAGES)
        self._loop = asyncio.get_running_loop()
        self._room = select.poll()
        self._bus: MessageBus | None = None
        self._descriptor = -1

    def open(self, bus: MessageBus) -> None:
        self.close()
        # Our own descriptor, because the event loop allows one writer for each.
        self._bus, self._descriptor = bus, os.dup(bus._sock.fileno())  # type: ignore[union-attr]
        self._room.register(self._descriptor, select.POLLOUT)
        self._flush()

    def close(self) -> None:
        """Signals wait for the next bus. Replies would mean nothing there."""
        if self._bus:
            self._loop.remove_writer(self._descriptor)
            self._room.unregister(self._descriptor)
            os.close(self._descriptor)
            self._bus = None
        signals = [each for each in self._waiting if each.message_type is MessageType.SIGNAL]
        self._waiting = deque(signals, maxlen=WAITING_MESSAGES)

    def send(self, message: Message) -> None:
        self._waiting.append(message)
        if len(self._waiting) == 1:
            self._flush()

    def _flush(self) -> None:
        while self._waiting and self._bus and self._bus.connected:
            if not self._room.poll(0):
                self._loop.add_writer(self._descriptor, self._has_room)
                return
            sent = self._bus.send(self._waiting.popleft())
            if sent.done():
                sent.exception()  # a lost bus is noticed elsewhere

    def _has_room(self) -> None:
        self._loop.remove_writer(self._descriptor)
        self._flush()
