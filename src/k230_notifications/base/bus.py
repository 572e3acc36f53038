"""Calling another service on a message bus, which may be absent, slow or unwilling.

Every failure is raised as `Unavailable`. Import this late: dbus-fast is slow to load.
"""

import asyncio
import contextlib
import logging
import os
import traceback
from collections.abc import Iterator

from dbus_fast import AuthError, DBusError, InvalidAddressError, Message, MessageFlag, MessageType
from dbus_fast.aio import MessageBus

from ..wire.address import runtime_folder

ANSWER_SECONDS = 4.0

# The name, path and interface of the bus itself.
DRIVER = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")


class Unavailable(Exception):
    """The bus or the service is not there, does not answer, or answers with an error."""

    def __init__(self, reason: object, reply: Message | None = None) -> None:
        super().__init__(reason)
        self.reply = reply  # the error message, if one came


def session_address() -> str:
    return os.environ.get("DBUS_SESSION_BUS_ADDRESS") or f"unix:path={runtime_folder()}/bus"


def system_address() -> str:
    return os.environ.get("DBUS_SYSTEM_BUS_ADDRESS") or "unix:path=/run/dbus/system_bus_socket"


async def connect(address: str | None = None, *, descriptors: bool = False) -> MessageBus:
    """Open a connection to the bus at `address`, or else to the session bus."""
    with _as_unavailable():
        bus = MessageBus(address or session_address(), negotiate_unix_fd=descriptors)
        async with asyncio.timeout(ANSWER_SECONDS):
            return await bus.connect()


async def call(
    bus: MessageBus,
    question: Message,
    *,
    may_start: bool = False,
    seconds: float | None = ANSWER_SECONDS,
) -> Message:
    """Return a method's reply. With `may_start`, the bus starts a service that is not running."""
    if not bus.connected:  # dbus-fast would write to its closed socket, and log a traceback
        raise Unavailable("it closed the connection")
    question.flags = MessageFlag.NONE if may_start else MessageFlag.NO_AUTOSTART
    with _as_unavailable():
        async with asyncio.timeout(seconds):
            reply = await bus.call(question)
    if reply is None or reply.message_type is MessageType.ERROR:
        raise Unavailable(reply and next(iter(reply.body), reply.error_name), reply)
    return reply


def bus_call(member: str, signature: str = "", *body: object) -> Message:
    """Build a message for the bus itself, such as `bus_call("NameHasOwner", "s", name)`."""
    return Message(*DRIVER, member, signature=signature, body=list(body))


async def until_closed(bus: MessageBus) -> None:
    with contextlib.suppress(Unavailable), _as_unavailable():
        await bus.wait_for_disconnect()  # type: ignore[no-untyped-call]


@contextlib.contextmanager
def _as_unavailable() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, AuthError, DBusError, InvalidAddressError) as error:
        raise Unavailable(str(error) or "it does not answer") from error


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Filter asyncio's log, so that a bus that dies during a write causes no traceback there.

    dbus-fast fails the call, but also leaves the error in two futures that nobody can await.
    """
    error = record.exc_info[1] if record.exc_info else None
    if not isinstance(error, ConnectionError) or not error.__traceback__:
        return True
    *_, (origin, _line) = traceback.walk_tb(error.__traceback__)
    return bool(origin.f_globals["__name__"] != MessageBus.__module__)


logging.getLogger("asyncio").addFilter(_is_worth_logging)
