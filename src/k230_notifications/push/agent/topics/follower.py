"""Following the topics of one server, over one stream."""

import asyncio
import contextlib
import copy
from collections.abc import AsyncGenerator

from ....base.language import _
from ..config import Address, Config, Topic
from ..health import Health
from ..net import ntfy
from ..net.ntfy import BATCH_LINES, Line, TopicRefused
from ..net.stream import Stream
from ..net.trouble import Trouble
from ..presenter import Presenter
from ..state.records import State
from .place import Place

HEARD_SAVE_SECONDS = 3600  # a keepalive is worth a write to flash only this often


def by_server(topics: list[Topic]) -> list[list[Topic]]:
    """A stream has one token, so topics with different ones cannot share it."""
    groups: dict[Address, list[Topic]] = {}
    for topic in topics:
        groups.setdefault(topic.server, []).append(topic)
    return list(groups.values())


class Follower:
    def __init__(
        self,
        topics: list[Topic],
        state: State,
        presenter: Presenter,
        health: Health,
        config: Config,
    ) -> None:
        self._topics = topics
        self._surroundings = state, presenter, health, config
        self._state = state
        self._presenter = presenter
        self._health = health
        self._place = Place(topics, state.bookmarks)
        self._saved_at = 0
        self._singles: list[Follower] = []
        self._silence = config.silence
        self._stream = Stream(topics[0].server.url, self._connect, self._receive, self._failed)

    async def run(self) -> None:
        with contextlib.suppress(TopicRefused):
            await self._stream.run()
        # One topic that is refused must not silence the others.
        self._singles = [Follower([topic], *self._surroundings) for topic in self._topics]
        async with asyncio.TaskGroup() as tasks:
            for each in self._singles:
                tasks.create_task(each.run())

    def reconnect(self) -> None:
        self._stream.reconnect()
        for each in self._singles:
            each.reconnect()

    def _connect(self) -> AsyncGenerator[list[Line]]:
        self._place = Place(self._topics, self._state.bookmarks)
        server, ids = self._topics[0].server, ",".join(topic.id for topic in self._topics)
        numbers = ", ".join(str(topic.number) for topic in self._topics)
        return ntfy.follow(
            Address(f"{server.url}/{ids}", server.token_file),
            "none" if self._place.since is None else str(self._place.since),
            peer=_("the server of topic {number}").format(number=numbers),
            silence=self._silence,
        )

    async def _receive(self, lines: list[Line]) -> None:
        for topic in self._topics:
            self._health.report(topic.address.url, None)
        changes = self._place.read(lines, has_more=len(lines) == BATCH_LINES)
        await self._presenter.withdraw(changes.withdrawn)
        is_keepalive = all(line.event == "keepalive" for line in lines)
        if (
            is_keepalive
            and not changes.cards
            and lines[0].time < self._saved_at + HEARD_SAVE_SECONDS
        ):
            self._advance()
        else:
            self._saved_at = lines[-1].time
            await self._presenter.show(list(changes.cards.values()), self._advance)

    def _failed(self, trouble: Trouble) -> None:
        if isinstance(trouble, TopicRefused) and len(self._topics) > 1:
            raise trouble
        for topic in self._topics:
            self._health.report(topic.address.url, str(trouble))

    def _advance(self) -> None:
        self._state.bookmarks |= copy.deepcopy(self._place.bookmarks)
