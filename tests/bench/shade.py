"""Opening and scrolling with 64 cards, and what is left after 5,000 notifications."""

import time

from k230_notifications.shade import control
from tests.lab import Broker, Bus, Lab
from tests.lab.app import App
from tests.lab.pointer import Pointer
from tests.lab.shade import Shade

from .compositor import Compositor
from .figures import IDLE_SECONDS, idle_wakeups, percentile, report, spread
from .probes import private_mb

BODY = "The tram leaves at ten past, from the square. I have the tickets, so just bring a coat."


def send(app, count, pause=0.0):
    for number in range(count):
        app.notify(f"Message {number}", BODY, app=f"App {number % 32}", icon="mail-unread")
        time.sleep(pause)


def opening(lab, sway):
    control.send("close", lab.socket)
    sway.settle(0.3)
    return sway.time_to_pixels(lambda: control.send("open", lab.socket))


def scrolling(sway):
    """From each movement of a dragging pointer to the frame that shows it."""
    pointer, frames = Pointer(sway), []
    for _ in range(10):
        pointer.down(284, 1050)
        pointer.move(284, 1000)
        sway.settle()
        for y in range(970, 200, -30):
            frames.append(sway.time_to_pixels(lambda y=y: pointer.move(284, y, 1000), pause=0.04))
        pointer.up()
    return frames


def main():
    with Lab() as lab:
        lab.env["NO_AT_BRIDGE"] = "1"
        sway, bus = Compositor(lab), Bus(lab)
        broker = Broker(lab, pins={}, config="show_previews = true", dbus=True)
        pids = broker.process.pid, Shade(lab).process.pid
        with App(bus, hears_signals=False) as app:
            send(app, 64)
            broker.request("hide")
            first, *later = (opening(lab, sway) for _ in range(11))
            frames = scrolling(sway)
            for _ in range(10):
                control.send("close", lab.socket)
                send(app, 400, pause=0.005)
                control.send("open", lab.socket)
                send(app, 100, pause=0.005)
        control.send("close", lab.socket)
        time.sleep(20)  # GLib's and Pango's helper threads linger for 15 s
        rows = [
            ("First opening, ms", f"{1000 * first:.0f}"),
            ("Later openings, ms", spread(later, 1000, 0)),
            ("Scroll frame, ms", spread(frames, 1000)),
            ("Its 95th percentile, ms", f"{1000 * percentile(frames, 95):.1f}"),
            ("Broker and shade after 5,000, private MB", f"{sum(map(private_mb, pids)):.1f}"),
            (f"Their wake-ups in {IDLE_SECONDS} s idle", idle_wakeups(*pids)),
        ]
    report("The shade, with 64 cards.", rows)


if __name__ == "__main__":
    main()
