"""Which lines of one stream are new, and whether any were lost. No I/O; times are the server's."""

import copy
from dataclasses import dataclass, field

from ..config import Topic
from ..net.ntfy import Line
from ..state.bookmarks import Bookmark
from ..state.cards import Backlog, Card
from . import messages

_ENDINGS = ("message_clear", "message_delete")


@dataclass
class Changes:
    withdrawn: list[str] = field(default_factory=list)  # tags, to take back first
    cards: dict[str, Card] = field(default_factory=dict)


class Place:
    """One connection's progress, on copies of its topics' bookmarks."""

    def __init__(self, topics: list[Topic], bookmarks: dict[str, Bookmark]) -> None:
        self._topics = {topic.id: topic for topic in topics}
        urls = [topic.address.url for topic in topics]
        self.bookmarks = {url: copy.deepcopy(bookmarks[url]) for url in urls if url in bookmarks}
        self.since = min((each.since for each in self.bookmarks.values()), default=None)
        self._wanted_from: dict[str, int] = {}  # by URL; a shared replay can start before it
        self._expected: dict[str, Bookmark] = {}  # by the id that its replay must bring
        self._opened_at = self._now = 0
        self._backlog = Backlog()

    def read(self, lines: list[Line], *, has_more: bool = False) -> Changes:
        changes, replayed = Changes(), []
        self._now = max(self._now, *(line.time for line in lines))
        for line in lines:
            if line.event == "open":
                self._open(line.time, changes)
                continue
            self._check_replay(line, changes)
            if line.event == "keepalive":
                for bookmark in self.bookmarks.values():
                    bookmark.heard_at = line.time
            elif (topic := self._topics.get(line.topic)) and self._take(topic, line):
                tag = messages.tag_of(topic, line)
                if line.event in _ENDINGS:
                    changes.cards.pop(tag, None)
                    changes.withdrawn.append(tag)
                elif line.event == "message":
                    changes.cards.pop(tag, None)
                    changes.cards[tag] = messages.card_of(topic, line, self._now - line.time)
                    replayed += [tag] if line.time < self._opened_at else []
        late = [card for tag, card in changes.cards.items() if tag in replayed]
        self._backlog.hush(late, has_more=has_more)
        return changes

    def _open(self, now: int, changes: Changes) -> None:
        self._opened_at, lapsed = now, []
        for topic in self._topics.values():
            # A topic that was never followed starts from now.
            bookmark = self.bookmarks.setdefault(topic.address.url, Bookmark(now, now, now))
            if bookmark.reopen(now):
                lapsed.append(topic)
            if expected := bookmark.expected_id(now):
                self._expected[expected] = bookmark
            self._wanted_from[topic.address.url] = bookmark.since
        if lapsed:
            self._report_gap(lapsed, changes)

    def _check_replay(self, line: Line, changes: Changes) -> None:
        """A keepalive comes only after the replay, which by then has brought all that it will."""
        self._expected.pop(line.id, None)
        if line.event == "keepalive" and self._expected:
            for bookmark in self._expected.values():
                bookmark.cached_id = None
            self._expected = {}
            self._report_gap(list(self._topics.values()), changes)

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

    def _report_gap(self, topics: list[Topic], changes: Changes) -> None:
        card = messages.card_about_gap(topics, self._opened_at)
        changes.cards[card.tag] = card
