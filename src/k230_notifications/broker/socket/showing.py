"""The operations of a shell or a bar that shows what there is."""

import itertools
import math

from ...wire import messages as m
from ...wire import operations
from ...wire.limits import MISSED_PAGE
from ..broker import Broker
from .operations import Operations
from .peer import Peer
from .requests import within
from .watchers import Watchers


class Showing:
    def __init__(self, table: Operations, broker: Broker) -> None:
        self._broker = broker
        self._watchers = Watchers(broker)
        table.add(operations.HISTORY, m.AskHistory, self._history)
        table.add(operations.WATCH, m.Watch, self._watch)
        table.add(operations.MISSED, m.AskMissed, self._missed)

    def _history(self, request: m.AskHistory, peer: Peer) -> bytes:
        if request.get("full"):
            return self._broker.state(with_events=True)
        return self._broker.history(for_a_shell=not request.get("peek"))

    def _watch(self, request: m.Watch, peer: Peer) -> None:
        self._watchers.add(peer.connection, with_events=request.get("events") is not False)

    def _missed(self, request: m.AskMissed, peer: Peer) -> m.MissedPage:
        limit = within("limit", request.get("limit"), 1, MISSED_PAGE) or MISSED_PAGE
        after, broker = request.get("after"), self._broker
        broker.now()
        missed = broker.model.missed
        rest = missed.newest_first(math.inf if after is None else after)
        page = list(itertools.islice(rest, limit))
        events = [broker.store.missed_files.event(entry.id) for entry in page]
        return {
            "state": "listed",
            "count": len(missed.entries),
            "dropped": broker.model.history.notes.dropped,
            "events": [broker.views.missed(event) for event in events if event],
            "newest": missed.last_serial,
            "next": page[-1].serial if next(rest, None) else None,
        }
