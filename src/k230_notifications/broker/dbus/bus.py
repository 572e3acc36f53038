"""The session bus: connecting, owning the service's name, and asking about other clients."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus

from ...base.backoff import Backoff
from ...base.bus import DRIVER, Unavailable, bus_call, call, connect, session_address, until_closed
from ...base.memory import release_memory
from ...base.tasks import spawn
from ...wire.messages import BusReport
from ..identity.processes import Process, examine, open_pidfd
from ..model.events import BusName
from . import NAME
from .queues import Questions, SendQueue

ANSWER_SECONDS = 10.0  # the timeout for connecting to the bus; only a frozen bus takes this long
START_SECONDS = 2.0  # how long startup waits for the bus before the broker serves its socket
RETRY_SECONDS = (0.05, 5.0)
FORGET_SECONDS = 0.5

_DRIVER = DRIVER[0]
_IN_QUEUE = 2
_DEPARTURE = f"type='signal',sender='{_DRIVER}',member='NameOwnerChanged',arg0='{{}}'"

log = logging.getLogger(__name__)


class Bus:
    def __init__(self) -> None:
        self.id = ""  # the bus's own id, which is new each time it starts
        self.send_queue = SendQueue()
        self.watched: set[BusName] = set()
        self.on_call: Callable[[Message], bool] = lambda _: False
        self.on_join: Callable[[], None] = lambda: None
        self.on_departure: Callable[[BusName], None] = lambda _: None
        self._address = session_address()
        self._main: MessageBus | None = None
        # A second connection, for queries to the bus itself, which need file descriptor passing to
        # get a pidfd. With passing enabled, dbus-fast reads until no message is left, so on the
        # main connection a flood of notifications would starve the broker's socket.
        self._second: MessageBus | None = None
        self._questions = Questions()
        self._owned = self._forgetting = False
        self._tried = asyncio.Event()

    async def first_attempt(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(START_SECONDS):
                await self._tried.wait()

    async def stay_connected(self) -> None:
        backoff = Backoff(*RETRY_SECONDS)
        while True:
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    connections = await self._connect()
                backoff.reset()
                self._tried.set()
                self.on_join()
                closings = [asyncio.create_task(until_closed(each)) for each in connections]
                await asyncio.wait(closings, return_when=asyncio.FIRST_COMPLETED)
                raise Unavailable("it closed the connection")
            except (Unavailable, TimeoutError) as error:
                if not backoff.failures:
                    why = str(error) or "it does not answer"
                    log.warning("no session bus at %s (%s); waiting for it", self._address, why)
            self._disconnect()
            self._tried.set()
            await asyncio.sleep(backoff.next_wait())

    async def describe(self) -> BusReport:
        rival = None
        if self.id and not self._owned:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(START_SECONDS / 2):
                    rival = await self._rival()
        return {"address": self._address, "owned": self._owned, "rival": rival}

    def identify(self, name: str, found: Callable[[Process], None]) -> None:
        """Find out which process holds a name on the bus, and call `found` with it later."""
        self._questions.ask("GetConnectionCredentials", name, lambda reply: found(_process(reply)))

    async def has(self, connection: BusName | None) -> bool | None:
        """Whether a caller is still on the bus. None if there is no bus to ask."""
        if connection is None or connection.bus != self.id:
            return False if self.id else None
        reply = await self._questions.answer("NameHasOwner", connection.name)
        return bool(reply.body[0]) if reply else None

    async def watch(self, connection: BusName) -> bool | None:
        """Have `on_departure` called when a caller leaves. Returns whether it is still there."""
        if connection.bus == self.id:
            self.watched.add(connection)
            await self._questions.answer("AddMatch", _DEPARTURE.format(connection.name))
        return await self.has(connection)

    async def unwatch(self, connection: BusName) -> None:
        self.watched.discard(connection)
        await self._questions.answer("RemoveMatch", _DEPARTURE.format(connection.name))

    def forget_soon(self) -> None:
        """Free a large call's memory soon. dbus-fast holds the call until another message comes."""
        if not self._forgetting:
            self._forgetting = True
            spawn(self._forget())

    async def _forget(self) -> None:
        await asyncio.sleep(FORGET_SECONDS)  # more large calls may be coming
        self._forgetting = False
        if self._owned:
            self.send_queue.send(bus_call("GetId"))
        await asyncio.sleep(FORGET_SECONDS)
        release_memory()

    async def _connect(self) -> tuple[MessageBus, MessageBus]:
        self._second = await connect(self._address, descriptors=True)
        self._second.add_message_handler(self._overheard)
        self._questions.open(self._second)
        self._main = main = await connect(self._address)
        self.id = (await call(main, bus_call("GetId"))).body[0]
        main.add_message_handler(self._received)
        if (await call(main, bus_call("RequestName", "su", NAME, 0))).body[0] == _IN_QUEUE:
            log.warning("%s owns %s; stop it, and the broker takes over", await self._rival(), NAME)
        return main, self._second

    def _disconnect(self) -> None:
        self.send_queue.close()
        self._questions.close()
        for connection in (self._main, self._second):
            if connection and connection.connected:
                connection.disconnect()
        self._main = self._second = None
        self.id, self._owned = "", False
        self.watched.clear()

    def _received(self, message: Message) -> bool:
        if message.message_type is MessageType.METHOD_CALL:
            return self._owned and self.on_call(message)
        acquired = message.sender == _DRIVER and message.member == "NameAcquired"
        if acquired and message.body == [NAME] and self._main:
            self._owned = True
            self.send_queue.open(self._main)
            log.info("serving %s", NAME)
        return False

    def _overheard(self, message: Message) -> None:
        if message.sender != _DRIVER:
            for descriptor in message.unix_fds:
                os.close(descriptor)
        elif message.reply_serial:
            self._questions.received(message)
        elif message.member == "NameOwnerChanged" and not message.body[2]:
            self.on_departure(BusName(self.id, message.body[0]))

    async def _rival(self) -> str:
        reply = await self._questions.answer("GetConnectionUnixProcessID", NAME)
        process: asyncio.Future[Process] = asyncio.Future()
        self.identify(NAME, process.set_result)
        program = (await asyncio.shield(process)).program or "another program"
        return f"{program} (pid {reply.body[0]})" if reply else program


def _process(credentials: Message | None) -> Process:
    """Examine the process that a reply to `GetConnectionCredentials` names."""
    if credentials is None:
        return Process(os.getuid())  # the caller has left; a session bus admits only our user
    known = {key: variant.value for key, variant in credentials.body[0].items()}
    pid, uid = known.get("ProcessID", -1), known.get("UnixUserID", -1)
    pidfd = credentials.unix_fds[known["ProcessFD"]] if "ProcessFD" in known else open_pidfd(pid)
    try:
        return examine(pid, uid, pidfd)
    finally:
        if pidfd is not None:
            os.close(pidfd)
