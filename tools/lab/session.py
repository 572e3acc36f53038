"""A private home and runtime folder, and the processes started in them."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path


def wait_for(condition, what="a condition", timeout=30):
    """Poll until the condition is true, and return its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return value


class Daemon:
    """A server in a lab. Its `start` sets `process`, and returns once it answers."""

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start()


class Lab:
    """Its environment inherits nothing that could reach the developer's own session."""

    def __init__(self, runtime=None):
        # Short, because a socket's path holds only 107 bytes.
        self.root = Path(tempfile.mkdtemp(prefix="k230-", dir="/tmp"))
        self.runtime = runtime or self.root / "run"
        self.runtime.mkdir(mode=0o700, exist_ok=True)
        self.socket = str(self.runtime / "shell-notifications/events.sock")
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.root),
            "LANG": "C.UTF-8",
            "XDG_RUNTIME_DIR": str(self.runtime),
            "K230_NOTIFICATION_SOCKET": self.socket,
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.runtime}/bus",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.runtime}/system-bus",
        }
        self._processes = []

    def __enter__(self):
        return self

    def __exit__(self, raised, *_):
        # pytest shows this only for a test that failed.
        if raised or "PYTEST_CURRENT_TEST" in os.environ:
            for name, text in self.logs().items():
                print(f"--- {name}\n{text[-4000:]}")
        for process in reversed(self._processes):
            if process.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        shutil.rmtree(self.root, ignore_errors=True)

    def spawn(self, *command, log=None, env=None, **options):
        """Start a process that ends with the lab. `self.log(NAME)` has its output."""
        with self._log_path(log or Path(command[0]).name).open("ab") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen(
                [str(word) for word in command],
                env=self.env | (env or {}),
                start_new_session=True,
                **(streams | options),
            )
        self._processes.append(process)
        return process

    def run(self, *command, check=True, env=None, timeout=60, **options):
        result = subprocess.run(
            [str(word) for word in command],
            env=self.env | (env or {}),
            capture_output=True,
            timeout=timeout,
            **({"text": True} | options),
        )
        assert not check or result.returncode == 0, f"{command}: {result.stderr}"
        return result

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def log(self, name):
        return self._log_path(name).read_text(errors="replace")

    def logs(self):
        return {path.stem: self.log(path.stem) for path in sorted(self.root.glob("*.log"))}

    def _log_path(self, name):
        return self.root / f"{name}.log"
