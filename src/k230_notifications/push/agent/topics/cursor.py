"""Which lines of one stream are new, and whether any were lost. No I/O; times are the server's."""

import copy
from typing import NamedTuple

from ..cards import Backlog
from ..config import Topic
from ..net.ntfy import BATCH_LINES, Line
from ..state.bookmarks import Bookmark


class News(NamedTuple):
    """What one batch of a stream's lines brought."""

    topics: list[Topic]  # all that the stream follows
    lines: list[tuple[Topic, Line]]  # those not seen before
    lapsed: list[Topic]  # the server may have dropped messages of these
    opened_at: int  # a line from before this is replayed
    now: int
    has_more: bool
    backlog: Backlog  # the connection's


class TopicCursor:
    """One connection's progress. It moves copies of the bookmarks, which the caller saves."""

    def __init__(self, topics: list[Topic], bookmarks: dict[str, Bookmark]) -> None:
        self._topics = {topic.id: topic for topic in topics}
        urls = [topic.address.url for topic in topics]
        self.bookmarks = {url: copy.deepcopy(bookmarks[url]) for url in urls if url in bookmarks}
        self.since = min((each.since for each in self.bookmarks.values()), default=None)
        self._wanted_from: dict[str, int] = {}  # by URL; the shared replay may start earlier
        self._expected: dict[str, Bookmark] = {}  # by the id of a message that must be replayed
        self._opened_at = self._now = 0
        self._backlog = Backlog()

    def read(self, lines: list[Line]) -> News:
        topics, fresh, lapsed = list(self._topics.values()), [], []
        self._now = max(self._now, *(line.time for line in lines))
        for line in lines:
            self._expected.pop(line.id, None)
            if line.event == "open":
                lapsed = self._open(line.time)
            elif line.event == "keepalive":  # the first one comes after the replay
                lapsed = topics if self._has_lost_its_cache() else lapsed
                for bookmark in self.bookmarks.values():
                    bookmark.heard_at = line.time
            elif (topic := self._topics.get(line.topic)) and self._take(topic, line):
                fresh.append((topic, line))
        has_more = len(lines) == BATCH_LINES
        return News(topics, fresh, lapsed, self._opened_at, self._now, has_more, self._backlog)

    def _open(self, now: int) -> list[Topic]:
        """Returns the topics that were not followed for longer than the server keeps messages."""
        self._opened_at, lapsed = now, []
        for topic in self._topics.values():
            # A topic that was never followed starts from now.
            bookmark = self.bookmarks.setdefault(topic.address.url, Bookmark(now, now, now))
            if bookmark.reopen(now):
                lapsed.append(topic)
            if expected := bookmark.expected_id(now):
                self._expected[expected] = bookmark
            self._wanted_from[topic.address.url] = bookmark.since
        return lapsed

    def _has_lost_its_cache(self) -> bool:
        """Whether the replay lacked a message that it should have had. Ask once it is over."""
        missing, self._expected = self._expected, {}
        for bookmark in missing.values():
            bookmark.cached_id = None
        return bool(missing)

    def _take(self, topic: Topic, line: Line) -> bool:
        """Whether the line is new."""
        url = topic.address.url
        if url not in self._wanted_from or line.id in self.bookmarks[url].seen:
            return False
        if self.since is not None and self.since <= line.time < self._wanted_from[url]:
            return False
        self.bookmarks[url].note(line.id, line.time, line.expires)
        for bookmark in self.bookmarks.values():
            bookmark.advance(line.time)
        return True
