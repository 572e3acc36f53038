"""Calling another service on a message bus, which may be absent, slow or unwilling."""

import asyncio
import contextlib
from collections.abc import Iterator

from dbus_fast import AuthError, DBusError, InvalidAddressError, Message, MessageFlag, MessageType
from dbus_fast.aio import MessageBus

ANSWER_SECONDS = 4.0  # a cue that comes later than this is of little use


class Unavailable(Exception):
    pass


async def connect(address: str, *, descriptors: bool = False) -> MessageBus:
    with _as_unavailable():
        bus = MessageBus(address, negotiate_unix_fd=descriptors)
        async with asyncio.timeout(ANSWER_SECONDS):
            return await bus.connect()


async def call(bus: MessageBus, question: Message, *, may_start: bool = False) -> Message:
    question.flags = MessageFlag.NONE if may_start else MessageFlag.NO_AUTOSTART
    with _as_unavailable():
        async with asyncio.timeout(ANSWER_SECONDS):
            reply = await bus.call(question)
    if reply is None or reply.message_type is MessageType.ERROR:
        raise Unavailable(reply and next(iter(reply.body), reply.error_name))
    return reply


async def until_closed(bus: MessageBus) -> None:
    with contextlib.suppress(Unavailable), _as_unavailable():
        await bus.wait_for_disconnect()  # type: ignore[no-untyped-call]


@contextlib.contextmanager
def _as_unavailable() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, AuthError, DBusError, InvalidAddressError) as error:
        raise Unavailable(str(error) or "it does not answer") from error
