"""The real broker, and senders that it can recognise."""

import json
import os
import shutil
import signal
import sys

from k230_notifications.wire.client import Client
from k230_notifications.wire.errors import BrokerAway

from .session import Daemon, wait_for

# The key that pins the running script, so that a test can be the trusted sender.
THIS_PROCESS = f"{os.path.realpath(sys.executable)} {os.path.abspath(sys.argv[0])}"


def pin(name, icon=None):
    return {"id": name.lower(), "name": name, "icon": icon}


class Broker(Client, Daemon):
    """`pins` is the trust file's content; without it the broker uses its default pins."""

    def __init__(self, lab, *, pins=None, config=None, dbus=False):
        super().__init__(lab.socket)
        self.lab = lab
        self.command = ["k230-notifications", "serve"]
        if pins is not None:
            self.command += ["--trusted", lab.write("trusted.json", json.dumps(pins))]
        if config is not None:
            self.command += ["--config", lab.write("broker.toml", config)]
        if dbus:
            self.command.append("--dbus")
        self.start()

    def start(self):
        self.process = self.lab.spawn(*self.command, log="broker")
        wait_for(self._answers, "the broker")

    def stop(self):
        self.process.terminate()
        assert self.process.wait(30) == 0

    def reboot(self):
        """As far as the broker can tell: it is stopped, and its runtime folder is emptied."""
        self.stop()
        shutil.rmtree(os.path.dirname(self.path))
        self.start()

    def reload(self):
        """Send SIGHUP, and wait until it has been acted on."""
        lines = self.lab.log("broker").count("\n")
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: self.lab.log("broker").count("\n") > lines, "the reload")

    def events(self):
        return self.history(full=True)["events"]

    def summaries(self):
        return [event["summary"] for event in self.events()]

    def await_event(self, summary, timeout=30):
        def found():
            return next((event for event in self.events() if event["summary"] == summary), None)

        return wait_for(found, f"the event {summary!r}", timeout)

    def _answers(self):
        assert self.process.poll() is None, self.lab.log("broker")
        try:
            return self.history()
        except BrokerAway:
            return False


class PinnedSender:
    """A native executable of its own, to pin by path: a copy of socat."""

    def __init__(self, lab, name="mailer"):
        self.lab = lab
        self.path = shutil.copy(shutil.which("socat"), str(lab.root / name))

    def request(self, operation, **fields):
        line = json.dumps({"operation": operation, **fields}) + "\n"
        address = f"UNIX-CONNECT:{self.lab.socket}"
        return json.loads(self.lab.run(self.path, "-t30", "-", address, input=line).stdout)

    def emit(self, summary, body="", **fields):
        return self.request("emit", summary=summary, body=body, **fields)["id"]
