"""Reading the feed (this device's events on the relay) into cards, and fetching their pictures."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Iterator
from typing import NoReturn

from ....base.language import _
from ....base.libc import memfd_create
from ....base.memory import release_memory
from ..cards import Backlog, Change, Close
from ..config import Config
from ..net.trouble import ServerRetry, Trouble
from ..presenter import Presenter
from ..state.enrolment import Enrolment
from ..state.vault import Vault
from . import events
from .client import Relay
from .replies import CheckedPage

log = logging.getLogger(__name__)

MOST_PAGES = 1000  # the limit on pages in one read, in case a faulty relay's feed never ends
WANTED_PICTURES = 64  # only the newest pictures are fetched, as the broker's history has 64 cards


class FeedReader:
    def __init__(
        self, enrolment: Enrolment, relay: Relay, vault: Vault, presenter: Presenter, config: Config
    ) -> None:
        self._enrolment = enrolment
        self._relay = relay
        self._vault = vault
        self._presenter = presenter
        self._config = config
        self._pictures_retry = ServerRetry(enrolment.account.url)
        self._was_read = asyncio.Event()

    async def catch_up(self) -> str | None:
        """Show the new events. Returns an `api.EndpointStatus`: whether the relay's sends work.

        Stops early, and returns None, if the registration ends or is replaced meanwhile.
        """
        enrolment, nonce, backlog = self._enrolment, self._enrolment.nonce, Backlog()
        for _page_number in range(MOST_PAGES):
            page = await self._relay.page(enrolment, enrolment.cursor)
            if not enrolment.is_active_with(nonce):
                return None
            await self._show(page, backlog)
            if not page.has_more:
                self._tell_of_losses()
                self._pictures_retry.hurry()
                self._was_read.set()
                return page.endpoint_status
        raise Trouble(_("the relay's feed does not end"))

    async def fetch_pictures(self) -> NoReturn:
        """Fetch the cards' pictures. This is a separate task, so no text waits for a picture."""
        wanted = self._enrolment.wanted_pictures
        while True:
            await self._was_read.wait()
            self._was_read.clear()
            while wanted:
                # Fetch the newest picture first, because its card may be on a banner.
                tag, event_id = next(reversed(wanted.items()))
                try:
                    await self._fetch_picture(tag, event_id)
                except Trouble as trouble:
                    log.info("a picture will be fetched later: %s", trouble)
                    if tag in wanted:  # retry this picture last, so that it delays no other
                        others = {each: wanted.pop(each) for each in list(wanted) if each != tag}
                        wanted |= others
                    await self._pictures_retry.wait(trouble.retry_after)

    async def _show(self, page: CheckedPage, backlog: Backlog) -> None:
        """Give the broker a page's cards, and only then save the position reached in the feed."""
        enrolment, config = self._enrolment, self._config
        changes: list[Change] = []
        pictures: dict[str, str | None] = {}
        has_advised = enrolment.has_advised_on_loudness
        for event in page.events:
            if not enrolment.covers(event.session_id):
                continue
            for change in events.changes_of(event, enrolment, config, self._relay.now()):
                changes.append(change)
                if isinstance(change, Close):
                    pictures[change.tag] = None
                    continue
                pictures[str(change["tag"])] = event.event_id if event.has_picture else None
                if not has_advised and (advice := events.advice_on_loudness(event, config)):
                    change["hint"], has_advised = advice, True
        backlog.hush(changes, has_more=page.has_more)
        await self._presenter.apply(changes)

        enrolment.cursor = page.next_cursor
        enrolment.has_advised_on_loudness = has_advised
        self._want(pictures)
        if config.shown_kinds:
            enrolment.expired_events += page.missed
            enrolment.has_gap |= page.has_gap
        self._vault.try_save()

    def _tell_of_losses(self) -> None:
        enrolment = self._enrolment
        if enrolment.expired_events or enrolment.has_gap:
            card = events.card_about_losses(enrolment)
            enrolment.expired_events, enrolment.has_gap = 0, False
            self._presenter.post(card)

    def _want(self, pictures: dict[str, str | None]) -> None:
        wanted = self._enrolment.wanted_pictures
        for tag, event_id in pictures.items():
            wanted.pop(tag, None)
            if event_id:
                wanted[tag] = event_id
        for tag in list(wanted)[:-WANTED_PICTURES]:
            del wanted[tag]

    async def _fetch_picture(self, tag: str, event_id: str) -> None:
        wanted = self._enrolment.wanted_pictures
        picture = await self._relay.picture(event_id)
        if picture and wanted.get(tag) == event_id:  # the card may have changed meanwhile
            with _file_in_memory(picture) as path:
                await self._presenter.attach(tag, path)
        del picture
        release_memory()
        if wanted.get(tag) == event_id:
            del wanted[tag]
            self._vault.try_save()


@contextlib.contextmanager
def _file_in_memory(content: bytes) -> Iterator[str]:
    """Yield the path of an in-memory file, so the broker can copy a picture that is not on disk."""
    with open(memfd_create(b"picture"), "wb") as file:
        file.write(content)
        file.flush()
        yield f"/proc/{os.getpid()}/fd/{file.fileno()}"
