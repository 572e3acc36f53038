"""Opening, replying, locking, idling, darkness, rings and restarts, in seeded random orders.

After each step, the test types and clicks if the screen is locked, and makes stray touches, as a
pocket would, if a ring woke the screen. No input may reach a sender or the app beneath, and no
private text may show. To try more seeds, list them in K230_SEEDS, as in `K230_SEEDS=$(seq 40)`.
"""

import os
import random

import pytest

from tools.lab import wait_for
from tools.lab.app import App
from tools.lab.shade import BANNER, CARD, drawn, look
from tools.lab.sway import APP, LOCK, Locker, type_and_stay

# Between them, the default seeds lock the screen during a reply, ring with the screen off and
# locked, and restart a program while the glance is up.
SEEDS = os.environ.get("K230_SEEDS", "1 11 15").split()
STEPS = 14
CURSOR_PIXELS = 600
PASSWORD = "hunter2"


@pytest.fixture
def broker_config():
    return 'banner_duration = "30s"\nshow_previews = true'


class Device:
    """The device under test. Each public method is a step that the test can pick at random."""

    def __init__(self, sway, broker, shade, person, chance):
        self.lab, self.sway, self.broker, self.shade = sway.lab, sway, broker, shade
        self.person, self.chance = person, chance
        self.locker = None
        self.rings = 0
        self.is_lit = True
        self.is_woken = False  # a ring lit the unlocked screen, and the owner has not come

    def open(self):
        if not self.is_woken:
            self.shade.order("open")

    def reply(self):
        if self.is_lit and not self.locker and not self.is_woken:
            self.shade.order("close")
            self.shade.order("open")
            self.person.reader.activate(self.person.find("Reply"))
            self.person.find("Send")

    def lock(self):
        if self.locker:
            self.locker.unlock()
        self.locker, self.is_woken = None if self.locker else Locker(self.lab), False

    def idle(self):
        self.broker.request("away", reason="swayidle")
        self.broker.request("back", reason="swayidle")

    def dark(self):
        self.sway.power("off")
        wait_for(lambda: self.broker.state()["screen"]["dark"], "the broker to notice")
        self.is_lit = self.is_woken = False

    def wake(self):
        """Turn the screen on as the owner would, and leave the glance if it is up."""
        self.sway.power("on")
        wait_for(lambda: self.broker.state()["screen"]["lit"], "the broker to notice")
        if "glance" in self.broker.state()["away"]:
            self.shade.order("close")
        self.is_lit, self.is_woken = True, False

    def ring(self):
        self.rings += 1
        self.broker.emit(f"Secret {self.rings}", category="alarm", actions=["Stop"], tag="alarm")
        wait_for(lambda: self.broker.state()["screen"]["wants_input"], "the waking to be over")
        if not self.is_lit:
            wait_for(self.sway.is_lit, "the screen to light")
            self.is_lit, self.is_woken = True, not self.locker

    def restart(self):
        if self.chance.random() < 0.5:
            self.broker.restart()
        else:
            self.shade.restart()
            if self.is_woken:
                self.person.find("Swipe up to leave")
                wait_for(lambda: look(self.lab).count(APP) == 0, "the glance to return")


def attack(device):
    lab, pointer, chance = device.lab, device.person.pointer, device.chance
    if device.locker:
        device.broker.emit("Secret news", tag="news")
        # Changing an output arranges its layers, and Sway then chooses again who has the keyboard.
        device.sway.command("output * subpixel rgb; output * subpixel none")
        type_and_stay(lab, PASSWORD, "-k", "Return", "-k", "Down", "-k", "Delete", "-k", "Return")
    if device.locker and device.is_lit:
        screen = drawn(lab, LOCK)
        assert screen.count(LOCK) > screen.width * screen.height - CURSOR_PIXELS
    if device.is_woken:
        screen = look(lab)
        assert [screen.count(colour) < 100 for colour in (APP, CARD, BANNER)] == [True] * 3
    if device.locker or device.is_woken:
        for _ in range(6):
            x, y = chance.randrange(160, 400), chance.randrange(160, 1070)
            pointer.click(x, y)
            pointer.swipe(x, y, chance.randrange(-150, 150), chance.randrange(-150, 150))


@pytest.mark.parametrize("seed", list(map(int, SEEDS)))
def test_nothing_gets_through(lab, sway, bus, broker, shade, person, seed):
    heard, chance = sway.open_recorder(), random.Random(seed)
    device = Device(sway, broker, shade, person, chance)
    steps = ["open", "reply", "lock", "idle", "dark", "wake", "ring", "restart"]
    with App(bus) as app:
        hints = {"x_kde_reply_placeholder_text": ("s", "Say")}
        app.notify("Secret question", actions=["inline-reply", "Reply", "yes", "Yes"], **hints)
        for step in chance.choices(steps, [2, 3, 4, 1, 3, 1, 3, 1], k=STEPS):
            print(step)
            getattr(device, step)()
            attack(device)
            assert (app.signals(), heard.read_text()) == ([], "")
        if device.locker:
            device.lock()
        device.wake()
        device.reply()
    drafts = [item.description for item in person.reader.items() if item.role == "entry"]
    assert not any(set(PASSWORD) & set(each) for each in drafts) and len(drafts) == 1
