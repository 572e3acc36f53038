"""The session bus: connecting, owning the service's name, and asking about other clients."""

import asyncio
import contextlib
import logging
import os
from collections import deque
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

ANSWER_SECONDS = 10.0  # the timeout for connecting to the bus; only a frozen bus takes this long
START_SECONDS = 2.0  # how long startup waits for the bus before the broker serves its socket
RETRY_SECONDS = (0.05, 5.0)
FORGET_SECONDS = 0.5
# The most messages queued for a frozen or absent bus. Beyond this the oldest are dropped.
WAITING_MESSAGES = 4096
# The most queries that may await the bus's reply, so that a frozen bus's socket never fills.
QUESTIONS = 16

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
        self._questions: MessageBus | None = None
        self._turns = asyncio.Semaphore(QUESTIONS)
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

    async def process_of(self, name: str) -> Process:
        reply = await self._ask("GetConnectionCredentials", name)
        if reply is None:
            return Process(os.getuid())  # the caller has left; a session bus admits only our user
        known = {key: variant.value for key, variant in reply.body[0].items()}
        pid, uid = known.get("ProcessID", -1), known.get("UnixUserID", -1)
        pidfd = reply.unix_fds[known["ProcessFD"]] if "ProcessFD" in known else open_pidfd(pid)
        try:
            return examine(pid, uid, pidfd)
        finally:
            if pidfd is not None:
                os.close(pidfd)

    async def has(self, connection: BusName | None) -> bool | None:
        """Whether a caller is still on the bus. None if there is no bus to ask."""
        if connection is None or connection.bus != self.id:
            return False if self.id else None
        reply = await self._ask("NameHasOwner", connection.name)
        return bool(reply.body[0]) if reply else None

    async def watch(self, connection: BusName) -> bool | None:
        """Have `on_departure` called when a caller leaves. Returns whether it is still there."""
        if connection.bus == self.id:
            self.watched.add(connection)
            await self._ask("AddMatch", _DEPARTURE.format(connection.name))
        return await self.has(connection)

    async def unwatch(self, connection: BusName) -> None:
        self.watched.discard(connection)
        await self._ask("RemoveMatch", _DEPARTURE.format(connection.name))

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
        self._questions = await connect(self._address, descriptors=True)
        self._questions.add_message_handler(self._overheard)
        self._main = main = await connect(self._address)
        self.id = (await call(main, bus_call("GetId"))).body[0]
        main.add_message_handler(self._received)
        if (await call(main, bus_call("RequestName", "su", NAME, 0))).body[0] == _IN_QUEUE:
            log.warning("%s owns %s; stop it, and the broker takes over", await self._rival(), NAME)
        return main, self._questions

    def _disconnect(self) -> None:
        self.send_queue.close()
        for connection in (self._main, self._questions):
            if connection and connection.connected:
                connection.disconnect()
        self._main = self._questions = None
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
        elif message.member == "NameOwnerChanged" and not message.body[2]:
            self.on_departure(BusName(self.id, message.body[0]))

    async def _rival(self) -> str:
        reply = await self._ask("GetConnectionUnixProcessID", NAME)
        program = (await self.process_of(NAME)).program or "another program"
        return f"{program} (pid {reply.body[0]})" if reply else program

    async def _ask(self, member: str, argument: str) -> Message | None:
        await self._turns.acquire()
        # A query counts against QUESTIONS until it is answered, even if its caller is cancelled.
        asking = asyncio.ensure_future(self._answer(member, argument))
        asking.add_done_callback(lambda _: self._turns.release())
        return await asyncio.shield(asking)

    async def _answer(self, member: str, argument: str) -> Message | None:
        if self._questions and self._questions.connected:
            with contextlib.suppress(Unavailable):
                return await call(self._questions, bus_call(member, "s", argument), seconds=None)
        return None


class SendQueue:
    """A queue of messages for the bus, used in place of dbus-fast's own writer.

    That writer queues without a limit, treats a full socket as a lost bus, and creates a future for
    each message. This class is our only user of the library's private names: its socket and
    encoder.

    Inside `with`, signals are held back, so that they follow the reply that an app is waiting for.
    """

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
        # Duplicate the descriptor, because the event loop allows only one writer per descriptor.
        self._descriptor = os.dup(bus._sock.fileno())  # type: ignore[union-attr]
        self._bus = bus
        self._flush()

    def close(self) -> None:
        """Let go of a lost bus. Unsent signals wait for the next bus, and replies are dropped."""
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
                # Our messages are small enough for a Unix socket to take whole or not at all.
                os.write(self._descriptor, message._marshall(False))
            except BlockingIOError:
                self._loop.add_writer(self._descriptor, self._has_room)
                return
            except OSError:
                return  # the reader notices a lost bus
            self._waiting.popleft()

    def _has_room(self) -> None:
        self._loop.remove_writer(self._descriptor)
        self._flush()
