"""The real trigger manager, driven through its commands."""

import contextlib
import json
from pathlib import Path

from k230_notifications.base import control
from k230_notifications.wire.reminders import CONTROL_SOCKET

from .docs import CHECKOUT
from .session import Daemon, wait_for

PROGRAM = "k230-triggers"
# Unless a test asks for them, so that the state of this machine cannot raise an alert.
SENSORS = [
    *("battery-low", "battery-critical", "temperature", "disk-space", "memory", "storage"),
    "failed-unit",
]


def bytes_written(pid):
    """All that a process has passed to write(2), which is the same on every file system."""
    return int(Path(f"/proc/{pid}/io").read_text().split("wchar:")[1].split()[0])


class Triggers(Daemon):
    """`prefix` is a command to run the manager under."""

    def __init__(self, lab, config="", *, sensors=(), start=True, prefix=(), env=None):
        self.lab = lab
        self.prefix = prefix
        self.env = env
        self.folder = lab.root / ".local/state/k230-notifications"
        quiet = [f"\n[type.{name}]\nenabled = false\n" for name in SENSORS if name not in sensors]
        lab.write(".config/k230-notifications/triggers.toml", config + "".join(quiet))
        if start:
            self.start()

    def add_sample(self, version):
        """The state file, as that version of its format stored it."""
        [sample] = CHECKOUT.glob(f"tests/triggers/storage/samples/triggers-v{version}.*")
        self.lab.write(self.folder / f"triggers{sample.suffix}", sample.read_bytes())

    def plugin(self, name, source):
        self.lab.write(f".config/k230-notifications/triggers/{name}.py", source)

    def start(self):
        self.process = self.lab.spawn(*self.prefix, PROGRAM, "run", log="triggers", env=self.env)
        wait_for(self.status, "the trigger manager")

    def run(self, *arguments, **options):
        return self.lab.run(PROGRAM, *arguments, **{"env": self.env} | options)

    def remind(self, *arguments):
        return json.loads(self.run("remind", "--json", *arguments).stdout)

    def status(self):
        """What `list --json` prints, but with no process started and no wait for running checks."""
        assert self.process.poll() is None, self.log()
        return self.ask("review")

    def ask(self, command, **fields):
        return control.ask(self.folder / CONTROL_SOCKET, {"command": command, **fields})

    def settle(self):
        """Returns once every check that was due has run, and the broker has what they fired."""

        def is_idle():
            status = self.status()
            return not status["undelivered"] and "checking" not in str(status["types"])

        wait_for(is_idle, "the checks and their cards")

    def is_resting(self):
        """Whether the standby has taken the manager's place, and is waiting."""
        assert self.process.poll() is None, self.log()
        files = Path(f"/proc/{self.process.pid}/fdinfo").iterdir()
        with contextlib.suppress(OSError):  # a descriptor closed meanwhile
            return any("eventfd-count" in each.read_text() for each in files)

    def rest(self):
        wait_for(self.is_resting, "the standby")

    def row(self, type_id):
        return next(row for row in self.status()["types"] if row["id"] == type_id)

    def result(self, type_id):
        return wait_for(lambda: self.row(type_id)["last_result"], f"a check of {type_id}")

    def log(self):
        return self.lab.log("triggers")
