"""How long to wait before trying again: twice as long each time, up to a limit."""

import os


def wait_after(failures: int, first: float, longest: float) -> float:
    """Seconds to wait after that many failures in a row, counted from 1.

    The wait is cut by up to half at random, so that clients that failed together retry at different
    times.
    """
    doubled = first * 2.0 ** min(failures - 1, 64)
    return min(doubled, longest) * (1 - os.urandom(1)[0] / 510)


class Backoff:
    def __init__(self, first: float, longest: float) -> None:
        self.first = first
        self.longest = longest
        self.failures = 0

    def reset(self) -> None:
        self.failures = 0

    def next_wait(self) -> float:
        self.failures += 1
        return wait_after(self.failures, self.first, self.longest)
