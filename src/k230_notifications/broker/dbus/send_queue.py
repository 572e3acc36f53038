"""Messages on their way to the bus, in place of dbus-fast's own writer."""

import asyncio
import os
from collections import deque

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus

from .internals import copy_descriptor, encode

WAITING_MESSAGES = 4096  # for a bus that is frozen or away; past this the oldest go


class SendQueue:
    """Within `with`, signals are held back, to follow the reply that an app is waiting for."""

    def __init__(self) -> None:
        self._waiting: deque[Message] = deque(maxlen=WAITING_MESSAGES)
        self._held: list[Message] | None = None
        self._loop = asyncio.get_running_loop()
        self._bus: MessageBus | None = None
        self._descriptor = -1

    def __enter__(self) -> None:
        self._held = []

    def __exit__(self, *_: object) -> None:
        held, self._held = self._held, None
        for message in held or ():
            self.send(message)

    def open(self, bus: MessageBus) -> None:
        self.close()
        self._bus, self._descriptor = bus, copy_descriptor(bus)
        self._flush()

    def close(self) -> None:
        """Signals wait for the next bus. Replies would mean nothing there."""
        if self._bus:
            self._loop.remove_writer(self._descriptor)
            os.close(self._descriptor)
            self._bus = None
        signals = [each for each in self._waiting if each.message_type is MessageType.SIGNAL]
        self._waiting = deque(signals, maxlen=WAITING_MESSAGES)

    def signal(self, message: Message) -> None:
        if self._held is None:
            self.send(message)
        else:
            self._held.append(message)

    def send(self, message: Message) -> None:
        self._waiting.append(message)
        if len(self._waiting) == 1:
            self._flush()

    def _flush(self) -> None:
        while self._waiting and self._bus:
            message = self._waiting[0]
            message.serial = self._bus.next_serial()
            try:
                # Ours are a few kilobytes at most, which a Unix socket takes whole or not at all.
                os.write(self._descriptor, encode(message))
            except BlockingIOError:
                self._loop.add_writer(self._descriptor, self._has_room)
                return
            except OSError:
                return  # the reader notices a lost bus
            self._waiting.popleft()

    def _has_room(self) -> None:
        self._loop.remove_writer(self._descriptor)
        self._flush()
