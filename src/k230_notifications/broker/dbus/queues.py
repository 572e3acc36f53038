"""Bounded queues for what we send to the bus, so that a frozen bus cannot stop the broker."""

import asyncio
import os
from collections import deque
from collections.abc import Callable

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus

from ...base.bus import bus_call

# The most messages queued for a frozen or absent bus. Beyond this the oldest are dropped.
WAITING_MESSAGES = 4096
# The most questions that may await the bus's reply, so that a frozen bus's socket never fills.
QUESTIONS = 16

# Takes the bus's reply, or None if the bus replied with an error or has gone.
Answered = Callable[[Message | None], None]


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


class Questions:
    """Calls to the bus itself, such as to learn which process is behind a connection.

    Each `notify-send` needs such a call, so `ask` takes a callback, which is cheaper than a task.
    """

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._send_queue = SendQueue()
        self._is_open = False
        # Oldest first. The first QUESTIONS have been sent, and the bus answers them in that order.
        self._unanswered: deque[tuple[Message, Answered]] = deque()

    def open(self, bus: MessageBus) -> None:
        self._send_queue.open(bus)
        self._is_open = True

    def close(self) -> None:
        self._send_queue.close()
        self._is_open = False
        while self._unanswered:
            self._loop.call_soon(self._unanswered.popleft()[1], None)

    def ask(self, member: str, argument: str, answered: Answered) -> None:
        """Call one of the bus's methods. `answered` is called later, from the event loop."""
        if not self._is_open:
            self._loop.call_soon(answered, None)
            return
        question = bus_call(member, "s", argument)
        self._unanswered.append((question, answered))
        if len(self._unanswered) <= QUESTIONS:
            self._send_queue.send(question)

    async def answer(self, member: str, argument: str) -> Message | None:
        """Like `ask`, for a coroutine."""
        reply: asyncio.Future[Message | None] = self._loop.create_future()
        self.ask(member, argument, reply.set_result)
        return await asyncio.shield(reply)  # a cancelled future could not take the result

    def received(self, message: Message) -> None:
        """Take a message from the bus itself, which may be the answer to the oldest question."""
        if self._unanswered and message.reply_serial == self._unanswered[0][0].serial:
            _, answered = self._unanswered.popleft()
            is_error = message.message_type is MessageType.ERROR
            self._loop.call_soon(answered, None if is_error else message)
            if len(self._unanswered) >= QUESTIONS:
                self._send_queue.send(self._unanswered[QUESTIONS - 1][0])
