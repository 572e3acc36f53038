"""A tour of the shade's screens, on which no label may be cut, broken or overlapped."""

import itertools
import re
import sys

import pytest

from tools.lab import Broker, Sway, wait_for
from tools.lab.app import App
from tools.lab.docs import CHECKOUT
from tools.lab.shade import Person, Shade
from tools.lab.triggers import Triggers

SENDERS = "§"  # marks a sender's text, which may be cut short
CLICK, MENU = 0, 1
CHAT = ["inline-reply", "Reply", "read", "Mark the whole conversation as read"]
BODY = f"{SENDERS} The tram leaves at ten past, from the square. I have the tickets."


class Tour:
    """Goes by a screen reader's actions, and scrolls to whatever is out of sight."""

    def __init__(self, lab, bus, size, config):
        self.lab, self.sway = lab, Sway(lab, size=size)
        self.broker = Broker(lab, config='banner_duration = "60s"', dbus=True)
        self.person, self.app = Person(self.sway, bus), App(bus, hears_signals=False)
        audit = f'#!/bin/sh\nexec {sys.executable} -P {CHECKOUT}/tools/lab/layout_audit.py "$@"\n'
        lab.write("audited/k230-shade", audit).chmod(0o755)
        env = {"PATH": f"{lab.root}/audited:{lab.env['PATH']}"}
        self.shade = Shade(lab, config=f"animations = false\n{config}", env=env)

    def see(self, pattern):
        """The first item whose name matches, searching down the page and then up."""
        turns, jiggle = itertools.cycle([2] * 20 + [-2] * 20), itertools.cycle((0, 1))

        def found():
            items = self.person.reader.items()
            if not (item := next((i for i in items if re.search(pattern, i.name)), None)):
                width, height = self.person.pointer.size
                self.person.pointer.move(width * 0.7 + next(jiggle), height * 0.4)
                self.person.pointer.wheel(next(turns))
            return item

        return wait_for(found, f"{pattern!r} on the screen")

    def press(self, pattern, action=CLICK):
        self.person.reader.activate(self.see(pattern), action)

    def faults(self):
        lines = set(re.findall("layout: (.*)", self.lab.log("shade")))
        return sorted(line for line in lines if not re.match(f"cut: .*{SENDERS}", line))

    def visit_the_open_shade(self):
        Triggers(self.lab).remind("--at", "9am", "--every", "day", f"{SENDERS} Water the plants")
        self.shade.order("open")
        self.see("All caught up")
        for _ in range(2):
            self.app.notify(f"{SENDERS} Ana", BODY, app=f"{SENDERS} Chat Desktop", actions=CHAT)
        self.see("Mark the whole")
        self.press("^Reply$")
        self.see("^Reply to")
        self.press("^Back$")
        self.press(": . Ana", MENU)
        self.see("previews$")
        self.press("Snooze for an hour")
        self.see("^Snoozed until")
        self.press("Show now")
        self.press("^Do Not Disturb$", MENU)
        self.press("Until morning")
        self.press("Clear all")
        self.see("dismissed")
        self.press("^Earlier$")
        self.press(": . Ana", MENU)
        self.press("Copy text")
        self.press("^Back$")
        self.press("^Settings$")
        self.press("Chat Desktop")
        self.see("Passes Do Not Disturb")
        self.press("Add quiet hours")
        self.see("Starting on")
        self.press("^Back$")
        self.press("^Back$")
        self.press("^Reminders$")
        self.press("^Date")
        self.press("day 1 ")
        self.see("^23$")
        self.press("^Repeat$")
        self.press("Every other week")
        self.press("Your reminders")
        self.press("Water the plants")
        self.see("Skip the next")


@pytest.mark.parametrize(
    ("size", "config"),
    [("568x1232", "text_size = 200"), ("1232x568", "text_size = 200"), ("568x1232", "zoom = 1.4")],
)
def test_no_label_is_cut(lab, bus, size, config):
    tour = Tour(lab, bus, size, config)
    tour.visit_the_open_shade()
    assert tour.faults() == []
