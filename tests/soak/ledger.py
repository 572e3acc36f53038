"""What became of each event, worked out from outside the broker."""

from collections import Counter

from k230_notifications.base.wall_timer import boot_time

SECRET = "secret"
CAPACITY = 64


class Ledger:
    def __init__(self):
        self.sent = 0
        self.present = {}  # by id
        self.awaited = set()  # accepted by the triggers or the relay, and yet to arrive
        self.fates = Counter()
        self._ids = {}  # by summary
        self._ttls = {}
        self._due = set()  # accepted by the broker since the last audit
        self._dismissed = set()
        self._audited = boot_time()

    def new_summary(self):
        self.sent += 1
        return f"{SECRET}-{self.sent}"

    def accepted(self, summary, ttl, *, is_prompt):
        self._ttls[summary] = ttl
        if summary not in self._ids:
            (self._due if is_prompt else self.awaited).add(summary)

    def dismissed(self, ids):
        self._dismissed |= ids

    def audit(self, events):
        now, events = boot_time(), {event["id"]: event for event in events}
        arrived = [event for event in events.values() if event["id"] not in self.present]
        for event in arrived:
            assert event["id"] > max(self.present, default=0), f"an id was reused: {event}"
            for summary in _named_in(event):
                assert self._ids.setdefault(summary, event["id"]) == event["id"], f"twice: {event}"
                self.awaited.discard(summary)
                self._due.discard(summary)
        # What was accepted but never seen arrived at the earliest when we last looked.
        unseen = [{"id": None, "summary": each, "since_boot": self._audited} for each in self._due]
        left = [event for event in self.present.values() if event["id"] not in events] + unseen
        fates = [self._fate(event, now) for event in left]
        overflow = len(self.present) + len(arrived) + len(unseen) - CAPACITY
        evicted = [event for event, fate in zip(left, fates, strict=True) if fate == "evicted"]
        assert len(evicted) <= max(0, overflow), f"lost: {evicted}"
        assert not any(event.get("ongoing") for event in evicted), f"lost: {evicted}"
        self.fates.update(fates)
        self.present, self._due, self._dismissed, self._audited = events, set(), set(), now

    def _fate(self, event, now):
        if event["id"] in self._dismissed:
            return "dismissed"
        expires = event["since_boot"] + self._ttls.get(event["summary"], 3600)
        return "expired" if expires <= now else "evicted"


def _named_in(event):
    """Many reminders at once share a card."""
    return [
        line for line in (event["summary"], *event["body"].splitlines()) if SECRET + "-" in line
    ]
