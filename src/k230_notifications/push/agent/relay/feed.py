"""Reading the relay's feed, so that each event becomes a card exactly once."""

from functools import partial

from ....base.language import _
from ..config import Config
from ..net.trouble import Trouble
from ..presenter import Presenter
from ..state.cards import Backlog, Card
from ..state.enrolment import Enrolment
from ..state.records import State
from . import events
from .client import Relay
from .replies import Page

MOST_PAGES = 1000  # ten times what a relay keeps for a user


class Feed:
    def __init__(
        self, enrolment: Enrolment, relay: Relay, state: State, presenter: Presenter, config: Config
    ) -> None:
        self._enrolment = enrolment
        self._relay = relay
        self._state = state
        self._presenter = presenter
        self._config = config

    async def catch_up(self) -> str | None:
        """Read to the end, or until the registration lapses. Returns the endpoint's status."""
        enrolment, nonce, backlog = self._enrolment, self._enrolment.nonce, Backlog()
        for _page_number in range(MOST_PAGES):
            page = await self._relay.page(enrolment, enrolment.cursor)
            if not enrolment.is_active_with(nonce):
                return None
            cards, withdrawn = self._changes_in(page)
            await self._presenter.withdraw(withdrawn)
            backlog.hush(cards, has_more=page.has_more)
            await self._presenter.show(cards, partial(self._pass, page))
            if not page.has_more:
                await self._tell_of_losses(backlog)
                return page.endpoint_status
        raise Trouble(_("the relay's feed does not end"))

    def _changes_in(self, page: Page) -> tuple[list[Card], list[str]]:
        """The cards to show, and the tags of those to take back first."""
        enrolment, config = self._enrolment, self._config
        cards: dict[str, Card] = {}
        withdrawn: list[str] = []
        for event in page.events:
            if not enrolment.covers(event.session_id):
                continue
            tags = [events.tag_of(enrolment, each) for each in event.withdraws]
            tags = tags or events.settled_by(event, [*self._state.cards.values(), *cards.values()])
            withdrawn += [tag for tag in tags if not cards.pop(tag, None)]
            if event.kind in config.shown_kinds:
                card = events.card_of(event, enrolment, config, self._relay.now())
                cards[card.tag] = card
        return list(cards.values()), withdrawn

    def _pass(self, page: Page) -> None:
        enrolment, held = self._enrolment, self._state.cards
        enrolment.cursor = page.next_cursor
        if self._config.shown_kinds:
            enrolment.expired_events += page.missed
            enrolment.has_gap |= page.has_gap
        # A reboot ends a card that was read, and nobody says so.
        for card in list(held.values()):
            if not card.content and card.receipt and card.receipt.expires_at < self._relay.now():
                del held[card.tag]

    async def _tell_of_losses(self, backlog: Backlog) -> None:
        enrolment = self._enrolment
        if enrolment.expired_events or enrolment.has_gap:
            cards = [events.card_about_losses(enrolment)]
            enrolment.expired_events, enrolment.has_gap = 0, False
            backlog.hush(cards)
            await self._presenter.show(cards)
