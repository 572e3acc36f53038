"""What became of each event, worked out from outside the broker.

Each accepted event must be in history, in the missed list, read, dismissed, withdrawn, replaced,
blocked, or counted as dropped. Its summary names it.
"""

import math
import re
from collections import Counter

SECRET = "secret"
_NAME = re.compile(rf"{SECRET}-[\w-]+")


class Ledger:
    def __init__(self):
        self.sent = 0
        self.awaited = set()  # accepted by the triggers or the relay, and yet to arrive
        self.history = []
        self.dropped = 0  # by the broker's count
        self._places = {}  # "unread", "read" or "missed", for those that are still somewhere
        self._fates = {}
        self._ids = {}
        self._may_return = set()
        self._in_view = [set(), set()]  # while the shade was open, before each of two audits

    def new_summary(self):
        self.sent += 1
        return f"{SECRET}-{self.sent}"

    def accepted(self, summary, *, is_prompt):
        if summary in self._ids:
            return
        if is_prompt:
            self._places[summary] = "unread"
        else:
            self.awaited.add(summary)

    def ended(self, summary, fate):
        """The soak itself did that to it, so it must not be seen again."""
        self._places.pop(summary, None)
        self._fates[summary] = fate

    def may_return(self, questions):
        """Each is asked again if it closed while a kill kept the agent from hearing how."""
        self._may_return.update(questions)

    def was_read(self, summary):
        if self._places.get(summary) == "unread":
            self._places[summary] = "read"

    def shade_opened(self):
        """It reads what it shows, and a card that is read can go before any audit sees it so."""
        self._in_view[-1] = {*self._places, *self.awaited}

    def audit(self, history, missed, dropped):
        """Taken in that order, so that an event on the move is seen at least once."""
        places = {}
        for event in history:
            places |= self._sighted(event, "unread" if event["unread"] else "read")
        for event in missed:
            places |= self._sighted(event, "missed")
        for summary in self._places.keys() - places.keys():
            self._fates[summary] = self._fate_of(summary)
        self._places, self.history, self.dropped = places, history, dropped
        self._in_view = [self._in_view[-1], set()]
        lost = [summary for summary, fate in self._fates.items() if fate == "dropped"]
        assert len(lost) <= dropped, f"{dropped} were counted as dropped, of {lost[-20:]}"

    def totals(self):
        return Counter([*self._places.values(), *self._fates.values()])

    def _sighted(self, event, place):
        summaries = names_in(event)
        for summary in summaries:
            if summary in self._may_return and event["id"] > self._ids.get(summary, math.inf):
                self._may_return.remove(summary)
                self._ids[summary] = event["id"]
                self._fates.pop(summary, None)
            assert summary not in self._fates, f"back after {self._fates[summary]}: {event}"
            assert self._ids.setdefault(summary, event["id"]) == event["id"], f"twice: {event}"
            self.awaited.discard(summary)
        return dict.fromkeys(summaries, place)

    def _fate_of(self, summary):
        if self._places[summary] == "read":
            return "read, and gone"
        if self._places[summary] == "unread" and any(summary in each for each in self._in_view):
            return "gone from the open shade"
        return "dropped"


def names_in(event):
    """Many reminders at once share a card."""
    return _NAME.findall(f"{event['summary']}\n{event['body']}")
