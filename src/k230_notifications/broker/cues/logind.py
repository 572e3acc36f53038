"""Holding off sleep, with one of logind's inhibitor locks."""

import contextlib
import os
from collections.abc import AsyncIterator

from dbus_fast import Message

from ...base.bus import call, connect, system_address
from ...base.paths import PROJECT

_MANAGER = ("org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager")
_LOCK = ["sleep", PROJECT, "A notification is ringing", "block"]


@contextlib.asynccontextmanager
async def sleep_held_off() -> AsyncIterator[None]:
    """Keep the device awake inside the block. Raises Unavailable if logind is absent or refuses."""
    bus = await connect(system_address(), descriptors=True)
    try:
        question = Message(*_MANAGER, "Inhibit", signature="ssss", body=_LOCK)
        [lock] = (await call(bus, question, may_start=True)).unix_fds
    finally:
        bus.disconnect()
    try:
        os.set_inheritable(lock, False)
        yield
    finally:
        os.close(lock)
