"""Ours beside the last release, mako, dunst, swaync and fnott.

A round starts every server, and they then take turns at each kind of work. Figures that are
compared are thus taken seconds apart, which matters because a virtual machine's speed drifts.

Arguments, if any, name the peers to run. $ROUNDS and $SENDS change the size of the run.
"""

import contextlib
import math
import os
import shutil
import socket
import statistics
import sys
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from jeepney import Message, MessageType
from jeepney.low_level import calc_msg_size

from tools.lab import Broker, Bus, Lab
from tools.lab.app import App, notify_call
from tools.lab.probes import cpu_seconds, private_mb, wakeups
from tools.lab.release import ReleasedLab
from tools.lab.shade import Shade

from .compositor import Compositor
from .figures import ratio, report, spread, timed

ROUNDS = int(os.environ.get("ROUNDS", 3))
BUSY_ROUNDS = 5 * ROUNDS  # a stream and a burst are brief, so one sample of each is noisy
FEWER_ROUNDS = {"dunst": 2, "swaync": 2, "fnott": 2}  # their bursts take up to a minute
OURS, FLOOR, RELEASE = "ours", "empty Python", "release"
BIG_MAKO = "mako, our size"
PEERS = (BIG_MAKO, "mako", "dunst", "swaync", "fnott")
# Its banner then covers about as many pixels as ours, and has the app's name as a first line.
OUR_SIZE = (
    *("--font", "Inter 20", "--width", "540", "--height", "300", "--padding", "22"),
    *("--border-radius", "30", "--border-size", "2", "--format", r"%a\n<b>%s</b>\n%b"),
)
SENDS = int(os.environ.get("SENDS", 20))  # of notify-send, in a round
ALONE, STREAM, BURST = 20, 64, 500  # calls in a round
EXPIRY_SECONDS = 1.0
DEFERRED_SECONDS = 20  # we save to disk up to this long after a call, and that work counts too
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


def wording(number):
    return f"Message {number}", f"Tram {number} leaves at ten past, from the square."


class Sender(App):
    """Encodes before the clock starts and decodes after it stops."""

    def prepare(self, number):
        call = notify_call(*wording(number))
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


class Server:
    """One notification server on a Sway and a bus of its own, and a sender connected to it."""

    def __init__(self, stack, name, environment):
        self.name, self.found = name, {}
        self.lab = lab = stack.enter_context(lab_in_memory())
        lab.env |= {"NO_AT_BRIDGE": "1", **environment}
        self.sway, bus = Compositor(lab), Bus(lab)
        self.processes = start(lab, name)
        self.pids = [process.pid for process in self.processes]
        bus.wait_for_server()
        self.sender = stack.enter_context(Sender(bus, hears_signals=False))

    def cpu(self):
        return sum(map(cpu_seconds, self.pids))

    def memory(self):
        return sum(map(private_mb, self.pids))

    def wakeups(self):
        return sum(map(wakeups, self.pids))

    def send_and_close(self, number):
        """Return the seconds from sending one notification to its pixels."""
        request, replies = self.sender.prepare(number), []
        self.sway.settle(0.4)  # so that no server takes it for part of a stream
        seconds = self.sway.time_to_pixels(lambda: replies.append(self.sender.exchange(request)))
        self.sender.close(Message.from_buffer(replies[0]).body[0])
        return seconds

    def send_alone(self):
        self.found["pixels"] = statistics.median(map(self.send_and_close, range(ALONE)))

    def notify_send(self, number):
        """Send the usual notification: on a new connection, with a banner that runs its time."""
        self.lab.run("notify-send", "-t", int(1000 * EXPIRY_SECONDS), *wording(number))
        time.sleep(EXPIRY_SECONDS + 0.2)
        self.sway.settle()

    def send_as_usual(self):
        for number in range(SENDS):
            self.notify_send(number)

    def send_stream(self):
        requests, replies, cpu = [self.sender.prepare(n) for n in range(STREAM)], [], self.cpu()
        for request in requests:
            replies.append(timed(partial(self.sender.exchange, request)))
            time.sleep(max(0, 0.03 - replies[-1]))
        time.sleep(0.3)
        self.found |= {"cpu": (self.cpu() - cpu) / STREAM, "reply": statistics.median(replies)}

    def send_burst(self):
        requests, answers = [self.sender.prepare(n) for n in range(BURST)], []
        seconds = timed(lambda: answers.extend(map(self.sender.exchange, requests)))
        time.sleep(1)
        if self.name in PEERS and self.processes[0].poll() is not None:
            print(f"{self.name} exited during a burst, which is left out of its figures.")
        else:
            assert len({Message.from_buffer(answer).body[0] for answer in answers}) == BURST
            self.found |= {"burst": seconds, "after": self.memory()}

    def stop(self):
        for process in self.processes:
            process.kill()


def start(lab, name):
    if name == FLOOR:
        return [lab.spawn(sys.executable, Path(__file__).with_name("floor.py"))]
    if name in (OURS, RELEASE):
        broker = Broker(lab, pins={}, config="show_previews = true", dbus=True)
        return [broker.process, Shade(lab).process]
    return [lab.spawn("mako", *OUR_SIZE) if name == BIG_MAKO else lab.spawn(name)]


def measure_cpu(servers, column, send, count):
    """Have each server do the work in turn, and find its CPU time for each of `count` calls."""
    before = [server.cpu() for server in servers]
    for server in servers:
        send(server)
    time.sleep(DEFERRED_SECONDS)
    for server, cpu in zip(servers, before, strict=True):
        server.found[column] = (server.cpu() - cpu) / count


def quiet_round(servers):
    """Measure the servers at rest, and then with one notification at a time."""
    before = [server.wakeups() for server in servers]
    time.sleep(5)
    for server, count in zip(servers, before, strict=True):
        server.found |= {"idle": server.memory(), "wakeups": server.wakeups() - count}
    drawing = [server for server in servers if server.name != FLOOR]
    for server in drawing:  # so that what happens only once, such as loading fonts, is left out
        server.send_and_close(1234567890)
        server.notify_send(0)
    time.sleep(DEFERRED_SECONDS)
    measure_cpu(drawing, "alone", Server.send_alone, ALONE)
    measure_cpu(drawing, "usual", Server.send_as_usual, SENDS)


def busy_round(servers):
    for server in servers:
        server.send_stream()
        server.send_burst()
        server.stop()  # or its stack of banners would expire during another server's turn


def main():
    programs = {name: name.partition(",")[0] for name in PEERS}
    chosen = set(filter(shutil.which, sys.argv[1:] or programs.values()))
    peers = [name for name in PEERS if programs[name] in chosen]
    # Our turn lies between those of the two servers that our targets name.
    figures = {name: defaultdict(list) for name in (RELEASE, OURS, *peers, FLOOR)}
    rounds = [*enumerate([quiet_round] * ROUNDS), *enumerate([busy_round] * BUSY_ROUNDS)]
    with ReleasedLab() as released:
        environments = {RELEASE: {key: released.env[key] for key in ("PATH", "PYTHONPATH")}}
        for number, run_round in rounds:
            names = [name for name in figures if number < FEWER_ROUNDS.get(name, math.inf)]
            with contextlib.ExitStack() as stack:
                servers = [Server(stack, name, environments.get(name, {})) for name in names]
                time.sleep(3)
                run_round(servers)
            for server in servers:
                for column, value in server.found.items():
                    figures[server.name][column].append(value)
    rows = [["", *(heading for heading, _, _ in COLUMNS.values())]]
    for name, samples in figures.items():
        rows.append([name, *(spread(samples[c], *form) for c, (_, *form) in COLUMNS.items())])
    for name in (RELEASE, *peers):
        ratios = [ratio(figures[OURS][c], figures[name][c]) for c in list(COLUMNS)[:-1]]
        rows.append([f"ours / {name}", *ratios, ""])
    title = "Broker and shade, previews shown, beside the peers. Median and range of the rounds."
    report(f"{title}\nOurs draws one banner; the others draw a stack.", rows)


if __name__ == "__main__":
    main()
