"""Turning samples into lines of a report."""

import statistics
import time

from k230_notifications.base.terminal import print_table
from tools.lab.probes import wakeups

IDLE_SECONDS = 20


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def spread(values, scale=1, digits=1):
    """The median, and the range."""
    if not values:
        return ""
    middle, low, high = (scale * pick(values) for pick in (statistics.median, min, max))
    return f"{middle:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def percentile(values, percent):
    return statistics.quantiles(values, n=100, method="inclusive")[percent - 1]


def ratio(ours, theirs):
    if not theirs:
        return ""
    return f"{statistics.median(ours) / statistics.median(theirs):.2f}x"


def idle_wakeups(*pids, seconds=IDLE_SECONDS):
    before = sum(map(wakeups, pids))
    time.sleep(seconds)
    return sum(map(wakeups, pids)) - before


def report(title, rows):
    print(f"{title}\n")
    print_table([[str(cell) for cell in row] for row in rows])
