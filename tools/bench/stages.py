"""Where a notification's time goes, in programs that slept before it came.

A profiler's loop would keep the processor's caches warm, and show far less than the real cost.
"""

import json
import os
import pkgutil
import statistics
import sys
import time

from tools.lab import Bus, Sway
from tools.lab.docs import CHECKOUT
from tools.lab.probes import cpu_seconds

from .figures import report
from .peers import Sender, lab_in_memory

COUNT = int(os.environ.get("COUNT", 100))
STAGES = {
    "cli": {
        "Read the arguments": "broker.dbus.service:parse_notify",
        "Apply the rules, and store": "broker.model.core:Model.accept",
        "Append to the write buffer": "broker.storage.store:Store.commit",
        "Send the reply": "broker.dbus.service:Service._reply",
        "Then tell the shade": "broker.broker:Broker._publish",
    },
    "shade.cli": {
        "Lay out the text": "shade.banner.window:BannerWindow._lay_out",
        "Draw": "shade.display.surface:Surface._paint",
    },
}


def run_timed(program, results):
    samples = {stage: [] for stage in STAGES[program]}

    def time_stage(stage, owner, name):
        function = getattr(owner, name)

        def timed(*arguments, **options):
            began = time.thread_time()
            result = function(*arguments, **options)
            samples[stage].append(time.thread_time() - began)
            return result

        setattr(owner, name, timed)

    for stage, path in STAGES[program].items():
        owner, name = f"k230_notifications.{path}".replace(":", ".").rsplit(".", 1)
        time_stage(stage, pkgutil.resolve_name(owner), name)
    pkgutil.resolve_name(f"k230_notifications.{program}:main")(sys.argv[3:])
    with open(results, "w") as file:
        json.dump({stage: statistics.mean(each) for stage, each in samples.items()}, file)


def start(lab, program, *arguments):
    command = (sys.executable, "-m", __spec__.name, program, lab.root / program, *arguments)
    process = lab.spawn(*command, cwd=CHECKOUT, env={"NO_AT_BRIDGE": "1"})
    time.sleep(3)
    return process


def main():
    with lab_in_memory() as lab:
        _, bus = Sway(lab), Bus(lab)
        config = lab.write("broker.toml", "show_previews = true")
        broker = start(lab, "cli", "serve", "--dbus", "--config", config)
        programs = {
            "Broker": ("cli", broker),
            "Shade": ("shade.cli", start(lab, "shade.cli", "run")),
        }
        before = {process: cpu_seconds(process.pid) for _, process in programs.values()}
        with Sender(bus, hears_signals=False) as sender:
            for number in range(COUNT):
                sender.exchange(sender.prepare(number))
                time.sleep(0.2)  # any faster, and the broker would pace the shade
        rows = []
        for name, (program, process) in programs.items():
            whole = (cpu_seconds(process.pid) - before[process]) / COUNT
            process.terminate()
            process.wait()
            stages = json.loads((lab.root / program).read_text())
            stages["All else"] = whole - sum(stages.values())
            rows += [(name, stage, f"{1000 * seconds:.2f}") for stage, seconds in stages.items()]
    report("CPU for one notification, ms.", rows)


if __name__ == "__main__":
    run_timed(*sys.argv[1:3]) if sys.argv[1:] else main()
