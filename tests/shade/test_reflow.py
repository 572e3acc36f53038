"""A tour of the shade's screens, on which no label may be cut, broken or overlapped."""

import itertools
import re
import sys
from datetime import date, timedelta
from functools import partial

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
    """Drives the shade through a screen reader's actions, scrolling to items out of view."""

    def __init__(self, lab, bus, size, config):
        self.lab, self.sway = lab, Sway(lab, size=size)
        self._off_screen = []
        self.broker = Broker(lab, config='banner_duration = "60s"', dbus=True)
        Triggers(lab).remind("--at", "9am", "--every", "day", f"{SENDERS} Water the plants")
        self.person, self.app = Person(self.sway, bus), App(bus, hears_signals=False)
        audit = f'#!/bin/sh\nexec {sys.executable} -P {CHECKOUT}/tools/lab/layout_audit.py "$@"\n'
        lab.write("audited/k230-shade", audit).chmod(0o755)
        env = {"PATH": f"{lab.root}/audited:{lab.env['PATH']}"}
        self.shade = Shade(lab, config=f"animations = false\n{config}", env=env)

    def see(self, pattern):
        """The first item whose name matches, searching down the page and then up."""
        pointer, before, direction = self.person.pointer, None, 1
        jiggle = itertools.cycle((0, 1))  # a new surface hears of the pointer only when it moves

        def found():
            nonlocal before, direction
            items = self.person.reader.items()
            if item := next((each for each in items if re.search(pattern, each.name)), None):
                return item
            if items == before:  # the end of the page
                direction, items = -direction, None
            before = items
            pointer.move(pointer.size[0] * 0.7 + next(jiggle), pointer.size[1] * 0.4)
            pointer.wheel(2 * direction)
            return None

        return wait_for(found, f"{pattern!r} on the screen", timeout=60)

    def see_whole(self, pattern):
        """Find an item on a banner or the glance, and check the fit, since neither can scroll."""
        self.see(pattern)
        height = self.person.pointer.size[1]
        boxes = {
            item.name: item.box for item in self.person.reader.items() if item.role != "window"
        }
        self._off_screen += [
            name for name, (_, y, _, h) in boxes.items() if y < 0 or y + h > height
        ]

    def press(self, pattern, action=CLICK):
        self.person.reader.activate(self.see(pattern), action)

    def faults(self):
        lines = set(re.findall("layout: (.*)", self.lab.log("shade")))
        lines |= {f"off the screen: {name}" for name in self._off_screen}
        return sorted(line for line in lines if not re.match(f"cut: .*{SENDERS}", line))

    def visit_banners_and_the_glance(self):
        notify = partial(self.app.notify, app=f"{SENDERS} Chat Desktop")
        chat = notify(f"{SENDERS} Ana", 3 * BODY, actions=CHAT)
        self.press("New notification")
        self.see_whole("Mark the whole|Show all")
        self.app.close(chat)
        hints = {"value": ("i", 40), "x-canonical-private-synchronous": ("s", "volume")}
        volume = notify(f"{SENDERS} Volume", hints=hints, icon="audio-volume-medium")
        self.see("40%")
        self.app.close(volume)
        answers = ["yes", "Answer", "no", "Decline with a message"]
        call = notify(f"{SENDERS} Ana", actions=answers, category=("s", "call.incoming"))
        self.see_whole("Decline with")
        self.shade.order("glance")
        self.see_whole("Swipe up")
        self.app.close(call)
        self.person.wait_until_gone("Answer")
        self.press("Swipe up")
        self.person.wait_until_gone("Swipe up to leave")

    def visit_the_open_shade(self):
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
        # The calendar also lists this week's past days, which cannot be chosen.
        next_month = date.today().replace(day=1) + timedelta(days=32)
        self.press(f"day 1 {next_month:%B}")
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
    tour.visit_banners_and_the_glance()
    tour.visit_the_open_shade()
    assert f"layout: cut: '{SENDERS}" in lab.log("shade"), "the audit should see a long body cut"
    assert tour.faults() == []
