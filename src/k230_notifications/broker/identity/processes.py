"""Who is at the other end: what the kernel says of a process, and the pin that it matches."""

import contextlib
import functools
import os
import re
import select
from pathlib import Path
from typing import NamedTuple

from ...base import libc
from ...wire.errors import Refused
from ..model.events import SYSTEM, UNKNOWN, Sender, Source
from .origins import origin_of
from .pins import UNIT_PREFIX, Pins
from .programs import is_interpreter, plain_name

# Python's options that take no value and run no other code.
_PLAIN_PYTHON_OPTION = re.compile(r"-[BEIOPSbqsu]+")
_LONGEST_PROGRAM = 1024  # characters; a process chooses its own arguments
_UNIFIED_MOUNTS = ("/sys/fs/cgroup", "/sys/fs/cgroup/unified", "/sys/fs/cgroup/systemd")


class Process(NamedTuple):
    """A field is None if it does not apply or could not be read."""

    uid: int
    executable: str | None = None
    script: str | None = None
    unit: str | None = None
    pid: int | None = None

    @property
    def program(self) -> str:
        if not self.executable:
            return ""
        runs_script = self.script and is_interpreter(self.executable)
        return f"{self.executable} {self.script}" if runs_script else self.executable

    @property
    def keys(self) -> list[str]:
        """The pins that would match it, the most particular first."""
        keys = [self.script and f"{self.executable} {self.script}", self.executable]
        return [key for key in (*keys, self.unit and UNIT_PREFIX + self.unit) if key]


def check_user(uid: int) -> None:
    if uid not in (0, os.getuid()):
        raise Refused("wrong-user")


def identify(process: Process, pins: Pins) -> tuple[Source, str]:
    """The process's source, and why."""
    if process.uid == 0:
        return SYSTEM, "it runs as root"
    for key in process.keys:
        if key in pins:
            return pins[key], f"it matches the pin {key}"
    if not process.executable:
        return UNKNOWN, "it has exited, or hides its /proc entry, and no pin matches its unit"
    unit = f" or {UNIT_PREFIX}{process.unit}" if process.unit else ""
    return UNKNOWN, f"no pin matches {process.program}{unit}"


def socket_sender(process: Process, pins: Pins) -> Sender:
    """Programs that are not pinned share a name, but each has its own tags."""
    source, _ = identify(process, pins)
    if source.verified:
        return Sender(source, process.program, source.id)
    origin = _as_text(origin_of(process.pid)) if process.pid else ""
    return Sender(source, process.program, f"{source.id} {origin or process.unit or ''}")


def open_pidfd(pid: int) -> int | None:
    try:
        return libc.pidfd_open(pid)
    except OSError:
        return None


def examine(pid: int, uid: int, pidfd: int | None) -> Process:
    """If the pidfd's process is still alive afterwards, the pid was its own throughout."""
    if pidfd is None:
        return Process(uid)
    process = Process(uid)
    with contextlib.suppress(OSError):
        cgroups = Path(f"/proc/{pid}/cgroup").read_text(errors="replace")
        unit = system_unit(cgroups, unified=_systemd_is_unified())
        process = Process(uid, unit=unit)
        executable = _executable(pid)
        script = _script(pid, executable)
        # A dying process loses its link and arguments a moment before its pidfd says so.
        if _executable(pid) == executable:
            process = Process(uid, executable, script, unit, pid)
    return Process(uid) if _has_exited(pidfd) else process


def system_unit(cgroups: str, *, unified: bool) -> str | None:
    """Only root can make the outermost unit; what lies within it may be anyone's work."""
    hierarchy = "0:" if unified else r"\d+:name=systemd"
    path = re.search(rf"^{hierarchy}:/(.*)", cgroups, re.MULTILINE)
    names = path[1].split("/") if path else []
    unit = next((name for name in names if not name.endswith(".slice")), "")
    return unit if unit.endswith((".service", ".scope")) else None


@functools.cache
def _systemd_is_unified() -> bool:
    """A process can be in both hierarchies. Like systemd, go by what is mounted where."""
    return any(os.path.exists(f"{folder}/cgroup.controllers") for folder in _UNIFIED_MOUNTS)


def _executable(pid: int) -> str:
    # An upgrade replaces the file under a running program.
    return _as_text(os.readlink(f"/proc/{pid}/exe").removesuffix(" (deleted)"))


def _script(pid: int, executable: str) -> str | None:
    with open(f"/proc/{pid}/cmdline", "rb") as file:
        arguments = os.fsdecode(file.read(_LONGEST_PROGRAM)).split("\0")[1:-1]
    if plain_name(executable).startswith("python"):
        while arguments and _PLAIN_PYTHON_OPTION.fullmatch(arguments[0]):
            del arguments[0]
    if not arguments or arguments[0][:1] in ("", "-"):
        return None
    return _as_text(os.path.realpath(os.path.join(f"/proc/{pid}/cwd", arguments[0])))


def _as_text(path: str) -> str:
    return os.fsencode(path[:_LONGEST_PROGRAM]).decode(errors="backslashreplace")


def _has_exited(pidfd: int) -> bool:
    poll = select.poll()
    poll.register(pidfd, select.POLLIN)
    return bool(poll.poll(0))
