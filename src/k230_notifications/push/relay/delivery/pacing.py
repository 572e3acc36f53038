"""When a failed push is retried, and how many pushes go to one push service at once. No I/O."""

from collections import Counter
from dataclasses import dataclass

from ....base.backoff import wait_after
from ... import api
from .. import limits
from ..model import OutboxEntry
from .sender import Result, Verdict

FIRST_WAIT_SECONDS = 1.0
ENDPOINT_WAIT_SECONDS = 300.0
DEAD_WAIT_SECONDS = 3600.0  # even a dead endpoint is retried: a broken proxy may be at fault
# The longest backoff for a failing host: short, to allow retries before a challenge expires.
HOST_WAIT_SECONDS = 60.0

_HOST_FAILURES = (Verdict.HOST_UNREACHABLE, Verdict.HOST_OVERLOADED)


def retry_wait(entry: OutboxEntry) -> float:
    """Return the seconds to wait before retrying a device whose send has just failed."""
    longest = DEAD_WAIT_SECONDS if entry.endpoint_status == api.DEAD else ENDPOINT_WAIT_SECONDS
    return wait_after(entry.failures + 1, FIRST_WAIT_SECONDS, longest)


@dataclass
class _Hold:
    failures: int = 0
    until: float = 0
    demanded_until: float = 0
    holds_first_tries: bool = False


class Hosts:
    """Tracks the sends under way to each push service, by origin, and pauses a failing service.

    The pause is called a hold. After it, one send at a time tests whether the service is back. A
    429 may be about one subscriber's quota, so its hold applies only to retries, and first tries
    to that host still go at once.
    """

    def __init__(self) -> None:
        self._sends: Counter[str] = Counter()
        self._holds: dict[str, _Hold] = {}

    def room(self, *, retries: bool) -> int:
        return limits.SENDS - retries * limits.SPARE_SENDS - self._sends.total()

    def admits(self, origin: str, *, retries: bool, now: float) -> bool:
        if (hold := self._holds.get(origin)) and (retries or hold.holds_first_tries):
            return now >= hold.until and not self._sends[origin]
        return self._sends[origin] < limits.SENDS_PER_HOST - retries * limits.SPARE_SENDS

    def closed(self, *, retries: bool, now: float) -> list[str]:
        for origin, hold in list(self._holds.items()):
            if now > hold.until + ENDPOINT_WAIT_SECONDS:  # no recent failure, so forget the host
                del self._holds[origin]
        known = {*self._sends, *self._holds}
        return [origin for origin in known if not self.admits(origin, retries=retries, now=now)]

    def openings(self, now: float) -> list[float]:
        return [hold.until for hold in self._holds.values() if hold.until > now]

    def begin(self, origin: str) -> None:
        self._sends[origin] += 1

    def end(self, origin: str) -> None:
        self._sends[origin] -= 1
        if not self._sends[origin]:
            del self._sends[origin]

    def note(self, origin: str, result: Result, now: float) -> None:
        hold = self._holds.get(origin, _Hold())
        if result.verdict not in (*_HOST_FAILURES, Verdict.RATE_LIMITED):
            # A send that succeeds during a hold may predate the failure, so the hold stays.
            if now >= hold.until:
                self._holds.pop(origin, None)
            return
        if now >= hold.until:  # further failures during a hold do not raise the backoff
            hold.holds_first_tries = False
            hold.failures += 1
            hold.until = now + wait_after(hold.failures, FIRST_WAIT_SECONDS, HOST_WAIT_SECONDS)
        hold.holds_first_tries |= result.verdict in _HOST_FAILURES
        if result.verdict is Verdict.HOST_OVERLOADED:
            hold.until = hold.demanded_until = max(hold.until, now + result.retry_after)
        self._holds[origin] = hold

    def hurry(self, origin: str, now: float) -> bool:
        """End a host's pause as soon as its Retry-After allows. Returns whether it was paused."""
        if hold := self._holds.get(origin):
            hold.until = max(hold.demanded_until, now)
        return bool(hold)
