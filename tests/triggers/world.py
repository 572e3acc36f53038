"""A simulated triggers service: its real scheduling and state, on a clock that the test moves."""

import shlex
from datetime import datetime

from k230_notifications.triggers.cli import program
from k230_notifications.triggers.clock import Moment
from k230_notifications.triggers.delivery import request_for
from k230_notifications.triggers.engine.job import Job
from k230_notifications.triggers.engine.run import run_type
from k230_notifications.triggers.engine.state import ConfiguredType, State
from k230_notifications.triggers.reminders import commands
from k230_notifications.triggers.reminders.command_line import add_or_edit
from k230_notifications.triggers.reminders.parsing import parse_at, parse_in
from k230_notifications.triggers.storage.records import rows_of, state_of

MINUTE, HOUR, DAY = 60, 3600, 86400
PARSER = program.parser()


class World:
    def __init__(self, start, *types):
        self.types = {each.id: each for each in types}
        self.now = Moment(datetime.fromisoformat(start).timestamp(), 100.0, "boot 1")
        self.state = State()
        self.online = self.broker_is_up = True
        self.cards = []  # (local time, request) for each card, when the broker first got it
        self.repeated = []  # requests whose key the broker had seen
        self._keys = set()
        self.restart()

    def restart(self):
        self.state, is_whole = state_of(rows_of(self.state.copy()))
        assert is_whole
        self.state.end_earlier_boots(self.now)
        self.jobs = {
            type_id: Job(ConfiguredType(each, "test", each.enabled_by_default, each.settings))
            for type_id, each in self.types.items()
        }

    def reboot(self, off_for, clock=None):
        wall = datetime.fromisoformat(clock).timestamp() if clock else self.now.wall + off_for
        self.now = Moment(wall, 20.0, f"{self.now.boot_id}+")
        self.restart()

    def set_clock(self, to):
        self.step_clock(datetime.fromisoformat(to).timestamp() - self.now.wall)

    def step_clock(self, seconds):
        self.now = self.now._replace(wall=self.now.wall + seconds)
        self.replan()

    def sleep(self, seconds):
        self.now = Moment(self.now.wall + seconds, self.now.boot + seconds, self.now.boot_id)

    def replan(self):
        for job in self.jobs.values():
            job.replan()

    def run(self, seconds=0):
        """Let `seconds` pass. Like the real service, wake only when a job says that it is due."""
        end = self.now.boot + seconds
        while True:
            wait = self.review()
            self.deliver()
            if self.now.boot + wait > end:
                return self.sleep(end - self.now.boot)
            self.sleep(wait and max(wait, 1e-4))

    def remind(self, text, *, at=None, every=None, after=None, public=False):
        local = datetime.fromtimestamp(self.now.wall)
        schedule = parse_at(at, every, local) if at else parse_in(after, local)
        with self.state.reminders() as book:
            return commands.add(book, text, schedule, self.now, public=public).number

    def type(self, line):
        """Add or edit a reminder, with the words that follow `k230-triggers remind`."""
        with self.state.reminders() as book:
            return add_or_edit(book, PARSER.parse_args(["remind", *shlex.split(line)]), self.now)

    def change(self, verb, *numbers):
        with self.state.reminders() as book:
            return [each.described() for each in commands.change(book, verb, numbers, self.now)]

    def press(self, button):
        """Press a button on the newest card."""
        self.state.press(self.field("tag")[-1], button, receipt=len(self.cards))

    def times(self, form="%m-%d %H:%M"):
        return [moment.strftime(form) for moment, _ in self.cards]

    def field(self, name):
        return [fields[name] for _, fields in self.cards]

    def review(self):
        waits = [float("inf")]
        for job in self.jobs.values():
            if not self.state.is_enabled(job.configured):
                job.switch_off(self.state, self.now)
                continue
            waits.append(job.wait(self.state, self.now, online=self.online))
            if waits[-1] == 0:
                given = job.begin(self.state, self.now)
                job.finish(self.state, given, run_type(job.configured, given))
        return min(waits)

    def deliver(self, *, hears_reply=True):
        for card in list(self.state.outbox.values()) if self.broker_is_up else []:
            request = card.fields and request_for(card, self.types[card.type_id], self.now)
            if request and card.key in self._keys:
                self.repeated.append(request)
            elif request:
                self._keys.add(card.key)
                self.cards.append((self.now.local(), request))
            if hears_reply:
                del self.state.outbox[card.tag]
