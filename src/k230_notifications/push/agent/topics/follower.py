"""Following the topics of one server over one stream, with each message passed on once."""

import asyncio
import contextlib
import copy
from collections.abc import AsyncGenerator, Awaitable, Callable

from ....base.language import _
from ..config import Address, Topic
from ..health import Health
from ..net import ntfy
from ..net.stream import Stream
from ..net.trouble import Trouble
from ..state.vault import Vault
from .place import News, Place

HEARD_SAVE_SECONDS = 3600  # a keepalive is worth a write to flash only this often


def by_server(topics: list[Topic]) -> list[list[Topic]]:
    """A stream has one token, so topics with different ones cannot share it."""
    groups: dict[Address, list[Topic]] = {}
    for topic in topics:
        groups.setdefault(topic.server, []).append(topic)
    return list(groups.values())


class Follower:
    """The topics' bookmarks move on, and are saved, only once `deliver` has taken the news."""

    def __init__(
        self,
        topics: list[Topic],
        deliver: Callable[[News], Awaitable[None]],
        vault: Vault,
        health: Health,
        silence: float,
        peer: str | None = None,
    ) -> None:
        self._topics = topics
        self._deliver = deliver
        self._vault = vault
        self._health = health
        self._silence = silence
        self._peer = peer
        self._place = Place(topics, vault.state.bookmarks)
        self._saved_at = 0
        self._singles: list[Follower] = []
        self._stream = Stream(topics[0].server.url, self._connect, self._receive, self._failed)

    async def run(self) -> None:
        with contextlib.suppress(ntfy.TopicRefused):
            await self._stream.run()
        # One topic that is refused must not silence the others.
        self._singles = [
            Follower([topic], self._deliver, self._vault, self._health, self._silence, self._peer)
            for topic in self._topics
        ]
        async with asyncio.TaskGroup() as tasks:
            for each in self._singles:
                tasks.create_task(each.run())

    def reconnect(self) -> None:
        self._stream.reconnect()
        for each in self._singles:
            each.reconnect()

    def _connect(self) -> AsyncGenerator[list[ntfy.Line]]:
        self._place = Place(self._topics, self._vault.state.bookmarks)
        server, ids = self._topics[0].server, ",".join(topic.id for topic in self._topics)
        numbers = ", ".join(str(topic.number) for topic in self._topics)
        return ntfy.follow(
            Address(f"{server.url}/{ids}", server.token_file),
            "none" if self._place.since is None else str(self._place.since),
            peer=self._peer or _("the server of topic {number}").format(number=numbers),
            silence=self._silence,
        )

    async def _receive(self, lines: list[ntfy.Line]) -> None:
        for topic in self._topics:
            self._health.report(topic.address.url, None)
        news = self._place.read(lines)
        await self._deliver(news)
        self._vault.state.bookmarks |= copy.deepcopy(self._place.bookmarks)
        is_keepalive = not news.lapsed and all(line.event == "keepalive" for line in lines)
        if not is_keepalive or news.now >= self._saved_at + HEARD_SAVE_SECONDS:
            self._saved_at = news.now
            self._vault.try_save()

    def _failed(self, trouble: Trouble) -> None:
        if isinstance(trouble, ntfy.TopicRefused) and len(self._topics) > 1:
            raise trouble
        for topic in self._topics:
            self._health.report(topic.address.url, str(trouble))
