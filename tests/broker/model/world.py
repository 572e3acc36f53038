"""The real model, with a clock that the test turns."""

import json

from k230_notifications.broker.model.controls import Controls
from k230_notifications.broker.model.core import Model
from k230_notifications.broker.model.events import (
    SYSTEM,
    UNKNOWN,
    Message,
    Now,
    Sender,
    Source,
    Trust,
)
from k230_notifications.broker.model.history import History
from k230_notifications.broker.model.names import claimed_source
from k230_notifications.broker.model.rules import Config
from k230_notifications.broker.model.views import Views
from k230_notifications.broker.model.windows import Windows

ROOT = Sender(SYSTEM, "/sbin/daemon", "system")
MAIL = Sender(Source("mail", "Mail", "mail-unread", Trust.PINNED), "/bin/mail", "mail")
STRANGER = Sender(UNKNOWN, "/bin/stranger", "unknown")


def app(name, program="/bin/app"):
    source = claimed_source(name, None, frozenset())
    return Sender(source, program, f"{source.id} {program}")


class World:
    def __init__(self, config=None, history=None):
        self.model = Model(history or History(), config or Config(), Controls())
        self.views = Views(self.model)
        self.now = Now(wall=1_800_000_000.0, boot=100.0, awake=100.0)

    def send(self, sender, summary="text", **fields):
        return self.model.accept(sender, Message(summary, **fields), self.now)

    def wait(self, seconds, *, asleep=False):
        wall, boot, awake = self.now
        self.now = Now(wall + seconds, boot + seconds, awake + (0 if asleep else seconds))
        self.model.expire(self.now)

    def silence(self):
        self.model.controls = self.model.controls.silenced(None, self.now.wall)

    def state(self):
        return json.loads(self.views.state(Windows(), self.now, with_events=True))

    def preview(self):
        return self.state()["preview"]

    def ids(self):
        return [event["id"] for event in self.state()["events"]]
