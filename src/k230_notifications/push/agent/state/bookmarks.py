"""How far the agent has read an ntfy topic. Times are Unix seconds by the ntfy server's clock.

ntfy can replay a topic from a time or from a message's id. A replay by id follows the order in
which ntfy stored the messages, not the order of sending, and so can skip some. The agent therefore
replays from a little before the newest message's time, and drops messages whose ids it has seen.
"""

from dataclasses import dataclass, field

# A replay starts this long before the newest message read, to catch messages that ntfy stored late.
# ntfy stores a message a moment after sending it, and a scheduled one up to 10 s after its time.
OVERLAP_SECONDS = 60
SEEN_IDS = 4096  # ids remembered; far more than ntfy accepts from a sender in OVERLAP_SECONDS
USUAL_CACHE_SECONDS = 12 * 3600  # ntfy's default, used until a message's expiry gives the value


@dataclass(repr=False)
class Bookmark:
    start: int  # the time before which no message is wanted
    time: int  # the time of the newest message on the connection that carries this topic
    heard_at: int | None = None  # the last time at which the agent was up to date with the topic
    # The times of messages already read that a replay could repeat, by message id.
    seen: dict[str, int] = field(default_factory=dict)
    # The newest message that the server promised to cache: its id, its time and its lifetime.
    cached_id: str | None = None
    cached_at: int = 0
    cache_seconds: int = USUAL_CACHE_SECONDS

    @property
    def since(self) -> int:
        """The time from which to ask for a replay."""
        return max(self.start, self.time - OVERLAP_SECONDS)

    def advance(self, time: int) -> None:
        if time > self.time:
            self.time = time
            self.seen = {each: at for each, at in self.seen.items() if at >= self.since}
        self.heard_at = max(self.heard_at or 0, time)

    def note(self, message_id: str, time: int, expires: int) -> None:
        self.seen[message_id] = time
        if len(self.seen) > SEEN_IDS:
            self.start = max(self.start, self.seen.pop(next(iter(self.seen))))
        if expires > time >= self.cached_at:
            self.cached_id, self.cached_at, self.cache_seconds = message_id, time, expires - time

    def reopen(self, now: int) -> bool:
        """Record a new connection. Returns whether messages may have expired while disconnected."""
        if now < self.since:  # the server's clock was put back
            self.start = self.time = self.heard_at = now
            self.cached_id, self.cached_at = None, 0
        if self.heard_at is None or now - self.heard_at <= self.cache_seconds:
            return False
        self.heard_at, self.cached_id = now, None
        return True

    def expected_id(self, now: int) -> str | None:
        """The id of a message that a replay must bring, unless the server has lost its cache."""
        is_kept = self.since <= self.cached_at and now < self.cached_at + self.cache_seconds
        return self.cached_id if is_kept else None
