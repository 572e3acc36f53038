"""The broker alone: memory, idleness, `history` and the command line."""

import os
import sys
import time
import venv

from tools.lab import THIS_PROCESS, Broker, Bus, Lab, Sway, pin
from tools.lab.app import App
from tools.lab.docs import CHECKOUT
from tools.lab.probes import private_mb
from tools.lab.shell import exchange

from .figures import IDLE_SECONDS, idle_wakeups, ratio, report, spread, timed

HISTORY = b'{"operation":"history"}\n'


def history_cost(broker, window):
    empty, full = [], []
    for _ in range(5):
        broker.dismiss_all()
        empty += [timed(lambda: exchange(broker.path, HISTORY)) for _ in range(400)]
        for number in range(64):
            broker.emit(f"Message {number}", "Some words. " * 10, target=window)
        full += [timed(lambda: exchange(broker.path, HISTORY)) for _ in range(400)]
    return ratio(full, empty)


def command_cost(lab):
    """In an environment of its own, where no other package's start-up hook flatters the ratio."""
    venv.create(home := lab.root / "bare")
    python = home / "bin/python"
    site = home / f"lib/python3.{sys.version_info.minor}/site-packages"
    (site / "project.pth").write_text(str(CHECKOUT / "src"))
    script = lab.write("command", "from k230_notifications.cli import main\nmain()")
    commands = {
        "floor": [python, "-c", "import argparse, json, socket"],
        "emit": [python, script, "emit", "Hello"],
        "history": [python, script, "history"],
    }
    samples = {name: [] for name in commands}
    for _ in range(100):
        for name, command in commands.items():
            samples[name].append(timed(lambda command=command: lab.run(*command, timeout=None)))
    return [
        (
            f"`{name}` / bare Python with argparse, json, socket",
            ratio(samples[name], samples["floor"]),
        )
        for name in ("emit", "history")
    ] + [("That Python, ms", spread(samples["floor"], 1000))]


def main():
    with Lab() as lab:
        window, bus = Sway(lab).open_window("target"), Bus(lab)
        broker = Broker(lab, pins={THIS_PROCESS: pin("Bench")}, dbus=True)
        pid = broker.process.pid
        rows = [("`history`, 64 targeted events / none", history_cost(broker, window))]
        rows += command_cost(lab)
        memory = []
        with App(bus, hears_signals=False) as app:
            for _ in range(10):
                for number in range(2500):
                    broker.emit(f"Message {number}", os.urandom(100).hex(), target=window)
                    event_id = app.notify(f"Message {number}", os.urandom(100).hex())
                    exchange(broker.path, HISTORY)
                    broker.dismiss(event_id)
                memory.append(private_mb(pid))
        rows.append(("Private MB, each 10,000 of 100,000 requests", spread(memory)))
        time.sleep(25)  # for the last write to the state folder
        rows.append((f"Wake-ups in {IDLE_SECONDS} s idle, with a full history", idle_wakeups(pid)))
    report("The broker, with D-Bus and Sway.", rows)


if __name__ == "__main__":
    main()
