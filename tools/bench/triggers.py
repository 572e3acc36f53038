"""The manager's memory and idleness beside the last release's, with few reminders and many."""

import time

import cbor2

from k230_notifications.triggers.system import clock
from tools.lab import Broker, wait_for
from tools.lab.probes import private_mb
from tools.lab.release import LABS
from tools.lab.triggers import SENSORS, Triggers

from .figures import IDLE_SECONDS, idle_wakeups, report


def state_with(count):
    """In format 1, which both read."""
    timer = [86400.0, None, None, [*range(7)], False]
    rows = {n: [f"Task {n}", timer, list(clock.now())] for n in range(1, count + 1)}
    own = {"checked": None, "fired_for": None, "result": None, "ongoing": {}}
    own["memory"] = cbor2.dumps({"last_number": count, "reminders": rows})
    return cbor2.dumps({"version": 1, "toggles": {}, "records": {"reminder": own}, "outbox": []})


def measure(make_lab, count):
    with make_lab() as lab:
        broker, triggers = Broker(lab), Triggers(lab, sensors=SENSORS, start=False)
        lab.write(triggers.folder / "triggers.cbor", state_with(count))
        triggers.remind("--in", "1h", "In the current format")
        pid = lab.spawn("k230-triggers", "run").pid
        triggers.remind("--in", "2s", "Tea")
        wait_for(lambda: "Tea" in broker.summaries(), "the reminder")
        time.sleep(5)
        return idle_wakeups(pid), private_mb(pid)


def main():
    rows = [("Reminders", "Version", f"Wake-ups in {IDLE_SECONDS} s", "Private MB", "Ratio")]
    for count in (1, 1000):
        results = {name: measure(make_lab, count) for name, make_lab in LABS.items()}
        for name, (wakeups, size) in results.items():
            ratio = size / results["release"][1]
            rows.append((count, name, wakeups, f"{size:.1f}", f"{ratio:.2f}x"))
    report("The triggers after a ring, between two readings of the sensors.", rows)


if __name__ == "__main__":
    main()
