"""Every part, running, with the ways in and the ways to go wrong."""

import contextlib
import json
import signal
import threading
import time
from collections import Counter

from k230_notifications.shade import control
from k230_notifications.wire.errors import BrokerAway, Refused
from tests.bench.probes import descriptors, private_mb
from tests.lab import THIS_PROCESS, Broker, Bus, Sway, pin, wait_for
from tests.lab.agent import Agent
from tests.lab.ntfy import Ntfy
from tests.lab.relay import Relay
from tests.lab.shade import Shade, png
from tests.lab.triggers import Triggers

from .ledger import SECRET

HOUR = 3600
BODY = f"A {SECRET} body 你好 😊"


class Device:
    """Each door returns the event's ttl if it was accepted, and None if not."""

    def __init__(self, lab):
        self.lab = lab
        self.sway, self.bus = Sway(lab), Bus(lab)
        pins = json.dumps({THIS_PROCESS: pin("Soak")})
        lab.write(".config/k230-notifications/trusted.json", pins)
        self.broker, self.shade = Broker(lab, dbus=True), Shade(lab)
        self.triggers, self.agent = Triggers(lab), Agent(lab)
        self.relay = Relay(lab, Ntfy(lab).url)
        self.agent.enable(self.relay.url, self.relay.token)
        self.agent.wait_until("Active")
        self.picture = str(lab.write("picture.png", png(96, 96, lambda y: bytes([y]) * 288)))
        self.previews = []
        self.misfortunes = Counter()
        threading.Thread(target=self._watch, daemon=True).start()

    def doors(self, dice):
        often = [self.pinned, self.pinned, self.brief, self.app, self.app, self.stranger, self.push]
        return dice.choices(often, k=10) + dice.sample([self.remind, self.ongoing, self.app], 1)

    def pinned(self, summary):
        return self._insist(summary, HOUR, image=self.picture, actions=["Open"], target=5)

    def brief(self, summary):
        return self._insist(summary, 2, priority="important")

    def ongoing(self, summary):
        return self._insist(summary, HOUR, priority="critical", ongoing=True)

    def app(self, summary):
        sent = self.lab.run("notify-send", "-a", "Chat", summary, BODY, check=False)
        return HOUR if sent.returncode == 0 else None

    def stranger(self, summary):
        sent = self.lab.run("k230-notifications", "emit", summary, BODY, check=False)
        return HOUR if sent.returncode == 0 else None

    def remind(self, summary):
        # It prints the reminder once that is saved, whatever then becomes of the manager.
        added = self.triggers.run("remind", "--in", "1s", summary, check=False)
        return HOUR if added.stdout else None

    def push(self, summary):
        self.relay.publish(summary, BODY)
        return HOUR

    def owner_acts(self, dice, events):
        """Returns the ids that it removed."""
        control.send(dice.choice(["open", "close", "close"]), self.lab.socket)
        chosen = events if dice.random() < 0.08 else dice.sample(events, min(3, len(events)))
        for event in chosen:
            with contextlib.suppress(Refused):  # it has just expired
                (self.broker.withdraw if event["ongoing"] else self.broker.dismiss)(event["id"])
        return {event["id"] for event in chosen}

    def misfortune(self, dice, *, may_kill):
        name = dice.choice(["broker", "broker", "shade", "triggers", "bus", "sway", "folder"])
        time.sleep(dice.uniform(0, 0.05))
        if name == "folder":
            self.misfortunes["folder filled" if self._toggle_filler() else "folder freed"] += 1
        elif may_kill and dice.random() < 0.5:
            self.misfortunes[f"{name} killed"] += 1
            self._restart(name)
        else:
            self.misfortunes[f"{name} frozen"] += 1
            process = getattr(self, name).process
            process.send_signal(signal.SIGSTOP)
            time.sleep(dice.choice([0.1, 0.3, 2.5]))
            process.send_signal(signal.SIGCONT)

    def costs_at_rest(self):
        """The least of a few readings after the shade has closed, since work in flight costs."""
        control.send("open", self.lab.socket)
        time.sleep(2)
        control.send("close", self.lab.socket)
        readings = {name: [] for name in ("broker", "shade", "triggers", "agent")}
        for _ in range(10):
            time.sleep(0.5)
            for name, taken in readings.items():
                pid = getattr(self, name).process.pid
                taken.append((private_mb(pid), descriptors(pid)))
        return {name: [*map(min, zip(*taken, strict=True))] for name, taken in readings.items()}

    def _restart(self, name):
        if name != "shade":
            getattr(self, name).restart()
        if name in ("shade", "sway"):  # no Wayland client outlives its compositor
            self.shade.process.kill()
            self.shade.process.wait()
            self.shade = Shade(self.lab)
        self.bus.wait_for_server()

    def _toggle_filler(self):
        filler = self.lab.runtime / "filler"
        if filler.exists():
            filler.unlink()
            return False
        with contextlib.suppress(OSError):
            filler.write_bytes(bytes(33 * 2**20))
        return True

    def _insist(self, summary, ttl, **fields):
        def accepted():
            with contextlib.suppress(BrokerAway, Refused):
                return self.broker.emit(summary, BODY, key=summary, ttl=ttl, **fields)

        wait_for(accepted, "the broker", timeout=120)
        return ttl

    def _watch(self):
        while True:
            with contextlib.suppress(BrokerAway):
                for state in self.broker.watch(events=False):
                    self.previews.append(json.dumps(state))
            time.sleep(0.05)
