"""What a full missed list costs: two brokers in turn, one with 1,000 missed and one with none."""

import contextlib
import os
import time
from collections import defaultdict

from k230_notifications.wire.limits import EVENTS, MISSED
from tools.lab import Broker, Bus
from tools.lab.probes import private_mb
from tools.lab.shell import exchange

from .broker import HISTORY
from .figures import IDLE_SECONDS, idle_wakeups, ratio, report, timed
from .peers import Sender, lab_in_memory

ROUNDS, CALLS = 40, 50


def start(stack, missed):
    """Both take the same calls, so that only the list's length differs."""
    lab = stack.enter_context(lab_in_memory())
    bus, broker = Bus(lab), Broker(lab, dbus=True)
    sender = stack.enter_context(Sender(bus, hears_signals=False))
    for number in range(MISSED + EVENTS):
        event_id = sender.notify(
            f"Message {number}", os.urandom(100).hex(), app=f"App {number % 9}"
        )
        if not missed and number < MISSED:
            broker.dismiss(event_id)
    broker.dismiss(event_id)  # which leaves room for each call that is timed
    assert broker.state()["missed"] == missed
    return broker, sender


def main():
    with contextlib.ExitStack() as stack:
        pairs = {missed: start(stack, missed) for missed in (0, MISSED)}
        times = defaultdict(list)
        for _ in range(ROUNDS):
            for missed, (broker, sender) in pairs.items():
                for request in map(sender.prepare, range(CALLS)):
                    times["Notify", missed].append(timed(lambda: sender.exchange(request)))  # noqa: B023
                    broker.request("dismiss", latest=True)
                    times["history", missed].append(timed(lambda: exchange(broker.path, HISTORY)))  # noqa: B023
        time.sleep(25)  # for the last write to the state folder
        none, full = (broker.process.pid for broker, _ in pairs.values())
        rows = [(f"`{n}`", ratio(times[n, MISSED], times[n, 0])) for n in ("history", "Notify")]
        rows.append(("More private MB", f"{private_mb(full) - private_mb(none):.2f}"))
        rows.append((f"Wake-ups in {IDLE_SECONDS} s idle", idle_wakeups(full)))
    report(f"The broker with {MISSED} missed, against none.", rows)


if __name__ == "__main__":
    main()
