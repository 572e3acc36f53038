"""D-Bus code that the connector and distributor share: names, calls, and owning a bus name."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import Any, NoReturn

from dbus_fast import Message, MessageFlag, MessageType, NameFlag, RequestNameReply, Variant
from dbus_fast.aio import MessageBus

from ....base import bus as session
from ....base.language import _
from ....base.tasks import Retry
from ..net.trouble import FIRST_WAIT_SECONDS, Trouble

DISTRIBUTORS = "org.unifiedpush.Distributor."  # the prefix of every distributor's bus name
# The object path and the interface of a distributor, and of a connector.
DISTRIBUTOR = "/org/unifiedpush/Distributor", "org.unifiedpush.Distributor2"
CONNECTOR = "/org/unifiedpush/Connector", "org.unifiedpush.Connector2"

PATIENCE_SECONDS = 25.0  # D-Bus's usual time for a reply
BUS_WAIT_SECONDS = 5.0  # the longest wait before reconnecting; short, because the bus is local


def new_call(name: str, end: tuple[str, str], member: str, **fields: str | bytes) -> Message:
    return Message(name, *end, member, signature="a{sv}", body=[_variants(fields)])


def new_reply(call: Message, **fields: str) -> Message:
    return Message.new_method_return(call, "a{sv}", [_variants(fields)])


def is_call_to(end: tuple[str, str], message: Message) -> bool:
    is_call = message.message_type == MessageType.METHOD_CALL
    return is_call and (message.path, message.interface) == end


def fields_in(message: Message) -> dict[str, Any]:
    if message.signature != "a{sv}":
        return {}
    return {name: variant.value for name, variant in message.body[0].items()}


async def tell(bus: MessageBus, call: Message) -> None:
    """Make a call that expects no reply. A round trip to the bus then shows that it was sent."""
    call.flags = MessageFlag.NO_REPLY_EXPECTED
    bus.send(call).add_done_callback(lambda sent: sent.cancelled() or sent.exception())
    await session.call(bus, session.bus_call("GetId"))


@contextlib.asynccontextmanager
async def connection() -> AsyncIterator[MessageBus]:
    try:
        bus = await session.connect()
        try:
            yield bus
        finally:
            bus.disconnect()
    except session.Unavailable as error:
        raise Trouble(_("cannot use the session bus ({cause})").format(cause=error)) from error


async def serve(
    name: str,
    handle: Callable[[Message], Message | None],
    work: Callable[[MessageBus], Coroutine[None, None, NoReturn]],
    failed: Callable[[Trouble], None],
) -> NoReturn:
    """Own a bus name, reconnecting if the bus restarts. `work` runs during each connection."""
    retry = Retry(FIRST_WAIT_SECONDS, BUS_WAIT_SECONDS)
    while True:
        try:
            async with connection() as bus:
                bus.add_message_handler(handle)
                request = session.bus_call("RequestName", "su", name, NameFlag.DO_NOT_QUEUE.value)
                if (await session.call(bus, request)).body[0] == RequestNameReply.EXISTS.value:
                    text = _("another program owns {name} on the session bus")
                    raise Trouble(text.format(name=name))
                await _work_until_closed(bus, work(bus))
                raise Trouble(_("the session bus went away"))
        except Trouble as trouble:
            failed(trouble)
        await retry.wait()


async def _work_until_closed(bus: MessageBus, work: Coroutine[None, None, NoReturn]) -> None:
    try:
        async with asyncio.TaskGroup() as tasks:
            working = tasks.create_task(work)
            await session.until_closed(bus)
            working.cancel()
    except* session.Unavailable:
        pass  # a call failed because the bus has gone


def _variants(fields: dict[str, Any]) -> dict[str, Variant]:
    return {
        name: Variant("ay" if isinstance(value, bytes) else "s", value)
        for name, value in fields.items()
    }
