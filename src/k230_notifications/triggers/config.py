"""Reading triggers.toml, and running the commands in its `check` tables. See docs/triggers.md."""

import contextlib
import os
import signal
import subprocess
import threading
from datetime import timedelta
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from ..base.language import _
from ..base.paths import config_file, config_folder
from ..base.settings import Table, parse_toml, read_text
from ..wire.limits import REQUEST_BYTES
from .api import Channel, Content, Context, Ids, NotificationType, Poll
from .engine.run import CannotRun

PRIORITIES = ("ordinary", "important", "critical")
SHORTEST_THROTTLE_SECONDS = 1
_KILL_SECONDS = 5  # extra time for a check's command to exit after it is killed


class Config(NamedTuple):
    checks: list[type[NotificationType]]
    plugins: Path
    types: Table  # the `[type.ID]` tables; each is validated once that alert's class is loaded


class ConfigFile(NamedTuple):
    """triggers.toml as it was at start-up, so that a half-made edit cannot stop the service."""

    path: str | None
    text: str  # kept unparsed: it crosses an exec as JSON, which cannot hold TOML's dates

    @classmethod
    def read(cls, given: str | None) -> "ConfigFile":
        path = config_file(given, "triggers.toml")
        return cls(str(path) if path else None, read_text(path) if path else "")

    def parsed(self) -> Config:
        with parse_toml(self.text, str(self.path)) as table:
            checks, plugins = table.table("check"), table.optional("plugins", str)
            folder = Path(self.path or "").parent / Path(plugins).expanduser() if plugins else None
            if folder and not folder.is_dir():
                raise table.error(f"plugins: there is no folder {folder}")
            return Config(
                [_check_type(name, checks.table(name)) for name in checks],
                folder or config_folder() / "triggers",
                table.table("type"),
            )


class CommandCheck(NotificationType):
    """An alert from a `[check.NAME]` table: if its command exits 0, a card shows the output."""

    command: ClassVar[list[str]]
    summary: ClassVar[str]
    seconds: ClassVar[float]

    def should_fire(self, context: Context) -> bool:
        try:
            status, self._output = _run(self.command, self.seconds)
        except TimeoutError:  # a subclass of OSError, which must not become CannotRun
            raise
        except OSError as error:
            raise CannotRun(f"{self.command[0]}: {error.strerror}") from error
        # A shell, `env` and the dynamic linker all exit with 126 or 127 if nothing could run.
        if status == 126:
            raise CannotRun(_("exit status 126: a program is not executable"))
        if status == 127:
            raise CannotRun(_("exit status 127: a program was not found"))
        return status == 0

    def content(self, context: Context) -> Content:
        return Content(self.summary, self._output.decode(errors="replace").strip())


def _check_type(name: str, table: Table) -> type[NotificationType]:
    with table:
        command, summary = table.strings("command"), table.require("summary", str)
        throttle, ttl = table.duration("throttle"), table.duration("ttl")
        seconds = table.duration("timeout") or NotificationType.timeout.total_seconds()
        priority: Any = table.choice("priority", PRIORITIES, "ordinary")
        members = {
            "id": name,
            "command": command,
            "summary": summary,
            "seconds": seconds,
            "timeout": timedelta(seconds=seconds + _KILL_SECONDS),
            "trigger": Poll(timedelta(seconds=throttle or 0)),
            "ttl": ttl and timedelta(seconds=ttl),
            "channel": Channel(priority, private=table.get("private", bool, True)),
            "ids": Ids.STACK if table.get("stack", bool, False) else Ids.REPLACE,
            "image": table.optional("icon", str),
            "group": table.optional("group", str),
            "needs_network": table.get("needs_network", bool, False),
        }
    if not command or not command[0].strip():
        raise table.error('command must list a program and its arguments, as in ["df", "-h"]')
    if not throttle or throttle < SHORTEST_THROTTLE_SECONDS:
        raise table.error('throttle must say how often to check, as in "12h"; at least "1s"')
    if not summary.strip():
        raise table.error("summary must not be empty")
    return type(name, (CommandCheck,), members)


def _run(command: list[str], seconds: float) -> tuple[int, bytes]:
    streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, start_new_session=True, **streams) as process:
        assert process.stdout
        deadline = threading.Timer(seconds, _kill_group, [process.pid])
        deadline.daemon = True
        deadline.start()
        output: bytes = process.stdout.read(REQUEST_BYTES)
        while process.stdout.read(65536):
            pass  # discard the rest; closing the pipe could kill the command with SIGPIPE
        status = process.wait()
        deadline.cancel()
    if status == -signal.SIGKILL:
        raise TimeoutError(f"the command was killed; it has {seconds:g} s")
    return status, output


def _kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)
