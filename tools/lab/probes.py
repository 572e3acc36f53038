"""What the kernel knows of a process's cost."""

import re
import time
from pathlib import Path


def private_mb(pid):
    return _field(Path(f"/proc/{pid}/status"), "RssAnon") / 1024


def wakeups(pid):
    """How often its threads have left the processor; it stays level while they sleep."""
    return sum(
        _field(status, "voluntary_ctxt_switches") + _field(status, "nonvoluntary_ctxt_switches")
        for status in Path(f"/proc/{pid}/task").glob("*/status")
    )


def cpu_seconds(pid):
    # The clock id that clock_getcpuclockid(3) makes; /proc counts only in 10 ms ticks.
    return time.clock_gettime(~pid << 3 | 2)


def descriptors(pid):
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


def _field(status, name):
    return int(re.search(rf"^{name}:\s*(\d+)", status.read_text(), re.MULTILINE)[1])
