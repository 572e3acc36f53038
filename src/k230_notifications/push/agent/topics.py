"""Plain ntfy topics, shown under their own names as unverified sources."""

import hashlib
from functools import partial

import aiohttp

from .cards import SUMMARY_BYTES, Cards
from .config import Config, Topic
from .health import Health
from .ntfy import Line, Stream
from .state import Bookmark
from .vault import Vault


class Follower:
    def __init__(self, topic: Topic, number: int, vault: Vault, cards: Cards) -> None:
        self._topic = topic
        self._number = number
        self._vault = vault
        self._cards = cards

    def stream(self, session: aiohttp.ClientSession, health: Health, config: Config) -> Stream:
        return Stream(
            session,
            self._topic.address,
            # Not its name, which by default is the topic, and often its only password.
            peer=f"the server of topic {self._number}",
            silence=config.silence,
            since=self._since,
            receive=self._receive,
            report=partial(health.report, self._topic.address.url),
        )

    def _since(self) -> str:
        # A time, because ntfy replays by id in the order of storing, and so would skip a
        # scheduled message. A topic that was never followed starts from now.
        bookmark = self._vault.state.bookmarks.get(self._topic.address.url)
        return str(bookmark.time) if bookmark else "none"

    async def _receive(self, line: Line) -> None:
        url = self._topic.address.url
        bookmarks = self._vault.state.bookmarks
        if url not in bookmarks:
            bookmarks[url] = Bookmark(line.time)
            self._vault.save()
        if line.event != "message" or line.id in bookmarks[url].seen:
            return
        await self._cards.show(
            *texts_of(line),
            on_behalf_of=self._topic.name,
            key=hashlib.sha256(f"{url} {line.id}".encode(errors="replace")).hexdigest(),
            priority="important" if line.urgent else "ordinary",
            category="ntfy.message",
        )
        bookmarks[url].advance(line.id, line.time)
        self._vault.save()


def texts_of(line: Line) -> tuple[str, str]:
    """The summary and the body."""
    text = line.content.decode(errors="replace").strip()
    if line.title.strip():
        return line.title, text
    first, _, rest = text.partition("\n")
    if len(first.encode()) > SUMMARY_BYTES // 2:  # escaping may double it, and it would be cut
        return first, text
    return first.strip() or "New message", rest.strip()
