"""What became of each event, worked out from outside the broker.

Every accepted text must be found exactly once, in history, among the snoozed or in Earlier, whether
or not it was read. It may be absent only if a rule blocked it, its sender withdrew it, the owner
cleared it, or the broker counted it as dropped. An event's summary is its name.
"""

import re
from collections import Counter

SECRET = "secret"
_NAME = re.compile(rf"{SECRET}-[\w-]+")


class Ledger:
    def __init__(self):
        self.sent = 0
        self.awaited = set()  # accepted by the triggers or the relay, and yet to arrive
        self.history, self.earlier = [], []
        self.dropped = 0  # by the broker's count
        self.lost = set()
        self._places = {}
        self._erased = {}  # how, by name
        self._ids = {}

    def new_summary(self):
        self.sent += 1
        return f"{SECRET}-{self.sent}"

    def accepted(self, summary, *, is_prompt):
        if is_prompt:
            self._places.setdefault(summary, "accepted")
        elif summary not in self._ids:
            self.awaited.add(summary)

    def erased(self, summary, how):
        """The soak itself erased it, so it must not be seen again."""
        self._places.pop(summary, None)
        self._erased[summary] = how

    def audit(self, state, earlier):
        """List Earlier after the state, so that an event on the move is in one of them."""
        places = {}
        for place, events in (
            ("history", state["events"]),
            ("snoozed", state["snoozed"]),
            ("earlier", earlier["events"]),
        ):
            for event in events:
                places |= dict.fromkeys(self._sighted(event), place)
        self.lost |= self._places.keys() - places.keys()
        self._places, self.history, self.earlier = places, state["events"], earlier["events"]
        self.dropped = max(self.dropped, earlier["dropped"])
        assert len(self.lost) <= self.dropped, f"{self.dropped} dropped: {sorted(self.lost)[-20:]}"

    def totals(self):
        return Counter(
            [*self._places.values(), *self._erased.values(), *["dropped"] * len(self.lost)]
        )

    def _sighted(self, event):
        summaries = names_in(event)
        for summary in summaries:
            assert summary not in self._erased, (
                f"back after it was {self._erased[summary]}: {event}"
            )
            assert self._ids.setdefault(summary, event["id"]) == event["id"], f"twice: {event}"
            self.awaited.discard(summary)
        return summaries


def names_in(event):
    """Many reminders at once share a card."""
    return _NAME.findall(f"{event['summary']}\n{event.get('body', '')}")
