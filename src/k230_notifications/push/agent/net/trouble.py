"""A failure outside the agent, and the wait before the next try."""

from ....base.network import is_offline
from ....base.tasks import Retry
from ...urls import is_loopback

FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 300.0


class Trouble(Exception):
    """The message is for the owner, in their language, and holds no secret."""

    def __init__(self, reason: str, *, retry_after: float = 0, needs_owner: bool = False) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.needs_owner = needs_owner


class ServerRetry(Retry):
    """With no network there is little to try until one comes, which hurries every wait."""

    def __init__(self, url: str) -> None:
        super().__init__(FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS)
        self._is_remote = not is_loopback(url)

    def next_wait(self) -> float:
        return self.longest if self._is_remote and is_offline() else super().next_wait()
