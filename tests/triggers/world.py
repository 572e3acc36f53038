"""The real jobs and state, on a clock that the test moves."""

from datetime import datetime

import cbor2

from k230_notifications.triggers.attempt import attempt
from k230_notifications.triggers.cards import request_for
from k230_notifications.triggers.clock import Moment
from k230_notifications.triggers.contract import Kind
from k230_notifications.triggers.job import Job
from k230_notifications.triggers.reminders import TYPE_ID, Reminders
from k230_notifications.triggers.state import State

MINUTE, HOUR, DAY = 60, 3600, 86400


class World:
    def __init__(self, start, *types):
        self.kinds = [Kind(each, "test", each.enabled_by_default, each.settings) for each in types]
        self.now = Moment(datetime.fromisoformat(start).timestamp(), 100.0, "boot 1")
        self.state = State()
        self.online = self.broker_is_up = True
        self.cards = []  # each with the local time at which the broker got it
        self.restart()

    def restart(self):
        self.state = State.from_fields(cbor2.loads(cbor2.dumps(self.state.to_fields())))
        self.jobs = {kind.id: Job(kind) for kind in self.kinds}

    def reboot(self, off_for):
        self.now = Moment(self.now.wall + off_for, 20.0, f"{self.now.boot_id}+")
        self.restart()

    def set_clock(self, to):
        self.now = self.now._replace(wall=datetime.fromisoformat(to).timestamp())
        self.replan()

    def sleep(self, seconds):
        self.now = Moment(self.now.wall + seconds, self.now.boot + seconds, self.now.boot_id)

    def replan(self):
        for job in self.jobs.values():
            job.replan()

    def run(self, seconds=0):
        """Like the manager, it looks only when a job has said that it is due."""
        end = self.now.boot + seconds
        while True:
            wait = self._review()
            self._deliver()
            if self.now.boot + wait > end:
                return self.sleep(end - self.now.boot)
            self.sleep(wait and max(wait, 1e-4))

    def remind(self, text, when):
        reminders = Reminders(memory := self.state.record(TYPE_ID).recall())
        number = reminders.add(text, when, self.now)
        self.state.record(TYPE_ID).remember(memory)
        return number

    def times(self, form="%m-%d %H:%M"):
        return [moment.strftime(form) for moment, _ in self.cards]

    def field(self, name):
        return [fields[name] for _, fields in self.cards]

    def _review(self):
        waits = [float("inf")]
        for job in self.jobs.values():
            if not self.state.is_enabled(job.kind):
                job.switch_off(self.state, self.now)
                continue
            waits.append(job.wait(self.state, self.now, online=self.online))
            if waits[-1] == 0:
                occasion = job.begin(self.state, self.now)
                job.finish(self.state, occasion, attempt(job.kind, occasion))
        return min(waits)

    def _deliver(self):
        while self.broker_is_up and self.state.outbox:
            parcel = self.state.outbox.pop(0)
            if parcel.fields and (fields := request_for(parcel, self.now)):
                self.cards.append((self.now.local(), fields))
