"""Every part, running, with the ways in and the ways to go wrong."""

import contextlib
import json
import signal
import threading
import time
from collections import Counter

from k230_notifications.wire.errors import BrokerAway, Refused
from k230_notifications.wire.limits import EVENTS, MISSED
from tools.lab import THIS_PROCESS, Broker, Bus, Sway, pin, wait_for
from tools.lab.agent import Agent
from tools.lab.probes import descriptors, private_mb
from tools.lab.shade import Shade, png
from tools.lab.triggers import Triggers

from .ledger import SECRET, names_in

HOUR = 3600
BODY = f"A {SECRET} body 你好 😊"
CHOICES = ["Yes", "No", "Later"]
RULES = '[[rule]]\ncategory = "x-soak.spam"\nblock = true\n'
PARTS = ("broker", "broker", "shade", "triggers", "agent", "bus", "sway", "relay", "ntfy")


class Device:
    """Each door returns whether the event was accepted."""

    def __init__(self, lab, network, ledger):
        self.lab, self.network, self.ledger = lab, network, ledger
        self.relay, self.ntfy = network.relay, network.ntfy
        self.sway, self.bus = Sway(lab), Bus(lab)
        pins = json.dumps({THIS_PROCESS: pin("Soak")})
        lab.write(".config/k230-notifications/trusted.json", pins)
        self.broker, self.shade = Broker(lab, config=RULES, dbus=True), Shade(lab)
        self.triggers, self.agent = Triggers(lab), Agent(lab, 'check = "2s"')
        self.agent.enable(network.to_relay.url, self.relay.token)
        self.agent.wait_until("Active")
        self.picture = str(lab.write("picture.png", png(96, 96, lambda y: bytes([y]) * 288)))
        self.questions = {}  # the relay's event id, by summary
        self.answers = {}  # the owner's, by summary
        self._agent_was_cut_off = False
        self.previews = []
        self.misfortunes = Counter()
        threading.Thread(target=self._watch, daemon=True).start()

    def doors(self, dice):
        often = [self.pinned, self.pinned, self.brief, self.app, self.app, self.stranger, self.push]
        seldom = [self.remind, self.ongoing, self.updated, self.spam]
        return [*dice.choices(often, k=9), dice.choice(seldom), self.question]

    def send(self, door, summary):
        """It may run beside other sends, but not beside an audit."""
        if not door(summary):
            return
        if door == self.spam:
            self.ledger.ended(summary, "blocked")
        else:
            is_prompt = door not in (self.remind, self.push, self.question)
            self.ledger.accepted(summary, is_prompt=is_prompt)

    def pinned(self, summary):
        return self._insist(summary, image=self.picture, actions=["Open"], target=5)

    def brief(self, summary):
        return self._insist(summary, ttl=2, priority="important")

    def ongoing(self, summary):
        return self._insist(summary, priority="critical", ongoing=True)

    def updated(self, summary):
        self._insist(f"{summary}-draft", tag=summary)
        self.ledger.ended(f"{summary}-draft", "replaced")
        return self._insist(summary, tag=summary)

    def spam(self, summary):
        return self._insist(summary, category="x-soak.spam")

    def app(self, summary):
        return self.lab.run("notify-send", "-a", "Chat", summary, BODY, check=False).returncode == 0

    def stranger(self, summary):
        return (
            self.lab.run("k230-notifications", "emit", summary, BODY, check=False).returncode == 0
        )

    def remind(self, summary):
        # It prints the reminder once that is saved, whatever then becomes of the manager.
        return self.triggers.run("remind", "--in", "1s", summary, check=False).stdout

    def push(self, summary):
        return self.network.publish(summary, BODY)

    def question(self, summary):
        asked = {"kind": "input", "request_id": summary, "choices": CHOICES, "text": True}
        self.questions[summary] = self.network.publish(summary, BODY, **asked)
        return True

    def flood(self):
        """More than the missed list holds, so that the broker has to drop some."""
        for number in range(MISSED + EVENTS):
            self.send(self._insist, f"{SECRET}-flood-{number}")
        self.audit()

    def audit(self):
        if self._agent_was_cut_off:
            self._agent_was_cut_off = False
            self.ledger.may_return(self.questions)
        history, gone = self.broker.events(), self.broker.missed()["events"]
        self.ledger.audit(history, gone, self.broker.history(full=True)["dropped"])

    def owner_acts(self, dice):
        self.answer_questions(dice)
        events = [e for e in self.ledger.history if e["summary"] not in self.questions]
        chosen = events if dice.random() < 0.05 else dice.sample(events, min(3, len(events)))
        for event in chosen:
            with contextlib.suppress(Refused):  # it has just left
                self._remove(event)
        for event in dice.sample(events, min(2, len(events))):
            self.broker.request("read", ids=[event["id"]])
            for summary in names_in(event):
                self.ledger.was_read(summary)
        if dice.random() < 0.15:
            self.ledger.shade_opened()
            self._show_shade(dice.uniform(0, 1))

    def answer_questions(self, dice):
        for event in self.ledger.history:
            if (summary := event["summary"]) not in self.questions:
                continue
            index, text = dice.randrange(len(CHOICES) + 1), f"{SECRET} reply {dice.random()}"
            with contextlib.suppress(Refused):  # the agent is not listening yet
                if index < len(CHOICES):
                    self.broker.request("invoke", id=event["id"], index=index)
                    self.answers[summary] = {"choice": CHOICES[index]}
                else:
                    self.broker.request("reply", id=event["id"], text=text)
                    self.answers[summary] = {"text": text}
                self.ledger.ended(summary, "answered")

    def unheard_answers(self):
        """The summaries of the questions whose answer the relay does not have."""
        unheard = []
        for summary, given in self.answers.items():
            outcome = self.network.outcome(self.questions[summary])
            if outcome["status"] == "open":
                unheard.append(summary)
            else:
                assert given.items() <= outcome.items(), f"{summary}: {given} became {outcome}"
        return unheard

    def misfortune(self, dice, *, may_kill):
        name = dice.choice([*PARTS, "folder", "endpoint"])
        time.sleep(dice.uniform(0, 0.05))
        if name == "folder":
            self.misfortunes["folder filled" if self._toggle_filler() else "folder freed"] += 1
        elif name == "endpoint":
            self.misfortunes["endpoint died"] += 1
            self.network.doom_endpoint()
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
        self.ledger.shade_opened()
        self._show_shade(2)
        readings = {name: [] for name in ("broker", "shade", "triggers", "agent")}
        for _ in range(10):
            time.sleep(0.5)
            for name, taken in readings.items():
                pid = getattr(self, name).process.pid
                taken.append((private_mb(pid), descriptors(pid)))
        self.audit()
        return {name: [*map(min, zip(*taken, strict=True))] for name, taken in readings.items()}

    def _remove(self, event):
        (self.broker.withdraw if event["ongoing"] else self.broker.dismiss)(event["id"])
        for summary in names_in(event):
            self.ledger.ended(summary, "withdrawn" if event["ongoing"] else "dismissed")

    def _show_shade(self, seconds):
        self.lab.run("k230-shade", "open")
        time.sleep(seconds)
        self.lab.run("k230-shade", "close")

    def _restart(self, name):
        if name != "shade":
            getattr(self, name).restart()
        if name in ("shade", "sway"):  # no Wayland client outlives its compositor
            self.shade.process.kill()
            self.shade.process.wait()
            self.shade = Shade(self.lab)
        self._agent_was_cut_off |= name in ("agent", "broker")
        self.bus.wait_for_server()

    def _toggle_filler(self):
        filler = self.lab.runtime / "filler"
        if filler.exists():
            filler.unlink()
            return False
        with contextlib.suppress(OSError):
            filler.write_bytes(bytes(33 * 2**20))
        return True

    def _insist(self, summary, ttl=HOUR, **fields):
        def accepted():
            with contextlib.suppress(BrokerAway, Refused):
                return self.broker.emit(summary, BODY, key=summary, ttl=ttl, **fields)

        return wait_for(accepted, "the broker", timeout=120)

    def _watch(self):
        while True:
            with contextlib.suppress(BrokerAway):
                for state in self.broker.watch(events=False):
                    self.previews.append(json.dumps(state))
            time.sleep(0.05)
