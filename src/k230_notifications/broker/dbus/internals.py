"""The only use of dbus-fast's private names.

Its own writer queues without a bound, takes a full socket for a lost bus, and costs a future for
each message. To write for ourselves we need its socket and its encoder, and neither is public.
"""

import os

from dbus_fast import Message
from dbus_fast.aio import MessageBus


def copy_descriptor(bus: MessageBus) -> int:
    """A descriptor of our own, because the event loop allows one writer for each."""
    return os.dup(bus._sock.fileno())  # type: ignore[union-attr]


def encode(message: Message) -> bytearray:
    return message._marshall(False)
