"""missed [ENTRIES]: what a full Earlier costs, beside the release with its missed list full."""

import contextlib
import os
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from k230_notifications.wire.limits import EARLIER, EVENTS
from tools.lab import Broker, Bus
from tools.lab.probes import private_mb
from tools.lab.release import LABS
from tools.lab.shell import exchange

from .broker import HISTORY
from .figures import IDLE_SECONDS, idle_wakeups, ratio, report, timed
from .peers import Sender

OURS, RELEASE = "this tree", "release"
SEARCH = b'{"operation":"earlier","words":"pharmacy"}\n'
SAVED_SECONDS = 25  # by then a notification is on disk
CALLS = 50


def start(stack, name, entries):
    """A real runtime folder is in memory, so only the state folder counts as written to disk."""
    runtime = Path(stack.enter_context(TemporaryDirectory(dir="/dev/shm")))
    lab = stack.enter_context(LABS[name](runtime))
    bus, broker = Bus(lab), Broker(lab, dbus=True)
    sender = stack.enter_context(Sender(bus, hears_signals=False))
    for number in range(entries + EVENTS):
        body = "The pharmacy has it" if number == entries // 2 else os.urandom(100).hex()
        event_id = sender.notify(f"Message {number}", body, app=f"App {number % 9}")
    broker.dismiss(event_id)  # which leaves room for each call that is timed
    return broker, sender


def written_kb(broker):
    """In whole pages of the page cache, as the kernel sends them to the disk."""
    counts = Path(f"/proc/{broker.process.pid}/io").read_text()
    return int(counts.split("\nwrite_bytes:")[1].split()[0]) / 1000


def saving_one(pairs):
    time.sleep(SAVED_SECONDS)
    before = {name: written_kb(broker) for name, (broker, _) in pairs.items()}
    for _, sender in pairs.values():
        sender.notify("One more", os.urandom(100).hex())
    time.sleep(SAVED_SECONDS)
    return {name: written_kb(broker) - before[name] for name, (broker, _) in pairs.items()}


def main(entries=EARLIER):
    with contextlib.ExitStack() as stack:
        pairs = {name: start(stack, name, entries) for name in (RELEASE, OURS)}
        written, times = saving_one(pairs), defaultdict(list)
        ours, release = pairs[OURS][0], pairs[RELEASE][0]
        more_mb = private_mb(ours.process.pid) - private_mb(release.process.pid)
        wakeups = idle_wakeups(ours.process.pid)
        for _ in range(max(1, entries // 125)):
            for name, (broker, sender) in pairs.items():
                for request in map(sender.prepare, range(CALLS)):
                    broker.request("dismiss", latest=True)
                    times["history", name].append(timed(partial(exchange, broker.path, HISTORY)))
                    times["Notify", name].append(timed(partial(sender.exchange, request)))
            times["search"].append(timed(partial(exchange, ours.path, SEARCH)))
    rows = [(f"`{n}`", ratio(times[n, OURS], times[n, RELEASE])) for n in ("history", "Notify")]
    rows += [
        ("A search of all of it / `history`", ratio(times["search"], times["history", OURS])),
        ("kB written to save one", f"{written[OURS]:.0f} (the release: {written[RELEASE]:.0f})"),
        ("More private MB", f"{more_mb:.2f}"),
        (f"Wake-ups in {IDLE_SECONDS} s idle", wakeups),
    ]
    report(f"The broker with {entries} entries in Earlier, against the release.", rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
