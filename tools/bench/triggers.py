"""The triggers beside the last release's: memory at rest, bytes saved, and the commands' starts."""

import resource
import sys
import time

import cbor2

from k230_notifications.triggers import clock
from tools.lab import Broker, wait_for
from tools.lab.probes import private_mb
from tools.lab.release import LABS
from tools.lab.triggers import SENSORS, Triggers, bytes_written

from .figures import IDLE_SECONDS, idle_wakeups, ratio, report, spread

COMMANDS = (
    "k230-notifications history",
    "k230-triggers remind --list",
    "k230-push-agent status",
)


def state_with(count):
    """In format 1, which both read."""
    timer = [86400.0, None, None, [*range(7)], False]
    rows = {n: [f"Task {n}", timer, list(clock.now())] for n in range(1, count + 1)}
    own = {"checked": None, "fired_for": None, "result": None, "ongoing": {}}
    own["memory"] = cbor2.dumps({"last_number": count, "reminders": rows})
    return cbor2.dumps({"version": 1, "toggles": {}, "records": {"reminder": own}, "outbox": []})


def started(lab, count):
    triggers = Triggers(lab, sensors=SENSORS, start=False)
    lab.write(triggers.folder / "triggers.cbor", state_with(count - 1))
    triggers.remind("--in", "1h", "In the current format")
    triggers.start()
    return triggers


def at_rest(make_lab, count, idle_seconds):
    with make_lab() as lab:
        broker, triggers = Broker(lab), started(lab, count)
        triggers.remind("--in", "2s", "Tea")
        broker.await_event("Tea")
        time.sleep(6)
        pid = triggers.process.pid
        return idle_wakeups(pid, seconds=idle_seconds), private_mb(pid)


def kilobytes_saved(make_lab, count):
    """For adding one reminder, and for that reminder's whole life."""
    with make_lab() as lab:
        broker, triggers = Broker(lab), started(lab, count)
        triggers.settle()
        before = bytes_written(triggers.process.pid)
        triggers.ask("add-reminder", text="Tea", seconds=3)
        added = bytes_written(triggers.process.pid)
        broker.invoke(broker.await_event("Tea")["id"], 1)
        wait_for(lambda: "Tea" not in broker.summaries(), "the card to close")
        time.sleep(1)
        triggers.settle()
        return (added - before) / 1000, (bytes_written(triggers.process.pid) - before) / 1000


def cpu_of(lab, command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    lab.run(*command.split(), check=False)  # `status` fails while push is not enabled
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def starts(make_lab, rounds):
    with make_lab() as lab:
        Broker(lab), started(lab, 5)
        samples = [[cpu_of(lab, command) for command in COMMANDS] for _ in range(rounds + 1)]
    return dict(zip(COMMANDS, zip(*samples[1:], strict=True), strict=True))


def main(is_quick=False):
    rows = [("Reminders", "Version", f"Wake-ups in {IDLE_SECONDS} s", "Private MB", "Ratio")]
    for count in (1,) if is_quick else (1, 1000):
        seconds = 1 if is_quick else IDLE_SECONDS
        results = {name: at_rest(make_lab, count, seconds) for name, make_lab in LABS.items()}
        for name, (wakeups, size) in results.items():
            share = size / results["release"][1]
            rows.append((count, name, wakeups, f"{size:.1f}", f"{share:.2f}x"))
    report("The triggers after a ring, between two readings of the sensors.", rows)

    rows = [("Version", "Adding one, kB", "Adding, ringing and stopping one, kB")]
    for name, make_lab in LABS.items():
        rows.append((name, *(f"{size:.0f}" for size in kilobytes_saved(make_lab, 4999))))
    report("\nWritten for one reminder among 5,000.", rows)

    rows = [("Command", "Version", "CPU, ms", "Against history")]
    for name, make_lab in LABS.items():
        samples = starts(make_lab, 5 if is_quick else 40)
        for command, times in samples.items():
            rows.append((command, name, spread(times, 1000), ratio(times, samples[COMMANDS[0]])))
    report("\nStarting a command.", rows)


if __name__ == "__main__":
    main(is_quick="--quick" in sys.argv)
