"""A private PostgreSQL, from Debian's package, that listens only on a socket in the lab."""

import itertools
import os
import signal
from pathlib import Path

import psutil

from .session import Daemon, wait_for


def programs():
    """Debian keeps them off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda p: int(p.parent.name))
    assert found, "install postgresql, as `make setup` does"
    return found[-1]


class Postgres(Daemon):
    """Unless it is `durable`, it spares the disk's flushes, which only a power cut would show."""

    def __init__(self, lab, *, durable=False, standby_of=None):
        self.lab = lab
        self.data = lab.root / "postgres"
        self.options = ["-k", lab.root, "-h", "", *([] if durable else ["-F"])]
        self.env = {"PGHOST": str(lab.root), "PGDATABASE": "postgres"}
        self._numbers = itertools.count()
        if standby_of:
            copy = ["--write-recovery-conf", "--no-sync", "--checkpoint=fast", "-D", self.data]
            standby_of.run("pg_basebackup", *copy)
        else:
            self.run("initdb", "--no-sync", "--auth=trust", "--encoding=UTF8", self.data)
        self.start()

    def start(self):
        def start_if_ended():
            # A killed server's last children hold its memory for a moment.
            if self.process.poll() is not None:
                self._spawn()
            return self.run("pg_isready", check=False).returncode == 0

        self._spawn()
        wait_for(start_if_ended, "PostgreSQL", timeout=120)

    def stop(self):
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def kill(self):
        self.signal(signal.SIGKILL)
        self.process.wait()

    def signal(self, number):
        """To the server and its children, which each lead a session of their own."""
        os.kill(self.process.pid, signal.SIGSTOP)
        server = psutil.Process(self.process.pid)
        for process in [*server.children(), server]:
            process.send_signal(number)

    def new_database(self):
        """Returns its URL."""
        name = f"relay{next(self._numbers)}"
        self.run("createdb", name)
        return f"postgresql:///{name}?host={self.lab.root}"

    def sql(self, url, query):
        return self.run("psql", "--no-align", "--tuples-only", "-c", query, url).stdout.strip()

    def run(self, program, *words, **options):
        return self.lab.run(programs() / program, *words, env=self.env, **options)

    def _spawn(self):
        self.process = self.lab.spawn(programs() / "postgres", "-D", self.data, *self.options)
