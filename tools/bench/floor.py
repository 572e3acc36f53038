"""The least that Python can do: asyncio and dbus-fast, answering `Notify` with a number."""

import asyncio
import itertools

from dbus_fast import Message
from dbus_fast.aio import MessageBus


async def main():
    bus, ids = await MessageBus().connect(), itertools.count(1)

    def answer(call):
        return call.member == "Notify" and Message.new_method_return(call, "u", [next(ids)])

    bus.add_message_handler(answer)
    await bus.request_name("org.freedesktop.Notifications")
    await bus.wait_for_disconnect()


if __name__ == "__main__":
    asyncio.run(main())
