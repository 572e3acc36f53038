"""Random weeks of travel, wrong clocks, sleeps, kills and reboots. Each due time must ring once."""

import random
from collections import Counter
from datetime import datetime, timedelta

import pytest

from k230_notifications.triggers.reminders.ringing import ReminderType
from tests.triggers.world import DAY, HOUR, MINUTE, World

# These limits keep each jump of local time under a day. A longer jump could pass two rings of a
# daily reminder, which share one late card and would spoil the count.
ZONES = ["UTC", "Europe/Lisbon", "Europe/Paris", "Asia/Kathmandu", "America/New_York"]
LARGEST_ERROR = 4 * HOUR
LONGEST_ABSENCE = 11 * HOUR
START = "2027-03-08 00:00"  # weeks in which America and Europe each change their clocks


class Life:
    """One simulated device, with an independently computed list of the rings to expect."""

    def __init__(self, seed, zone):
        self.dice, self.zone = random.Random(seed), zone
        self.world = World(START, ReminderType)
        self.error = 0.0  # how far ahead the clock is
        self.latest = self.local()  # the latest local time seen so far, ignoring absurd clocks
        self.occurrences = {}  # local times, by text
        self.timers = {}  # by text: the true due time, and the boot in which the timer was set
        start = datetime.fromisoformat(START)
        days = [start + timedelta(days=n) for n in range(400)]
        repeats = {
            "day": days,
            "mon,thu": [day for day in days if day.weekday() in (0, 3)],
            "month": [day for day in days if day.day == start.day],
        }
        for every, chosen in repeats.items():
            # One reminder at noon or at 02:30 (which summer time skips), and one at a random time.
            for minutes in (self.dice.choice([150, 720]), self.dice.randrange(1, 1440)):
                times = [day + timedelta(minutes=minutes) for day in chosen]
                self.expect(times, at=f"{times[0]:%R}", every=every)

    def local(self):
        return datetime.fromtimestamp(self.world.now.wall)

    def expect(self, times, **schedule):
        text = f"Task {len(self.occurrences)}"
        self.occurrences[text] = times
        self.world.remind(text, **schedule)

    def rings(self):
        cards = zip(self.world.field("summary"), self.world.field("body"), strict=True)
        return Counter(line for card in cards for line in "\n".join(card).splitlines())

    def live(self):
        self.world.run(self.dice.uniform(0, 8 * HOUR))

    def sleep(self):
        self.world.sleep(self.dice.uniform(0, LONGEST_ABSENCE))
        self.world.replan()

    def travel(self):
        self.zone(self.dice.choice(ZONES))
        self.world.replan()

    def step_clock(self):
        error = self.dice.choice([0, self.dice.uniform(-LARGEST_ERROR, LARGEST_ERROR)])
        self.world.step_clock(error - self.error)
        self.error = error

    def kill(self):
        """Kill the service before it sends a due card, or before it hears the broker's reply."""
        self.world.sleep(self.dice.uniform(0, 3 * HOUR))
        self.world.review()
        if self.dice.random() < 0.5:
            self.world.deliver(hears_reply=False)
        self.world.restart()

    def reboot(self):
        self.world.reboot(off_for=self.dice.uniform(MINUTE, LONGEST_ABSENCE))

    def reboot_with_a_lost_clock(self):
        if self.timers:
            return  # other tests cover a timer across a reboot that loses the clock
        true_wall = self.world.now.wall + HOUR
        self.world.reboot(None, clock=self.dice.choice(["1970-01-02", "2098-01-01"]))
        self.world.run(10 * MINUTE)
        self.world.step_clock(true_wall - self.world.now.wall)

    def set_one(self):
        time = (self.latest + timedelta(minutes=self.dice.uniform(5, 4000))).replace(second=0)
        self.expect([time.replace(microsecond=0)], at=f"{time:%F %R}")

    def set_timer(self):
        text, seconds = f"Timer at {self.true_time()}", self.dice.randrange(MINUTE, DAY)
        self.timers[text] = self.true_time() + seconds, self.world.now.boot_id
        self.world.remind(text, after=f"{seconds}s")

    def true_time(self):
        return self.world.now.wall - self.error

    def check(self):
        self.latest = max(self.latest, self.local())
        self.world.run(2)
        self.latest = max(self.latest, self.local())
        rings = self.rings()
        for text, times in self.occurrences.items():
            assert rings[text] == sum(time <= self.latest for time in times), text
        for text, (due, boot_id) in list(self.timers.items()):
            # After a reboot a timer relies on the wall clock, so allow for that clock's error.
            slack = 1 if boot_id == self.world.now.boot_id else 2 * LARGEST_ERROR
            late = self.true_time() - due
            assert (late > slack) <= rings[text] <= (late > -slack), text
            if rings[text]:
                del self.timers[text]


@pytest.mark.parametrize("seed", range(30))
def test_each_occurrence_rings_exactly_once(zone, seed):
    life = Life(seed, zone)
    events = [life.live, life.sleep, life.travel, life.step_clock, life.kill, life.reboot]
    events += [life.live, life.reboot_with_a_lost_clock, life.set_one, life.set_timer]
    for _ in range(250):
        life.dice.choice(events)()
        life.check()
    assert all(count == 1 for text, count in life.rings().items() if text.startswith("Timer"))
    assert life.rings()["Task 0"] > 14
