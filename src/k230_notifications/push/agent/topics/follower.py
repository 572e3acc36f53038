"""Following the topics of one server over one stream, with each message passed on once."""

import asyncio
import contextlib
import copy
from collections.abc import AsyncGenerator, Awaitable, Callable

from ....base.language import _
from ..config import NtfyAddress, Topic
from ..health import Health
from ..net import ntfy
from ..net.stream import LastingStream
from ..net.trouble import Trouble
from ..state.vault import Vault
from .cursor import News, TopicCursor

# The least time between saves when only keepalives arrive, to reduce wear on the flash.
HEARD_SAVE_SECONDS = 3600


def by_server(topics: list[Topic]) -> list[list[Topic]]:
    """Group the topics that can share a stream: those with the same server and token."""
    groups: dict[NtfyAddress, list[Topic]] = {}
    for topic in topics:
        groups.setdefault(topic.server, []).append(topic)
    return list(groups.values())


class Follower:
    """Passes a stream's new lines to `deliver`, and only then saves how far each topic is read."""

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
        self._cursor = TopicCursor(topics, vault.state.bookmarks)
        self._saved_at = 0
        self._singles: list[Follower] = []
        self._stream = LastingStream(
            topics[0].server.url, self._connect, self._receive, self._failed
        )

    async def run(self) -> None:
        with contextlib.suppress(ntfy.TopicRefused):
            await self._stream.run()
        # The server refused one of the topics. Follow each separately, so that the others work.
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
        self._cursor = TopicCursor(self._topics, self._vault.state.bookmarks)
        server, ids = self._topics[0].server, ",".join(topic.id for topic in self._topics)
        numbers = ", ".join(str(topic.number) for topic in self._topics)
        return ntfy.follow(
            NtfyAddress(f"{server.url}/{ids}", server.token_file),
            "none" if self._cursor.since is None else str(self._cursor.since),
            peer=self._peer or _("the server of topic {number}").format(number=numbers),
            silence=self._silence,
        )

    async def _receive(self, lines: list[ntfy.Line]) -> None:
        for topic in self._topics:
            self._health.report(topic.address.url, None)
        news = self._cursor.read(lines)
        await self._deliver(news)
        self._vault.state.bookmarks |= copy.deepcopy(self._cursor.bookmarks)
        is_keepalive = not news.lapsed and all(line.event == "keepalive" for line in lines)
        if not is_keepalive or news.now >= self._saved_at + HEARD_SAVE_SECONDS:
            self._saved_at = news.now
            self._vault.try_save()

    def _failed(self, trouble: Trouble) -> None:
        if isinstance(trouble, ntfy.TopicRefused) and len(self._topics) > 1:
            raise trouble
        for topic in self._topics:
            self._health.report(topic.address.url, str(trouble))
