"""The agent's side of the broker: it shows cards, holds them, and hears what becomes of them."""

import asyncio
import contextlib
import logging
import secrets
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NoReturn, Protocol

from ...base.broker_link import BrokerLink
from ...base.language import _
from ...base.program import Failure
from ...wire import operations
from ...wire.errors import BrokerError, Refused
from ...wire.limits import LONGEST_TTL_SECONDS
from .health import BROKER, STATE, Health
from .relay.events import PUSH_CATEGORY
from .state.cards import Card
from .state.vault import Vault

if TYPE_CHECKING:
    from ...wire.messages import Emit, Invoked, Notice, Replied

log = logging.getLogger(__name__)

SAVE_DELAY_SECONDS = 1.0  # a flood, or Clear all, is then one write


class Responder(Protocol):
    def responded(self, card: Card | None, notice: "Invoked | Replied") -> None: ...

    def dismissed(self, card: Card) -> None: ...


class Presenter:
    """Calls wait for as long as the broker is away, so that nothing is lost with it.

    A card is saved with its source's place, and sent again with its key whenever the broker is met
    anew. So it shows once, whichever side crashes, and comes back after a reboot.
    """

    def __init__(self, link: BrokerLink, vault: Vault, health: Health) -> None:
        self.responder: Responder | None = None
        self._link = link
        self._vault = vault
        self._health = health
        self._sending = asyncio.Lock()
        self._should_resend = asyncio.Event()
        self._unsent: set[str] = set()  # a notice with such a tag is about an older card
        self._late_save: asyncio.TimerHandle | None = None

    async def run(self) -> None:
        self.resend()
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._resend_when_due())
                await self._link.listen(self._heard, self._connected, reads=True)
        finally:
            self.save()

    async def show(self, cards: list[Card], advance: Callable[[], None] = lambda: None) -> None:
        """`advance` moves their source's place on, so that one write holds both or neither."""
        for card in cards:
            card.arrived_at = time.time()
            self._vault.state.hold(card)
            self._unsent.add(card.tag)
        advance()
        self._save_soon()  # in case the broker is away; otherwise the card does not wait for flash
        try:
            async with self._sending:
                for card in cards:
                    if card.tag in self._unsent:
                        await self._send(card)
            self._unsent &= self._vault.state.cards.keys()
            if not self._unsent and not self.is_busy:
                self._vault.state.shed_cards()
        except asyncio.CancelledError:
            self.resend()
            raise
        self.save()

    @property
    def is_busy(self) -> bool:
        return self._sending.locked() or self._should_resend.is_set()

    def resend(self) -> None:
        self._should_resend.set()

    async def withdraw(self, tags: Iterable[str]) -> None:
        async with self._sending:
            for tag in tags:
                with contextlib.suppress(Refused):  # it has gone already
                    await self._link.insist(operations.WITHDRAW({"tag": tag}))
                self._vault.state.cards.pop(tag, None)

    async def withdraw_relays(self, *, keep: frozenset[str] = frozenset()) -> None:
        """Remove the relay's events, except those of the kinds in `keep`."""
        held = self._vault.state.cards
        for card in list(held.values()):
            if card.receipt and card.receipt.kind not in keep:
                del held[card.tag]
        async with self._sending:
            me = await self._link.insist(operations.WHOAMI({}))
            state = await self._link.insist(operations.STATE({"full": True}))
            for event in state.get("events", []):
                _before, pushed, kind = (event["category"] or "").partition(PUSH_CATEGORY)
                if pushed and kind not in keep and event["source_id"] == me["source_id"]:
                    with contextlib.suppress(Refused):
                        await self._link.insist(operations.WITHDRAW({"id": event["id"]}))

    def save(self) -> None:
        """A disk that is full or read-only is reported, and keeps nothing from being shown."""
        if self._late_save:
            self._late_save.cancel()
            self._late_save = None
        try:
            self._vault.save()
        except Failure as failure:
            self._health.report(STATE, str(failure), announce_in=0)
        else:
            self._health.report(STATE, None)

    async def _resend_when_due(self) -> NoReturn:
        while True:
            await self._should_resend.wait()
            async with self._sending:
                self._should_resend.clear()
                for card in list(self._vault.state.cards.values()):
                    await self._send(card)

    async def _send(self, card: Card) -> None:
        if not card.content or self._vault.state.cards.get(card.tag) is not card:
            return
        self._unsent.discard(card.tag)
        try:
            reply = await self._link.insist(operations.EMIT(_as_of_now(card.content, card)))
        except Refused as refusal:
            if card.spell_out_link():
                await self._send(card)
            else:
                log.warning("the broker refused a card: %s", refusal.code)
                self._forget(card)
            return
        known = reply.get("known")
        if "key" in reply.get("ignored", ()):
            self._forget(card)  # the agent is not pinned, so sending it again would show it again
        elif known == "gone" and card.is_question:
            await self._ask_again(card)
        elif known == "gone" or (card.content and card.content.get("private") is False):
            self._forget(card)  # the broker itself keeps what is public
        elif known == "read":
            self._was_read(card)

    async def _ask_again(self, card: Card) -> None:
        """It closed unheard, so an answer may have been lost, and someone is waiting for one."""
        if card.content and _as_of_now(card.content, card).get("ttl"):
            card.content |= {"key": secrets.token_hex(16), "quiet": True}
            self.save()
            await self._send(card)
        else:
            self._forget(card)

    def _connected(self, error: BrokerError | None) -> None:
        if isinstance(error, Refused) and error.code == "not-trusted":
            unpinned = _("the broker does not trust this agent; add it to the broker's pins")
            self._health.report(BROKER, unpinned)
        else:
            self._health.report(BROKER, str(error) if error else None)
        if not error:
            self.resend()

    def _heard(self, notice: "Notice") -> None:
        tag = notice["tag"] or ""
        card = None if tag in self._unsent else self._vault.state.cards.get(tag)
        if notice["notice"] == "invoked" or notice["notice"] == "replied":
            if card:
                self._forget(card)
            if self.responder:
                self.responder.responded(card, notice)
        elif card and notice["notice"] == "read":
            self._was_read(card)
        elif card and notice["notice"] == "closed" and notice["reason"] != "withdrawn":
            self._forget(card)
            if notice["reason"] == "dismissed" and self.responder:
                self.responder.dismissed(card)
            if card.is_question:
                self.save()  # or a crash would ask it again

    def _was_read(self, card: Card) -> None:
        if not card.receipt:
            self._forget(card)
        elif not card.is_question:
            card.content = None
            self._save_soon()

    def _forget(self, card: Card) -> None:
        if self._vault.state.cards.get(card.tag) is card:
            del self._vault.state.cards[card.tag]
            self._save_soon()

    def _save_soon(self) -> None:
        if not self._late_save:
            self._late_save = asyncio.get_running_loop().call_later(SAVE_DELAY_SECONDS, self.save)


def _as_of_now(content: "Emit", card: Card) -> "Emit":
    """If its time seems to be up, it gets the broker's usual time: the clock may be wrong."""
    waited = max(0.0, time.time() - card.arrived_at)
    left = (content.get("ttl") or 0) - waited
    age = min((content.get("age") or 0) + waited, LONGEST_TTL_SECONDS)
    return {**content, "age": round(age) or None, "ttl": round(left, 1) if left >= 0.1 else None}
