"""Sending cards to the broker, and receiving the owner's button presses.

A card waits in the outbox, a queue on disk, until the broker accepts it. We can then forget the
card, because it is sent as `durable`: the broker keeps it across reboots, and keeps each press of
its buttons until we acknowledge that press.
"""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from typing import NoReturn

from ..base import libc
from ..base.broker_link import BrokerLink
from ..base.language import _
from ..base.program import Failure
from ..base.tasks import Retry, in_thread
from ..wire import operations
from ..wire.errors import BrokerAway, BrokerError, Refused
from ..wire.limits import LINE_BYTES, LONGEST_TTL_SECONDS
from ..wire.messages import Emit, Notice
from ..wire.text import as_field
from . import clock
from .api import Content, Context, NotificationType, Scheduled
from .engine.cards import QueuedCard, card_of, split_tag
from .engine.run import contents_of, describe, sign_in
from .engine.state import ConfiguredType
from .storage.store import Store

TEST_CARD_SECONDS = 600
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 1.0, 60.0

Types = Mapping[str, type[NotificationType]]  # by id

log = logging.getLogger(__name__)


def request_for(
    card: QueuedCard, declared: type[NotificationType] | None, now: clock.Moment
) -> Emit | None:
    """Build a card's `emit` request, without its image. None if the card's ttl has run out."""
    assert card.fields
    age, ttl = max(0, now.since(card.made)), card.fields.get("ttl")
    if ttl is not None and age >= ttl:
        return None
    request: Emit = {"durable": True, "storable": True, "tag": card.tag, "key": card.key}
    request |= card.fields
    if request.get("ongoing") and not request.get("actions"):
        # The owner cannot dismiss an ongoing card. If it survived a reboot and our own record of it
        # did not, nothing would ever remove it.
        request["durable"] = False
    if ttl is not None or not request.get("ongoing"):
        request["ttl"] = min(ttl - age, LONGEST_TTL_SECONDS) if ttl else LONGEST_TTL_SECONDS
    if age >= 1:
        request["age"] = min(age, LONGEST_TTL_SECONDS)
    if declared:
        name = as_field(declared.source_name or declared.id, LINE_BYTES // 2)
        request["subsource"] = {"id": declared.id, "name": name}
        request["category"] = f"x-k230.{declared.id}"
        if request.get("actions"):
            request["public_actions"] = bool(declared.public_buttons)
    return request


class Courier:
    """Sends queued cards to the broker, and records the button presses that the broker reports.

    It calls `changed` after each such event, so that the caller can look for new work.
    """

    def __init__(
        self, socket: str | None, types: Types, store: Store, changed: Callable[[], None]
    ) -> None:
        self._link = BrokerLink(socket)
        self._types = types
        self._store = store
        self._changed = changed
        self._woken = asyncio.Event()
        self._retry = Retry(FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS)
        # The ids of the broker's reports (presses and closings) that we have yet to acknowledge.
        self._receipts: list[int] = []
        self._tried: set[str] = set()  # the keys of the cards in the last round of sending
        self._is_listening = False
        self._trouble: type[BrokerError] | None = None

    @property
    def is_idle(self) -> bool:
        return self._is_listening and not self._receipts and not self._store.read().outbox

    def wake(self) -> None:
        """Have `deliver` send the queued cards. After a failed send, only a new card hurries it."""
        self._woken.set()
        if any(card.key not in self._tried for card in self._store.read().outbox.values()):
            self._retry.hurry()

    async def deliver(self) -> NoReturn:
        while True:
            self._woken.clear()
            try:
                all_sent = await self._send_outbox()
                await self._acknowledge()
            except BrokerError:
                all_sent = False
            if all_sent:
                self._retry.reset()
                await self._woken.wait()
            else:
                await self._retry.wait()

    async def listen(self) -> NoReturn:
        await self._link.listen(self.hear, self._connected)

    def hear(self, notice: Notice) -> None:
        tag, receipt = notice["tag"] or "", notice.get("receipt")
        is_ours = split_tag(tag)[0] in self._types
        if notice["notice"] == "invoked" and notice["index"] is not None and is_ours:
            with self._store.edit_anyway() as state:
                state.press(tag, notice["index"], receipt)
        if receipt is not None and receipt not in self._receipts:
            self._receipts.append(receipt)
        self._changed()

    async def send_test(self, configured: ConfiguredType) -> bool:
        """Send an alert's card as a test, and return whether its check would really have fired."""
        try:
            async with asyncio.timeout(configured.type.timeout.total_seconds()):
                would_fire, card = await in_thread(lambda: _test_card(configured))
            await self._send(card)
        except TimeoutError:
            raise Failure(f"{configured.id} gave no answer in time") from None
        except BrokerError as error:
            raise Failure(str(error)) from error
        return would_fire

    async def _acknowledge(self) -> None:
        """Tell the broker that it may forget the button presses and closings that it reported.

        This waits while our state cannot be saved, or a crash would lose both copies of a press.
        """
        while self._receipts and not self._store.problem:
            await self._link.client.call(operations.ACK({"receipt": self._receipts[0]}))
            del self._receipts[0]
            self._changed()

    async def _send_outbox(self) -> bool:
        """Try to send each queued card once. Return False if the broker put any off until later."""
        cards, all_sent = list(self._store.read().outbox.values()), True
        self._tried = {card.key for card in cards}
        for card in cards:
            try:
                await self._send(card)
            except Refused as refusal:
                if refusal.retry:
                    all_sent = False
                    continue
                if card.fields:
                    log.error("%s: the broker refused its card: %s", card.type_id, refusal)
            with self._store.edit_anyway() as state:
                # Keep a newer card that took this tag during the send.
                if state.outbox.get(card.tag, card).key == card.key:
                    state.outbox.pop(card.tag, None)
            self._changed()
        return all_sent

    async def _send(self, card: QueuedCard) -> None:
        declared = self._types.get(card.type_id)
        if not card.fields:
            await self._link.client.call(operations.WITHDRAW({"tag": card.tag}))
        elif request := request_for(card, declared, clock.now()):
            with _image_field(declared.image if declared else None) as image:
                reply = await self._link.client.call(operations.EMIT(request | {"image": image}))
            if "detail" in reply:
                log.warning("%s: %s", card.type_id, reply["detail"])

    def _connected(self, error: BrokerError | None) -> None:
        if error and type(error) is not self._trouble:
            log.warning("%s", error)
        self._is_listening, self._trouble = not error, type(error) if error else None
        if not isinstance(error, BrokerAway):
            self._retry.hurry()
            self._changed()


def _test_card(configured: ConfiguredType) -> tuple[bool, QueuedCard]:
    """Run an alert's check without its saved values. Return whether it fired, and a test card."""
    context = Context(clock.now(), configured.settings, memory={})
    context.is_first = True
    if waits_for := sign_in(configured, context):
        raise Failure(f"{configured.id} is waiting for {waits_for}")
    try:
        instance = configured.type()
        if isinstance(instance.trigger, Scheduled):
            instance.next_time(context, context.now)
            would_fire = False
        else:
            would_fire = bool(instance.should_fire(context))
        contents = []
        # If the check did not fire, `content` may lack its data and raise. The test card then shows
        # only the alert's id.
        with contextlib.suppress(*([] if would_fire else [Exception])):
            contents = contents_of(instance, context)
        content = contents[0] if contents else Content(configured.id)
        card = card_of(configured.type, content._replace(buttons=()), context.moment)
    except BaseException as error:
        raise Failure(f"{configured.id} failed: {describe(error)}") from error
    assert card.fields
    marks: Emit = {"ongoing": False, "durable": False, "group": _("Test"), "ttl": TEST_CARD_SECONDS}
    return would_fire, card._replace(tag=f"test {configured.id}", fields=card.fields | marks)


@contextlib.contextmanager
def _image_field(image: str | os.PathLike[str] | bytes | None) -> Iterator[str | None]:
    """Yield the `image` field of an `emit`. Bytes are first written to an in-memory file."""
    if not isinstance(image, bytes):
        yield os.path.abspath(image) if isinstance(image, os.PathLike) else image
        return
    with open(libc.memfd_create(b"image"), "wb", buffering=0) as file:
        file.write(image)
        yield f"/proc/{os.getpid()}/fd/{file.fileno()}"
