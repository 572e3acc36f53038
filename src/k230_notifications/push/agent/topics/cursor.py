"""Finding which lines of an ntfy stream are new, and whether any were lost. No I/O.

Times are Unix seconds by the ntfy server's clock.
"""

import copy
from typing import NamedTuple

from ..cards import Backlog
from ..config import Topic
from ..net.ntfy import BATCH_LINES, Line
from ..state.bookmarks import Bookmark


class News(NamedTuple):
    """The new messages, and possible losses, found in one batch of a stream's lines."""

    topics: list[Topic]  # every topic that the stream follows
    lines: list[tuple[Topic, Line]]  # the lines not seen before, each with its topic
    lapsed: list[Topic]  # topics whose messages the server may have dropped before they were read
    opened_at: int  # when the connection opened; an older line is a replay from the cache
    now: int
    has_more: bool
    backlog: Backlog  # chooses which replayed cards alert; shared by the connection's batches


class TopicCursor:
    """Tracks what one connection has read, in its own copy of each topic's `Bookmark`."""

    def __init__(self, topics: list[Topic], bookmarks: dict[str, Bookmark]) -> None:
        self._topics = {topic.id: topic for topic in topics}
        urls = [topic.address.url for topic in topics]
        self.bookmarks = {url: copy.deepcopy(bookmarks[url]) for url in urls if url in bookmarks}
        self.since = min((each.since for each in self.bookmarks.values()), default=None)
        # The time from which each topic's messages are wanted, by URL. One replay serves all the
        # topics, so it may bring a topic's older messages too, which `_take` drops.
        self._wanted_from: dict[str, int] = {}
        # Bookmarks, by the id of a cached message that the replay should include.
        self._expected: dict[str, Bookmark] = {}
        self._opened_at = self._now = 0
        self._backlog = Backlog()

    def read(self, lines: list[Line]) -> News:
        topics, fresh, lapsed = list(self._topics.values()), [], []
        self._now = max(self._now, *(line.time for line in lines))
        for line in lines:
            self._expected.pop(line.id, None)
            if line.event == "open":
                lapsed = self._open(line.time)
            elif line.event == "keepalive":  # the replay is over, so look for what it lacked
                lapsed = topics if self._has_lost_its_cache() else lapsed
                for bookmark in self.bookmarks.values():
                    bookmark.heard_at = line.time
            elif (topic := self._topics.get(line.topic)) and self._take(topic, line):
                fresh.append((topic, line))
        has_more = len(lines) == BATCH_LINES
        return News(topics, fresh, lapsed, self._opened_at, self._now, has_more, self._backlog)

    def _open(self, now: int) -> list[Topic]:
        """Handle the `open` line. Returns the topics whose unread messages may have expired."""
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
        """Whether the replay lacked a message that should be cached. Call after the replay."""
        missing, self._expected = self._expected, {}
        for bookmark in missing.values():
            bookmark.cached_id = None
        return bool(missing)

    def _take(self, topic: Topic, line: Line) -> bool:
        """Return whether the line is new and, if it is, record it in the bookmarks."""
        url = topic.address.url
        if url not in self._wanted_from or line.id in self.bookmarks[url].seen:
            return False
        if self.since is not None and self.since <= line.time < self._wanted_from[url]:
            return False
        self.bookmarks[url].note(line.id, line.time, line.expires)
        for bookmark in self.bookmarks.values():
            bookmark.advance(line.time)
        return True
