"""The shade beside the last release's: its start, opening, scrolling, rest and long use."""

import contextlib
import statistics
import sys
import time
from collections import defaultdict

from k230_notifications.shade import control
from tools.lab import Broker, Bus, Sway
from tools.lab.app import App
from tools.lab.pointer import Pointer
from tools.lab.probes import cpu_seconds, private_mb
from tools.lab.release import LABS
from tools.lab.shade import Shade

from .compositor import Compositor
from .figures import IDLE_SECONDS, idle_wakeups, percentile, ratio, report, spread, timed

BODY = "The tram leaves at ten past, from the square. I have the tickets, so just bring a coat."
ROUNDS = 3
STARTS = 21
FRAMES = 150
# It repaints the whole terminal 25 times a second.
ANIMATION = """
import itertools, time
for colour in itertools.cycle(range(41, 47)):
    print(f"\\033[{colour}m\\033[2J", end="", flush=True)
    time.sleep(0.04)
"""
ROWS = {
    "start": ("From starting to ready, ms", 1000, 0),
    "start_cpu": ("CPU for that, ms", 1000, 0),
    "idle": ("The idle shade after one banner, private MB", 1, 1),
    "first": ("First opening, ms", 1000, 0),
    "later": ("Later openings, ms", 1000, 0),
    "frame": ("From a drag's movement to its frame, ms", 1000, 1),
    "worst": ("Its 95th percentile, ms", 1000, 1),
    "scroll": ("CPU of the shade and Sway for a scroll frame, ms", 1000, 2),
    "fullscreen": ("Sway's CPU for a fullscreen app, as a multiple of that with no shade", 1, 2),
    "memory": ("Broker and shade after 5,000, private MB", 1, 1),
    "wakeups": (f"Their wake-ups in {IDLE_SECONDS} s idle", 1, 0),
}


def order(lab, word):
    """Without the cost of starting a command."""
    control.send(word, lab.socket)


def start_broker(lab):
    lab.env["NO_AT_BRIDGE"] = "1"
    return Bus(lab), Broker(lab, pins={}, config="show_previews = true", dbus=True)


def send(bus, count, pause=0.0):
    with App(bus, hears_signals=False) as app:
        for number in range(count):
            app.notify(f"Message {number}", BODY, app=f"App {number % 32}", icon="mail-unread")
            time.sleep(pause)


def drag_through(sway, step):
    """Ten drags up the list. `step` is given each movement to make."""
    pointer = Pointer(sway)
    for _ in range(10):
        pointer.down(284, 1050)
        pointer.move(284, 1000)
        time.sleep(0.2)
        for y in range(970, 200, -30):
            yield step(lambda y=y: pointer.move(284, y, 1000))
        pointer.up()


def starts(figures):
    """The two shades take turns start by start, since the machine's speed drifts within seconds."""
    with contextlib.ExitStack() as stack:
        running = {}
        for name, new_lab in LABS.items():
            lab = stack.enter_context(new_lab())
            _, (bus, _) = Sway(lab), start_broker(lab)
            running[name] = bus, Shade(lab)  # this first start fills Fontconfig's cache
        for _ in range(STARTS):
            for name, (_, shade) in running.items():
                shade.kill()
                figures[name]["start"].append(timed(shade.start))
                figures[name]["start_cpu"].append(cpu_seconds(shade.process.pid))
                time.sleep(0.1)  # so that its first frame is not drawn in the other's turn
        for bus, _ in running.values():
            send(bus, 1)
        time.sleep(10)
        for name, (_, shade) in running.items():
            figures[name]["idle"].append(private_mb(shade.process.pid))


def delays(lab):
    sway, (bus, broker) = Compositor(lab), start_broker(lab)
    # Taking the mark away would be the first frame of an opening, before any card.
    pids = broker.process.pid, Shade(lab, config="unread_mark = false").process.pid
    send(bus, 64)
    broker.request("hide")

    def opening():
        order(lab, "close")
        sway.settle(0.3)
        return sway.time_to_pixels(lambda: order(lab, "open"))

    first, *later = (opening() for _ in range(11))
    frames = list(drag_through(sway, lambda move: sway.time_to_pixels(move, pause=0.04)))
    for _ in range(10):
        order(lab, "close")
        send(bus, 400, pause=0.005)
        order(lab, "open")
        send(bus, 100, pause=0.005)
    order(lab, "close")
    time.sleep(20)  # GLib's and Pango's helper threads linger for 15 s
    found = {"first": first, "later": statistics.median(later), "frame": statistics.median(frames)}
    found |= {"worst": percentile(frames, 95), "memory": sum(map(private_mb, pids))}
    return found | {"wakeups": idle_wakeups(*pids)}


def costs(lab):
    """On a Sway that logs nothing, since its own time counts here."""
    sway, (bus, broker) = Sway(lab), start_broker(lab)
    send(bus, 64)  # they stay unread, so the mark is on
    broker.request("hide")
    sway.open_window("animation", sys.executable, "-c", ANIMATION)
    sway.command("fullscreen enable")

    def sways_share():
        time.sleep(1)
        before = cpu_seconds(sway.process.pid)
        time.sleep(0.04 * FRAMES)
        return cpu_seconds(sway.process.pid) - before

    alone = sways_share()
    pids = sway.process.pid, Shade(lab).process.pid
    fullscreen = sways_share() / alone
    sway.command("kill")
    order(lab, "open")
    time.sleep(2)

    def cost_of(move):
        before = sum(map(cpu_seconds, pids))
        move()
        time.sleep(0.04)
        return sum(map(cpu_seconds, pids)) - before

    return {"fullscreen": fullscreen, "scroll": statistics.mean(drag_through(sway, cost_of))}


def main():
    figures = {name: defaultdict(list) for name in LABS}
    starts(figures)
    for measure in (delays, *[costs] * ROUNDS):
        for name, new_lab in LABS.items():
            with new_lab() as lab:
                for row, value in measure(lab).items():
                    figures[name][row].append(value)
    old, new = figures.values()
    rows = [("", *LABS, "ratio")]
    for row, (title, *form) in ROWS.items():
        change = ratio(new[row], old[row]) if all(old[row]) else ""
        rows.append((title, spread(old[row], *form), spread(new[row], *form), change))
    report("The shade, with 64 cards and no touchscreen.", rows)


if __name__ == "__main__":
    main()
