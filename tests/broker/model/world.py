"""The real model, with a clock that the test turns."""

import json

from k230_notifications.broker.model.controls import Controls
from k230_notifications.broker.model.core import Model
from k230_notifications.broker.model.earlier import Earlier
from k230_notifications.broker.model.events import (
    SYSTEM,
    UNKNOWN,
    Now,
    Sender,
    Source,
    Trust,
    build_message,
)
from k230_notifications.broker.model.history import History
from k230_notifications.broker.model.names import claimed_source
from k230_notifications.broker.model.reading import Reading
from k230_notifications.broker.model.rules import Config
from k230_notifications.broker.model.views import Views
from k230_notifications.broker.model.windows import Windows
from k230_notifications.broker.storage.store import Store

ROOT = Sender(SYSTEM, "/sbin/daemon", "system")
MAIL = Sender(Source("mail", "Mail", "mail-unread", Trust.PINNED), "/bin/mail", "mail")
STRANGER = Sender(UNKNOWN, "/bin/stranger", "unknown")
NO_SCREEN = {"lit": [], "dark": [], "woken": False, "wants_input": False}
REMINDER = {"category": "x-k230.reminder"}


def app(name, program="/bin/app"):
    source = claimed_source(name, None, frozenset())
    return Sender(source, program, f"{source.id} {program}")


def message(summary="text", **fields):
    """A Message, from the fields of all its parts."""
    return build_message({"summary": summary, **fields})


class World:
    def __init__(self, config=None):
        self.config = config or Config()
        self.now = Now(wall=1_800_000_000.0, boot=100.0, awake=100.0)
        self._begin(History(), Earlier(), Controls())

    def _begin(self, history, earlier, controls):
        self.model = Model(history, earlier, self.config, controls)
        self.reading = Reading(self.model)
        self.views = Views(self.model)
        self.settle()

    def settle(self):
        self.model.advance(self.now)

    def send(self, sender, summary="text", *, quietly=False, **fields):
        event_id = self.model.accept(sender, message(summary, **fields), self.now, quietly=quietly)
        self.settle()
        return event_id

    def wait(self, seconds, *, asleep=False):
        """Advance the clocks. Unless asleep, run the model at each deadline on the way."""
        self.settle()
        while seconds > 0:
            step = seconds if asleep else min(seconds, max(self.next_change(), 0.001))
            wall, boot, awake = self.now
            self.now = Now(wall + step, boot + step, awake + (0 if asleep else step))
            seconds -= step
            self.settle()

    def next_change(self):
        return self.model.seconds_to_next_change(self.now)

    def silence(self):
        self.model.controls = self.model.controls.silenced(None, self.now.wall)
        self.settle()

    def unsilence(self):
        self.model.controls = self.model.controls.unsilenced({}, self.now.wall)
        self.settle()

    def set_dark(self, dark):
        self.reading.set_dark(dark)
        self.settle()

    def state(self):
        return json.loads(self.views.state(Windows(), NO_SCREEN, self.now, with_events=True))

    def preview(self):
        return self.state()["preview"]

    def ids(self):
        return [event["id"] for event in self.state()["events"]]

    def unread(self):
        return [event["id"] for event in self.state()["events"] if event["unread"]]

    def missed(self):
        return list(self.model.earlier.missed)

    def read(self, *ids):
        self.reading.shown(ids, self.now)

    def entries(self):
        """Earlier, oldest first."""
        earlier = self.model.earlier
        return [self.views.entry(each, earlier.text(each)) for each in earlier.newest_first()][::-1]

    def earlier(self):
        return [entry["summary"] for entry in self.entries()]

    def readable(self):
        """Each summary that the owner could read now."""
        state = self.state()
        return sorted(row["summary"] for row in state["events"] + state["snoozed"] + self.entries())

    def cues(self):
        """Return the sounds, rings and screen wakes asked for since the last call."""
        return [alert.cue for alert in self.model.take_alerts() if alert.cue]


class StoredWorld(World):
    """A World with the real store's files, in a runtime folder and a state folder."""

    def __init__(self, folder, config=None):
        self.runtime, self.state_folder = folder / "run", folder / "state"
        self.runtime.mkdir(exist_ok=True)
        self.config = config or Config()
        self.now = Now(wall=1_800_000_000.0, boot=100.0, awake=100.0)
        self.boots = 0
        self.start()

    def start(self):
        boot_id = f"boot {self.boots}" if self.boots else "boot"
        self.store = Store(self.runtime / "events.sock", self.state_folder, boot_id)
        self._begin(self.store.history, self.store.earlier, self.store.controls)

    def settle(self):
        super().settle()
        if self.store.is_behind():
            self.store.commit(self.now)
        if self.store.due <= self.now.awake:
            self.store.save(self.now)

    def next_change(self):
        return min(super().next_change(), self.store.due - self.now.awake)

    def stop(self, *, cleanly=True):
        self.settle()
        if cleanly:
            self.store.save(self.now, everything=True)
        self.store.close()

    def crash(self):
        self.stop(cleanly=False)
        self.start()

    def power_off(self, *, cleanly=True):
        self.stop(cleanly=cleanly)
        for path in self.runtime.iterdir():
            path.unlink()
        self.boots += 1

    def reboot(self, *, off_for=60.0, wall=None, cleanly=True):
        self.power_off(cleanly=cleanly)
        self.now = Now(self.now.wall + off_for + 30 if wall is None else wall, 30.0, 30.0)
        self.start()

    def on_disk(self):
        return b"".join(path.read_bytes() for path in self.state_folder.iterdir())
