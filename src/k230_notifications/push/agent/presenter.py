"""The agent's client of the broker: it sends cards, and receives the owner's responses to them.

The broker saves each card before accepting it, and recognises a repeat by the card's key. The code
that reads the relay or an ntfy topic advances its position only after `apply` returns. So after a
crash the agent reads the same messages again, and no card is lost or shown twice.

The outbox, a list in the agent's state, holds the cards that would not be read again: the agent's
own, and those that the broker failed to save. They stay there until the broker has them on disk.

The broker repeats a response (a tap, an answer or a dismissal) until the agent acknowledges it. The
agent acknowledges only after saving its state, so a crash cannot lose an answer.
"""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterable
from typing import TYPE_CHECKING, NoReturn

from ...base.broker_link import BrokerLink
from ...base.language import _
from ...base.tasks import wait_until_set
from ...base.wall_timer import boot_time
from ...wire import operations
from ...wire.errors import BrokerError, Refused
from ...wire.limits import LONGEST_TTL_SECONDS
from .cards import RELAY_CATEGORY, Change, Close
from .health import BROKER, Health
from .state.vault import Vault

if TYPE_CHECKING:
    from ...wire.messages import Emit, Notice

log = logging.getLogger(__name__)

UNSAVED_SECONDS = 30.0  # the wait before resending cards that the broker could not save


class Presenter:
    """Sends requests to the broker. Its coroutines wait while the broker is unreachable."""

    def __init__(self, link: BrokerLink, vault: Vault, health: Health) -> None:
        self.respond: Callable[[Notice], Awaitable[None]] | None = None
        self._link = link
        self._vault = vault
        self._health = health
        self._notices: asyncio.Queue[Notice] = asyncio.Queue()
        self._posted = asyncio.Event()
        self._outbox_tried = asyncio.Event()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._empty_outbox())
            tasks.create_task(self._take_responses())
            await self._link.listen(self._notices.put_nowait, self._connected)

    async def apply(self, changes: Iterable[Change]) -> None:
        """Show and close cards, in order."""
        began = boot_time()
        await self._outbox_tried.wait()  # a change may refer to a card in the outbox
        for change in changes:
            if isinstance(change, Close):
                with contextlib.suppress(Refused):  # the card has gone already
                    await self._link.insist(
                        operations.WITHDRAW({"tag": change.tag, "to_earlier": True})
                    )
                continue
            if (age := change.get("age")) is not None:
                # The card has aged while the changes before it were being sent.
                change["age"] = min(age + boot_time() - began, LONGEST_TTL_SECONDS)
            if not await self._emit(change) and not change.get("private"):
                if not self._vault.state.outbox:  # otherwise `_empty_outbox` has a retry timed
                    self._posted.set()
                self._vault.state.post(change)

    def post(self, card: "Emit") -> None:
        """Show a card that the agent itself wrote, such as a warning, by way of the outbox."""
        self._vault.state.post(card)
        self._vault.try_save()
        self._posted.set()

    def send_outbox(self) -> None:
        """Send the cards in the outbox, after the state has been reloaded from disk."""
        self._outbox_tried.clear()
        self._posted.set()

    async def attach(self, tag: str, path: str) -> None:
        """Add the picture at `path` to the card with this tag, if that card still exists."""
        try:
            await self._link.insist(operations.ATTACH({"tag": tag, "image": path}))
        except Refused as refusal:
            if refusal.code != "event-gone":
                log.warning("the broker refused a picture: %s", refusal)

    async def erase(self, kinds: Iterable[str]) -> None:
        """Erase the relay's cards of these kinds, wherever the broker keeps them."""
        state, categories = self._vault.state, [RELAY_CATEGORY + kind for kind in kinds]
        state.outbox = [each for each in state.outbox if each.get("category") not in categories]
        for category in categories:
            with contextlib.suppress(Refused):  # the broker refuses if it does not trust the agent
                await self._link.insist(operations.WITHDRAW({"category": category}))

    async def _emit(self, card: "Emit") -> bool:
        """Send the broker one card. Returns False if the broker shows it but could not save it."""
        try:
            await self._link.insist(operations.EMIT(card))
        except Refused as refusal:
            if refusal.code == "not-saved":
                return False
            log.warning("the broker refused a card: %s", refusal.code)
        return True

    async def _empty_outbox(self) -> NoReturn:
        while True:
            self._posted.clear()
            for card in (waiting := list(self._vault.state.outbox)):
                if card in self._vault.state.outbox and await self._emit(card):
                    with contextlib.suppress(ValueError):  # the card was erased meanwhile
                        self._vault.state.outbox.remove(card)
            if waiting:
                self._vault.try_save()
            self._outbox_tried.set()
            await wait_until_set(
                self._posted, UNSAVED_SECONDS if self._vault.state.outbox else None
            )

    async def _take_responses(self) -> NoReturn:
        while True:
            notices = [await self._notices.get()]
            while not self._notices.empty():  # batched, so "Clear all" saves the state once
                notices.append(self._notices.get_nowait())
            for notice in notices:
                if self.respond:
                    await self.respond(notice)
            if self._vault.try_save():
                for receipt in [each["receipt"] for each in notices if "receipt" in each]:
                    with contextlib.suppress(Refused):
                        await self._link.insist(operations.ACK({"receipt": receipt}))

    def _connected(self, error: BrokerError | None) -> None:
        if isinstance(error, Refused) and error.code == "not-trusted":
            unpinned = _("the broker does not trust this agent; add it to the broker's pins")
            self._health.report(BROKER, unpinned)
        else:
            self._health.report(BROKER, str(error) if error else None)
