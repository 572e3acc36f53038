"""The session bus: reaching it, owning the name, and asking who a caller is."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable
from typing import Any

from dbus_fast import AuthError, DBusError, InvalidAddressError, Message, MessageType
from dbus_fast.aio import MessageBus

from ...wire.address import runtime_folder
from ...wire.messages import BusReport
from ..identity.processes import Process, examine, open_pidfd
from . import NAME
from .send_queue import SendQueue

ANSWER_SECONDS = 10.0  # for the bus itself; only a frozen one takes this long
START_SECONDS = 2.0  # how long the socket waits for the name at start
RETRY_SECONDS = (0.05, 5.0)  # a tenth of the time that the bus has been away, within these

_DRIVER = "org.freedesktop.DBus"
_IN_QUEUE = 2
_LOST = (OSError, EOFError, AuthError, DBusError, InvalidAddressError)

log = logging.getLogger(__name__)


class Bus:
    def __init__(self) -> None:
        self.id = ""  # of this run of the bus
        self.send_queue = SendQueue()
        self.on_call: Callable[[Message], bool] = lambda _: False
        self._address = (
            os.environ.get("DBUS_SESSION_BUS_ADDRESS") or f"unix:path={runtime_folder()}/bus"
        )
        self._main: MessageBus | None = None
        # A connection that takes descriptors reads until the bus has nothing more, so a flood on
        # it would starve the socket. Questions, whose answers hold a pidfd, get their own.
        self._questions: MessageBus | None = None
        self._owned = False
        self._tried = asyncio.Event()

    async def first_attempt(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._tried.wait(), START_SECONDS)

    async def stay_connected(self) -> None:
        clock = asyncio.get_running_loop().time
        away_since = None
        while True:
            try:
                main = await asyncio.wait_for(self._connect(), ANSWER_SECONDS)
                away_since = None
                self._tried.set()
                await main.wait_for_disconnect()  # type: ignore[no-untyped-call]
            except _LOST as error:
                if away_since is None:
                    why = str(error) or type(error).__name__
                    log.warning("no session bus at %s (%s); waiting for it", self._address, why)
            away_since = away_since or clock()
            self._disconnect()
            self._tried.set()
            shortest, longest = RETRY_SECONDS
            await asyncio.sleep(min(max((clock() - away_since) / 10, shortest), longest))

    async def describe(self) -> BusReport:
        rival = await self._rival() if self.id and not self._owned else None
        return {"address": self._address, "owned": self._owned, "rival": rival}

    async def process_of(self, name: str) -> Process:
        reply = await self._ask("GetConnectionCredentials", name)
        if reply is None:
            return Process(os.getuid())  # it has gone, and a session bus admits only its own user
        known = {key: variant.value for key, variant in reply.body[0].items()}
        pid, uid = known.get("ProcessID", -1), known.get("UnixUserID", -1)
        pidfd = reply.unix_fds[known["ProcessFD"]] if "ProcessFD" in known else open_pidfd(pid)
        try:
            return examine(pid, uid, pidfd)
        finally:
            if pidfd is not None:
                os.close(pidfd)

    async def is_connected(self, name: str) -> bool:
        reply = await self._ask("NameHasOwner", name)
        return bool(reply and reply.body[0])

    async def _connect(self) -> MessageBus:
        self._questions = await MessageBus(self._address, negotiate_unix_fd=True).connect()
        self._questions.add_message_handler(_close_unasked_descriptors)
        self._main = main = await MessageBus(self._address).connect()
        self.id = (await _call(main, "GetId")).body[0]
        main.add_message_handler(self._received)
        if (await _call(main, "RequestName", "su", NAME, 0)).body[0] == _IN_QUEUE:
            log.warning("%s owns %s; stop it, and the broker takes over", await self._rival(), NAME)
        return main

    def _disconnect(self) -> None:
        self.send_queue.close()
        for connection in (self._main, self._questions):
            if connection and connection.connected:
                connection.disconnect()
        self._main = self._questions = None
        self.id, self._owned = "", False

    def _received(self, message: Message) -> bool:
        if message.message_type is MessageType.METHOD_CALL:
            return self._owned and self.on_call(message)
        acquired = message.sender == _DRIVER and message.member == "NameAcquired"
        if acquired and message.body == [NAME] and self._main:
            self._owned = True
            self.send_queue.open(self._main)
            log.info("serving %s", NAME)
        return False

    async def _rival(self) -> str:
        reply = await self._ask("GetConnectionUnixProcessID", NAME)
        program = (await self.process_of(NAME)).program or "another program"
        return f"{program} (pid {reply.body[0]})" if reply else program

    async def _ask(self, member: str, name: str) -> Message | None:
        if self._questions and self._questions.connected:
            with contextlib.suppress(*_LOST):
                return await _call(self._questions, member, "s", name)
        return None


async def _call(bus: MessageBus, member: str, signature: str = "", *body: Any) -> Message:
    question = Message(
        _DRIVER, "/org/freedesktop/DBus", _DRIVER, member, signature=signature, body=list(body)
    )
    reply = await bus.call(question)
    if reply is None:
        raise EOFError
    if reply.message_type is MessageType.ERROR:
        raise DBusError._from_message(reply)
    return reply


def _close_unasked_descriptors(message: Message) -> None:
    if message.sender != _DRIVER:
        for descriptor in message.unix_fds:
            os.close(descriptor)
