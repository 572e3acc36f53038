"""Every part, running, with the ways in and the ways to go wrong."""

import contextlib
import json
import signal
import threading
import time
from collections import Counter

from k230_notifications.wire.errors import BrokerAway, Refused
from k230_notifications.wire.limits import EARLIER, EVENTS, WAITING
from tools.lab import THIS_PROCESS, Broker, Bus, Sway, pin, wait_for
from tools.lab.agent import Agent
from tools.lab.connector import App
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
        assert self.broker.request("whoami")["source_id"] == "soak"
        push = f'check = "2s"\ndistributor = true\npush_service = "{network.to_ntfy.url}"'
        self.triggers, self.agent = Triggers(lab), Agent(lab, push)
        self.agent.enable(network.to_relay.url, self.relay.token)
        self.agent.wait_until("Active", direct=network.is_direct)
        self.chat = App(lab, self.bus)
        self.chat.install()
        self.chat.register()
        wait_for(self.chat.endpoints, "the app's endpoint")
        self.app_messages = set()
        self.picture = lab.write("picture.png", png(96, 96, lambda y: bytes([y]) * 288))
        self.pictures = {}  # the relay's event id, by summary
        self.pictures_shown = set()
        self._pictures_excused = set()  # the runtime folder was too full to take them
        self.questions = {}  # the relay's event id, by summary
        self.answers = {}  # the owner's, by summary
        self.evicted_questions = set()
        self._waiting = set()  # questions, reminders and snoozed cards, until seen in Earlier
        self._filler = lab.runtime / "filler"
        self.previews = []
        self.misfortunes = Counter()
        threading.Thread(target=self._watch, daemon=True).start()

    def doors(self, dice):
        often = [self.pinned, self.pinned, self.brief, self.app, self.app, self.stranger, self.push]
        seldom = [self.remind, self.ongoing, self.updated, self.spam, self.pushed_picture]
        return [*dice.choices(often, k=9), dice.choice(seldom), self.question, self.for_app]

    def send(self, door, summary):
        """It may run beside other sends, but not beside an audit."""
        if not door(summary):
            return
        if door == self.spam:
            self.ledger.erased(summary, "blocked")
        else:
            is_prompt = door not in (self.remind, self.push, self.pushed_picture, self.question)
            self.ledger.accepted(summary, is_prompt=is_prompt)

    def pinned(self, summary):
        return self._insist(summary, image=str(self.picture), actions=["Open"], target=5)

    def brief(self, summary):
        return self._insist(summary, ttl=2, priority="important")

    def ongoing(self, summary):
        return self._insist(summary, priority="critical", ongoing=True)

    def updated(self, summary):
        self._insist(f"{summary}-draft", tag=summary)
        self.ledger.accepted(f"{summary}-draft", is_prompt=True)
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
        self._waiting.add(summary)
        # It prints the reminder once that is saved, whatever then becomes of the manager.
        return self.triggers.run("remind", "--in", "1s", summary, check=False).stdout

    def push(self, summary):
        return self.network.publish(summary, BODY)

    def pushed_picture(self, summary):
        self.pictures[summary] = self.network.publish_picture(summary, self.picture.read_bytes())
        return True

    def for_app(self, summary):
        """It goes to an app through the distributor, and so is no event."""
        self.network.post(self.chat.endpoints()[-1], summary.encode())
        self.app_messages.add(summary.encode())

    def question(self, summary):
        asked = {"kind": "input", "request_id": summary, "choices": CHOICES, "text": True}
        self._waiting.add(summary)
        self.questions[summary] = self.network.publish(summary, BODY, **asked)
        return True

    def flood(self):
        """More than Earlier holds, so that the broker has to drop some."""
        for number in range(EARLIER + EVENTS):
            self.send(self._flooding, f"{SECRET}-flood-{number}")
        self.audit()

    def audit(self):
        self.ledger.audit(self.broker.history(full=True), self.broker.earlier())
        for event in self.ledger.history:
            if event["summary"] in self.pictures and event["image"]:
                self.pictures_shown.add(event["summary"])
        self._audit_questions()

    def open_questions(self):
        return self.questions.keys() - self.answers.keys() - self.evicted_questions

    def cards_without_their_picture(self):
        summaries = {event["summary"] for event in self.ledger.history}
        return summaries & self.pictures.keys() - self.pictures_shown - self._pictures_excused

    def owner_acts(self, dice):
        """What is read is decided at random, since that must never decide what is kept."""
        self.answer_questions(dice)
        awaited = self.questions.keys() | self.cards_without_their_picture()
        events = [event for event in self.ledger.history if event["summary"] not in awaited]
        chosen = events if dice.random() < 0.05 else dice.sample(events, min(3, len(events)))
        for event in chosen:
            with contextlib.suppress(Refused):  # it has just left
                self._remove(event, dice)
        known = self.ledger.history + self.ledger.earlier
        self.broker.request(
            "read", ids=[each["id"] for each in dice.sample(known, min(4, len(known)))]
        )
        if self.ledger.earlier and dice.random() < 0.2:
            entry = dice.choice(self.ledger.earlier)
            self.broker.request("clear-earlier", ids=[entry["id"]])
            self._note_erased(entry, "cleared")
        if dice.random() < 0.15:
            self._show_shade(dice.uniform(0, 1))

    def answer_questions(self, dice):
        for event in self.ledger.history:
            if (summary := event["summary"]) not in self.questions or summary in self.answers:
                continue
            index, text = dice.randrange(len(CHOICES) + 1), f"{SECRET} reply {dice.random()}"
            with contextlib.suppress(Refused):  # it has just left
                if index < len(CHOICES):
                    self.broker.request("invoke", id=event["id"], index=index)
                    self.answers[summary] = {"choice": CHOICES[index]}
                else:
                    self.broker.request("reply", id=event["id"], text=text)
                    self.answers[summary] = {"text": text}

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
            self.misfortunes["hints cut off"] += 1
            self.network.cut_off_hints()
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
        self._show_shade(2)
        self.triggers.rest()
        readings = {name: [] for name in ("broker", "shade", "triggers", "agent")}
        for _ in range(10):
            time.sleep(0.5)
            for name, taken in readings.items():
                pid = getattr(self, name).process.pid
                taken.append((private_mb(pid), descriptors(pid)))
        self.audit()
        return {name: [*map(min, zip(*taken, strict=True))] for name, taken in readings.items()}

    def _audit_questions(self):
        """A question may leave unanswered only for Earlier, and only if too many cards wait.

        Snoozes fill the places in a long run. The entry need not be missed, since the shade may
        have shown the card. `_waiting` can only overcount, so timing cannot fail the check.
        """
        still_open, waiting = self.open_questions(), len(self._waiting)
        for entry in self.ledger.earlier:
            if entry["summary"] in still_open:
                is_crowded_out = entry["ending"] == "evicted" and waiting > WAITING
                assert is_crowded_out, f"ended unanswered, with {waiting} cards waiting: {entry}"
                self.evicted_questions.add(entry["summary"])
            self._waiting.difference_update(names_in(entry))

    def _remove(self, event, dice):
        if event["ongoing"]:
            self.broker.withdraw(event["id"])
            self._note_erased(event, "withdrawn")
        elif dice.random() < 0.1:
            self.broker.request("snooze", id=event["id"], seconds=HOUR)
            self._waiting.update(names_in(event) or [event["id"]])
        else:
            self.broker.dismiss(event["id"])

    def _note_erased(self, event, how):
        for summary in names_in(event):
            self.ledger.erased(summary, how)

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
        self.bus.wait_for_server()

    def free_folder(self):
        """Returns whether the runtime folder had been filled."""
        if was_full := self._filler.exists():
            self._pictures_excused |= self.pictures.keys()
            self._filler.unlink()
        return was_full

    def _toggle_filler(self):
        if self.free_folder():
            return False
        with contextlib.suppress(OSError):
            self._filler.write_bytes(bytes(33 * 2**20))
        return True

    def _flooding(self, summary):
        return self._insist(summary, subsource={"id": "flood", "name": "Flood"})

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
