"""The error for a server or bus that fails, and the back-off before the next try."""

from ....base.network import is_offline
from ....base.tasks import Retry
from ...urls import is_loopback

FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 300.0


class Trouble(Exception):
    """A failure outside the agent. Its message is for the owner, and holds no secret.

    `retry_after` is the minimum wait before a retry, in seconds. `needs_owner` means that the owner
    must act, because waiting will not help.
    """

    def __init__(self, reason: str, *, retry_after: float = 0, needs_owner: bool = False) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.needs_owner = needs_owner


class ServerRetry(Retry):
    """The back-off between tries to reach one server.

    While the device is offline, a remote server gets the longest wait at once. That delays nothing,
    because the agent ends the wait when the network returns.
    """

    def __init__(self, url: str) -> None:
        super().__init__(FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS)
        self._is_remote = not is_loopback(url)

    def next_wait(self) -> float:
        return self.longest if self._is_remote and is_offline() else super().next_wait()
