"""Turning the relay's feed into cards, each exactly once."""

import asyncio
import contextlib
import hashlib

from ...wire.limits import LONGEST_TTL_SECONDS
from .. import hint
from .answers import Event
from .backoff import Trouble
from .cards import PUSH_CATEGORY, Cards
from .config import Config
from .relay_client import Relay
from .state import Enrolment, Receipt
from .vault import Vault

MOST_PAGES = 200  # twice what a relay keeps
# After a crash these come again, and the broker must still remember their keys.
UNSAVED_EVENTS = 32

_TITLES = {
    hint.MESSAGE: "New message",
    hint.TURN_DONE: "Finished",
    hint.TURN_ERROR: "Failed",
    hint.INPUT: "Waiting for your input",
}


class Inbox:
    def __init__(
        self, enrolment: Enrolment, relay: Relay, vault: Vault, cards: Cards, config: Config
    ) -> None:
        self._enrolment = enrolment
        self._relay = relay
        self._vault = vault
        self._cards = cards
        self._config = config

    async def catch_up(self) -> None:
        """Read the feed to its end, or until the enrolment loses its authority."""
        enrolment, nonce = self._enrolment, self._enrolment.nonce
        for _ in range(MOST_PAGES):
            page = await self._relay.page(enrolment, enrolment.cursor)
            if page.missed and self._config.shown_kinds and enrolment.is_active_with(nonce):
                await self._show_missed(page.missed)
            for count, event in enumerate(page.events, 1):
                if not enrolment.is_active_with(nonce):
                    return
                await self._take(event)
                enrolment.cursor = event.cursor
                if count % UNSAVED_EVENTS == 0:
                    self._vault.save()
            if not enrolment.is_active_with(nonce):
                return
            enrolment.cursor = page.next_cursor
            self._vault.save()
            if not page.has_more:
                return
        raise Trouble(f"the relay's feed has not ended after {MOST_PAGES} pages")

    async def _show_missed(self, count: int) -> None:
        await self._cards.show(
            f"{count} notification{'s' * (count > 1)} expired unread",
            "This device was out of reach for longer than the relay kept them.",
            key=f"missed {self._enrolment.installation_id} {self._enrolment.cursor}",
            category=PUSH_CATEGORY + "missed",
            private=True,
        )

    async def _take(self, event: Event) -> None:
        enrolment = self._enrolment
        tag = hashlib.sha256(f"{enrolment.installation_id} {event.event_id}".encode()).hexdigest()
        if tag in enrolment.receipts or not enrolment.covers(event.session_id):
            return
        receipt = Receipt(
            event.event_id,
            event.cursor,
            event.kind,
            event.session_id,
            event.turn_id,
            event.request_id,
            event.expires_at,
            enrolment.revision,
        )
        for settled in [t for t, each in enrolment.receipts.items() if settles(event, each)]:
            await self._cards.withdraw(settled)
        life = event.expires_at - self._relay.now()
        if event.kind in self._config.shown_kinds and life > 0:
            # The broker may be away for longer than the event lives.
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(life):
                    await self._show(event, tag, life)
        enrolment.remember(tag, receipt)

    async def _show(self, event: Event, tag: str, life: float) -> None:
        titled = bool(event.title.strip())
        await self._cards.show(
            event.title if titled else _TITLES[event.kind],
            event.body or ("" if titled else event.session_id),
            key=tag,
            tag=tag,
            category=PUSH_CATEGORY + event.kind,
            priority="important" if event.kind in (hint.INPUT, hint.TURN_ERROR) else "ordinary",
            private=True,
            ttl=min(max(life, 1), LONGEST_TTL_SECONDS),
            tap=bool(self._config.on_tap),
        )


def settles(event: Event, earlier: Receipt) -> bool:
    """Whether the earlier event asked for input that is no longer wanted."""
    if earlier.kind != hint.INPUT or earlier.session_id != event.session_id:
        return False
    if event.kind == hint.INPUT_RESOLVED:
        return earlier.request_id == event.request_id
    ends_turn = event.kind in (hint.TURN_DONE, hint.TURN_ERROR)
    return ends_turn and event.turn_id is not None and earlier.turn_id == event.turn_id
