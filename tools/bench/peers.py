"""Ours beside the last release, mako, dunst, swaync and fnott: one Sway, bus and sender for all.

Arguments, if any, name the peers to run. $ROUNDS and $SENDS change the size of the run.
"""

import contextlib
import os
import shutil
import socket
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from jeepney import Message, MessageType
from jeepney.low_level import calc_msg_size

from tools.lab import Broker, Bus, Lab, wait_for
from tools.lab.app import NAME, App, notify_call
from tools.lab.probes import cpu_seconds, private_mb
from tools.lab.release import ReleasedLab
from tools.lab.shade import Shade

from .compositor import Compositor
from .figures import idle_wakeups, ratio, report, spread, timed

ROUNDS = int(os.environ.get("ROUNDS", 5))
FEWER_ROUNDS = {"dunst": 2, "swaync": 2, "fnott": 2}  # their bursts take up to a minute
FLOOR, RELEASE = "empty Python", "release"
BIG_MAKO = "mako, our size"
PEERS = ("mako", BIG_MAKO, "dunst", "swaync", "fnott")
# Its banner then covers about as many pixels as ours, and has the app's name as a first line.
OUR_SIZE = (
    *("--font", "Inter 20", "--width", "540", "--height", "300", "--padding", "22"),
    *("--border-radius", "30", "--border-size", "2", "--format", r"%a\n<b>%s</b>\n%b"),
)
SENDS = int(os.environ.get("SENDS", 20))  # of notify-send, in a round
EXPIRY_SECONDS = 1.0
COLUMNS = {
    "reply": ("Notify reply, ms", 1000, 2),
    "pixels": ("To pixels, ms", 1000, 1),
    "cpu": ("CPU each, ms", 1000, 1),
    "alone": ("CPU for one alone, ms", 1000, 1),
    "usual": ("CPU for notify-send, left to expire, ms", 1000, 1),
    "burst": ("Burst of 500, s", 1, 2),
    "idle": ("Idle, MB", 1, 1),
    "after": ("After, MB", 1, 1),
    "wakeups": ("Wake-ups in 5 s", 1, 0),
}


class Sender(App):
    """Encodes before the clock starts and decodes after it stops."""

    def prepare(self, number):
        call = notify_call(
            f"Message {number}", f"Tram {number} leaves at ten past, from the square."
        )
        return call.serialise(serial=next(self.connection.outgoing_serial))

    def exchange(self, request):
        bus = self.connection.sock
        bus.sendall(request)
        while True:
            head = bus.recv(16, socket.MSG_WAITALL)
            message = head + bus.recv(calc_msg_size(head) - len(head), socket.MSG_WAITALL)
            if message[1] != MessageType.signal.value:
                return message


@contextlib.contextmanager
def lab_in_memory():
    """A real runtime folder is in memory, and the journal is kept there."""
    with TemporaryDirectory(dir="/dev/shm") as runtime, Lab(Path(runtime)) as lab:
        yield lab


def start(lab, name):
    if name == FLOOR:
        return [lab.spawn(sys.executable, Path(__file__).with_name("floor.py"))]
    if name in ("ours", RELEASE):
        broker = Broker(lab, pins={}, config="show_previews = true", dbus=True)
        return [broker.process, Shade(lab).process]
    return [lab.spawn("mako", *OUR_SIZE) if name == BIG_MAKO else lab.spawn(name)]


def cpu_for_notify_send(lab, sway, pids):
    """The usual notification: a new connection each time, and a banner that runs its time."""
    cpu = sum(map(cpu_seconds, pids))
    for number in range(SENDS):
        body = f"Tram {number} leaves at ten past, from the square."
        lab.run("notify-send", "-t", int(1000 * EXPIRY_SECONDS), f"Message {number}", body)
        time.sleep(EXPIRY_SECONDS + 0.2)
        sway.settle()
    return (sum(map(cpu_seconds, pids)) - cpu) / SENDS


def measure(lab, sway, bus, name):
    processes = start(lab, name)
    pids, found = [process.pid for process in processes], {}
    bus.wait_for_server()
    with Sender(bus, hears_signals=False) as sender:
        time.sleep(3)
        found["idle"] = sum(map(private_mb, pids))
        found["wakeups"] = idle_wakeups(*pids, seconds=5)
        if name != FLOOR:
            to_pixels(sway, sender, 0)
            sway.settle()
            cpu = sum(map(cpu_seconds, pids))
            found["pixels"] = statistics.median(to_pixels(sway, sender, n) for n in range(1, 21))
            sway.settle()
            found["alone"] = (sum(map(cpu_seconds, pids)) - cpu) / 20
            found["usual"] = cpu_for_notify_send(lab, sway, pids)

        sway.settle()
        requests, replies = [sender.prepare(n) for n in range(64)], []
        cpu = sum(map(cpu_seconds, pids))
        for request in requests:
            replies.append(timed(lambda request=request: sender.exchange(request)))
            time.sleep(max(0, 0.03 - replies[-1]))
        time.sleep(0.3)
        found["cpu"] = (sum(map(cpu_seconds, pids)) - cpu) / 64
        found["reply"] = statistics.median(replies)

        requests, answers = [sender.prepare(n) for n in range(500)], []
        seconds = timed(lambda: answers.extend(map(sender.exchange, requests)))
        time.sleep(1)
        if name in PEERS and processes[0].poll() is not None:
            print(f"{name} exited during a burst, which is left out of its figures.")
        else:
            assert len({Message.from_buffer(answer).body[0] for answer in answers}) == 500
            found |= {"burst": seconds, "after": sum(map(private_mb, pids))}
    for process in processes:
        process.kill()
        process.wait()
    for folder in (lab.runtime / "shell-notifications", lab.root / ".local/state"):
        shutil.rmtree(folder, ignore_errors=True)
    wait_for(lambda: not bus.has_owner(NAME), "the name to be free")
    return found


def to_pixels(sway, sender, number):
    request, replies = sender.prepare(number), []
    sway.settle(0.4)  # so that no server takes it for part of a stream
    seconds = sway.time_to_pixels(lambda: replies.append(sender.exchange(request)))
    sender.close(Message.from_buffer(replies[0]).body[0])
    return seconds


def main():
    programs = {name: name.partition(",")[0] for name in PEERS}
    chosen = set(filter(shutil.which, sys.argv[1:] or programs.values()))
    peers = [RELEASE, *(name for name in PEERS if programs[name] in chosen)]
    figures = {name: defaultdict(list) for name in ("ours", FLOOR, *peers)}
    with lab_in_memory() as lab, ReleasedLab() as released:
        lab.env["NO_AT_BRIDGE"] = "1"
        sway, bus = Compositor(lab), Bus(lab)
        usual, released_paths = lab.env, {key: released.env[key] for key in ("PATH", "PYTHONPATH")}
        for number in range(ROUNDS):
            for name, samples in figures.items():
                if number >= FEWER_ROUNDS.get(name, ROUNDS):
                    continue
                lab.env = usual | (released_paths if name == RELEASE else {})
                for column, value in measure(lab, sway, bus, name).items():
                    samples[column].append(value)
    rows = [["", *(heading for heading, _, _ in COLUMNS.values())]]
    for name, samples in figures.items():
        rows.append([name, *(spread(samples[c], *form) for c, (_, *form) in COLUMNS.items())])
    for name in peers:
        ratios = [ratio(figures["ours"][c], figures[name][c]) for c in list(COLUMNS)[:-1]]
        rows.append([f"ours / {name}", *ratios, ""])
    title = "Broker and shade, previews shown, beside the peers. Median and range of the rounds."
    report(f"{title}\nOurs draws one banner; the others draw a stack.", rows)


if __name__ == "__main__":
    main()
