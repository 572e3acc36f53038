"""The real push agent, driven through its commands."""

import json
import signal

from k230_notifications.base import control
from k230_notifications.push.agent import CONTROL_SOCKET
from k230_notifications.push.agent.state.vault import Vault

from .session import Daemon, wait_for

PROGRAM = "k230-push-agent"


class Agent(Daemon):
    """`prefix` is a command to run the agent under."""

    def __init__(self, lab, config="", *, start=True, env=None, prefix=()):
        self.lab = lab
        self.env = env
        self.prefix = prefix
        self.folder = lab.root / ".local/state/k230-notifications"
        self.configure(config)
        if start:
            self.start()

    def configure(self, text):
        self.lab.write(".config/k230-notifications/push.toml", text)

    def reload(self, text):
        reloads = self.log().count("reloaded")
        self.configure(text)
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: self.log().count("reloaded") > reloads, "the reload")

    def start(self):
        self.process = self.lab.spawn(*self.prefix, PROGRAM, "run", log="agent", env=self.env)
        wait_for(self.status, "the agent")

    def stop(self):
        self.process.terminate()
        assert self.process.wait(30) == 0

    def run(self, *arguments, **options):
        return self.lab.run(PROGRAM, *arguments, **options)

    def enable(self, url, token, *options):
        """Returns as soon as the consent is recorded."""
        result = self.run("enable", url, "--no-wait", "--json", *options, input=token, check=False)
        assert result.stdout, result.stderr
        return json.loads(result.stdout)

    def retry(self):
        control.ask(self.folder / CONTROL_SOCKET, {"command": "retry"})

    def status(self):
        """What `status --json` prints, without the cost of a process."""
        assert self.process.poll() is None, self.log()
        return control.ask(self.folder / CONTROL_SOCKET, {"command": "status"})

    def wait_until(self, status, reason="", **fields):
        def matching():
            report = self.status()
            wanted = {"status": status, **fields}.items() <= report.items()
            return wanted and reason in (report["reason"] or "") and report

        return wait_for(matching, f"the status {status} {reason} {fields or ''}", timeout=60)

    def stored(self):
        """The state on disk."""
        vault = Vault(self.folder)
        vault.load()
        assert not vault.fault
        return vault.state

    def log(self):
        return self.lab.log("agent")
