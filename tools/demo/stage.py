"""The session that the demo's parts share."""

import json
import os
from pathlib import Path

from k230_notifications.cli.terminal import history_table
from tools.lab import Broker, Bus, PinnedSender, Sway, pin
from tools.lab.sway import HEADLESS


class Stage:
    def __init__(self, lab):
        self.lab = lab
        self.output = Path(os.environ["K230_OUTPUT"])
        desktop = Path(
            os.environ.get("XDG_RUNTIME_DIR", "/"), os.environ.get("WAYLAND_DISPLAY", "")
        )
        self.windowed = os.access(desktop, os.W_OK) and desktop.is_socket() and os.isatty(0)
        nested = {"WLR_BACKENDS": "wayland", "WAYLAND_DISPLAY": str(desktop)}
        self.sway = Sway(
            lab, config="default_border none", backend=HEADLESS | (nested if self.windowed else {})
        )
        self.bus = Bus(lab)
        self.mailer = PinnedSender(lab)
        # In the usual place, so that the broker also pins the triggers and the push agent.
        pins = {self.mailer.path: pin("Mail", "mail-unread")}
        lab.write(".config/k230-notifications/trusted.json", json.dumps(pins))
        self.broker = Broker(lab, dbus=True)

    def say(self, text):
        print(f"\n== {text}", flush=True)

    def command(self, *words, **options):
        print("$", *(f"'{word}'" if " " in word else word for word in words), flush=True)
        print(self.lab.run(*words, **options).stdout, end="", flush=True)

    def await_card(self, summary):
        self.broker.await_event(summary)
        print(history_table(self.broker.history(full=True), 100), flush=True)
