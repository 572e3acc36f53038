"""Reading what the kernel knows of a sending process, and finding the pin that it matches."""

import contextlib
import functools
import os
import re
import select
from typing import NamedTuple

from ...base import libc
from ...wire.errors import Refused
from ..model.events import SYSTEM, UNKNOWN, Sender, Source
from .origins import origin_of
from .pins import UNIT_PREFIX, Pins
from .programs import is_bus_tool, is_interpreter, plain_name

# Python's options that take no value and run no other code.
_PLAIN_PYTHON_OPTION = re.compile(r"-[BEIOPSbqsu]+")
_LONGEST_PROGRAM = 1024  # characters; a process can make its arguments any length
_CGROUP_BYTES = 64 * 1024  # a line of at most 4 KiB for each hierarchy
_UNIFIED_MOUNTS = ("/sys/fs/cgroup", "/sys/fs/cgroup/unified", "/sys/fs/cgroup/systemd")


class Process(NamedTuple):
    """What the kernel says of a sender. A field is None if it does not apply or was unreadable."""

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
        """The pin keys that would match this process, the most specific first."""
        keys = [self.script and f"{self.executable} {self.script}", self.executable]
        return [key for key in (*keys, self.unit and UNIT_PREFIX + self.unit) if key]


def check_user(uid: int) -> None:
    if uid not in (0, os.getuid()):
        raise Refused("wrong-user")


def identify(process: Process, pins: Pins) -> tuple[Source, str]:
    """Return the process's source, and the reason in words, for `whoami`."""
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
    """Identify a client of the socket.

    Unpinned programs are all shown under one name, but each gets its own `Sender.identity`, so that
    their tags do not collide.
    """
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
    """Read a process's facts from /proc.

    Pids are reused, so the facts count only if the pidfd shows the process still alive afterwards.
    """
    if pidfd is None:
        return Process(uid)
    process = Process(uid)
    with contextlib.suppress(OSError):
        cgroups = _read(f"/proc/{pid}/cgroup", _CGROUP_BYTES).decode(errors="replace")
        unit = system_unit(cgroups, unified=_systemd_is_unified())
        process = Process(uid, unit=unit)
        executable = _executable(pid)
        if is_bus_tool(executable):
            # A tool such as notify-send has no script and no window. Leaving out the pid makes
            # every run of the tool an equal Process, so the broker can reuse its cached identity.
            process = Process(uid, executable, unit=unit)
        else:
            script = _script(pid, executable)
            # A dying process's arguments read as empty just before its pidfd reports the exit. Its
            # `exe` link vanishes with the arguments, so reading the link again detects this case.
            if _executable(pid) == executable:
                process = Process(uid, executable, script, unit, pid)
    return Process(uid) if _has_exited(pidfd) else process


@functools.lru_cache(16)
def system_unit(cgroups: str, *, unified: bool) -> str | None:
    """Return the outermost systemd unit in /proc/PID/cgroup, which only root can create."""
    hierarchy = "0:" if unified else r"\d+:name=systemd"
    path = re.search(rf"^{hierarchy}:/(.*)", cgroups, re.MULTILINE)
    names = path[1].split("/") if path else []
    unit = next((name for name in names if not name.endswith(".slice")), "")
    return unit if unit.endswith((".service", ".scope")) else None


@functools.cache
def _systemd_is_unified() -> bool:
    """Whether systemd uses cgroup v2. A process can be in both v1 and v2, so look at the mounts."""
    return any(os.path.exists(f"{folder}/cgroup.controllers") for folder in _UNIFIED_MOUNTS)


def _executable(pid: int) -> str:
    # The kernel appends " (deleted)" when an upgrade replaces a running program's file.
    return _as_text(os.readlink(f"/proc/{pid}/exe").removesuffix(" (deleted)"))


def _script(pid: int, executable: str) -> str | None:
    arguments = os.fsdecode(_read(f"/proc/{pid}/cmdline", _LONGEST_PROGRAM)).split("\0")[1:-1]
    if plain_name(executable).startswith("python"):
        while arguments and _PLAIN_PYTHON_OPTION.fullmatch(arguments[0]):
            del arguments[0]
    if not arguments or arguments[0][:1] in ("", "-"):
        return None
    return _as_text(os.path.realpath(os.path.join(f"/proc/{pid}/cwd", arguments[0])))


def _read(path: str, size: int) -> bytes:
    """Read a file of /proc in three system calls, where `open` would make seven."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, size)
    finally:
        os.close(descriptor)


def _as_text(path: str) -> str:
    return os.fsencode(path[:_LONGEST_PROGRAM]).decode(errors="backslashreplace")


def _has_exited(pidfd: int) -> bool:
    poll = select.poll()
    poll.register(pidfd, select.POLLIN)
    return bool(poll.poll(0))
