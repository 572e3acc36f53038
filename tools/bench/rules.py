"""`Notify` with 50 rules loaded, beside the release, and the broker's memory afterwards."""

import contextlib
import statistics
import time
from collections import defaultdict
from functools import partial
from tempfile import TemporaryDirectory

from tools.lab import Broker, Bus
from tools.lab.probes import private_mb
from tools.lab.release import LABS

from .figures import ratio, report, spread, timed
from .peers import Sender

ROUNDS = 15
PACED = 40  # calls in a round, each to a broker that has gone back to sleep
BURST = 500

# The release knows these matchers too. The last rule matches, and none before it.
COMMON = [
    *(f'app = "App {n}"' for n in range(25)),
    *(f'category = "kind{n}"' for n in range(15)),
    *(f'source = "pin{n}"' for n in range(9)),
    'app = "App"',
]
TEXT = [f'summary = "word {n}"' if n % 2 else f'body = "code {n}*expires"' for n in range(10)]
BROKERS = {
    "release, no rules": ("release", []),
    "release, 50 rules": ("release", COMMON),
    "this tree, no rules": ("this tree", []),
    "this tree, the same 50": ("this tree", COMMON),
    "this tree, 10 of them on text": ("this tree", TEXT + COMMON[10:]),
}
BASELINE = "release, 50 rules"


def start(stack, tree, matchers):
    lab = LABS[tree]()
    in_memory = stack.enter_context(TemporaryDirectory(dir="/dev/shm"))  # as a real journal is
    lab.socket = lab.env["K230_NOTIFICATION_SOCKET"] = f"{in_memory}/run/events.sock"
    stack.enter_context(lab)
    config = "".join(f"[[rule]]\n{each}\nshow_previews = true\n" for each in matchers)
    bus = Bus(lab)
    broker = Broker(lab, pins={}, config=config, dbus=True)
    bus.wait_for_server()
    return broker, stack.enter_context(Sender(bus, hears_signals=False))


def time_replies(running, figures):
    """They take turns call by call, so that the machine's moods fall on all alike."""
    replies = defaultdict(list)
    for number in range(PACED):
        for name, (_, sender) in running.items():
            call = partial(sender.exchange, sender.prepare(number))
            time.sleep(0.01)
            replies[name].append(timed(call))
    for name, samples in figures.items():
        samples["reply"].append(statistics.median(replies[name]))


def time_burst(broker, sender, samples):
    requests = [sender.prepare(number) for number in range(BURST)]
    samples["burst"].append(timed(lambda: list(map(sender.exchange, requests))))
    time.sleep(0.3)
    samples["memory"].append(private_mb(broker.process.pid))
    broker.dismiss_all()


def main():
    figures = {name: defaultdict(list) for name in BROKERS}
    with contextlib.ExitStack() as stack:
        running = {name: start(stack, *how) for name, how in BROKERS.items()}
        for _ in range(ROUNDS):
            time_replies(running, figures)
            for name, samples in figures.items():
                time_burst(*running[name], samples)
    rows = [["", "Notify reply, ms", "Ratio", f"Burst of {BURST}, s", "Ratio", "Private MB"]]
    for name, samples in figures.items():
        reply, burst = (
            ratio(samples[each], figures[BASELINE][each]) for each in ("reply", "burst")
        )
        times = spread(samples["reply"], 1000, 2), reply, spread(samples["burst"], 1, 2), burst
        rows.append([name, *times, spread(samples["memory"])])
    report(f"The broker alone, with rules. Each ratio is to the {BASELINE}.", rows)


if __name__ == "__main__":
    main()
