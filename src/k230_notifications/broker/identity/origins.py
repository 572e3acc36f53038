"""Finding the script or program that ran a sending tool such as `emit` or socat."""

import contextlib
import os
import re
from pathlib import Path

from .programs import is_interpreter, is_shell, plain_name, speaks_for_others

_GENERATIONS = 6
_ARGUMENT_BYTES = 4096
_PASS_ON = frozenset({"timeout", "xargs", "flock", "setsid", "sudo", "time"})
_SCRIPT_DESCRIPTORS = (255, 10)  # where bash and dash keep their script open


def origin_of(pid: int) -> str:
    """Return the script or program behind a process, or "" if none is found.

    The search goes up through the parents, past tools such as socat and sudo. The result only stops
    one unpinned program from replacing another's event by using the same tag. It grants no trust.
    """
    origin = ""
    with contextlib.suppress(OSError):
        for _ in range(_GENERATIONS):
            executable = os.readlink(f"/proc/{pid}/exe").removesuffix(" (deleted)")
            runs_scripts = is_interpreter(executable)
            script = _script(pid, executable) if runs_scripts else None
            if script is None:  # a shell at its prompt, or a program in its own right
                if runs_scripts or not _passes_on(executable):
                    return executable
            elif script and not speaks_for_others(script):
                return script
            origin = executable if runs_scripts and not script else origin
            pid = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
    return origin


def _passes_on(executable: str) -> bool:
    return speaks_for_others(executable) or plain_name(executable) in _PASS_ON


def _script(pid: int, interpreter: str) -> str | None:
    """Return an interpreter's script or module: "" for `-c CODE`, and None at a prompt."""
    with open(f"/proc/{pid}/cmdline", "rb") as file:
        arguments = os.fsdecode(file.read(_ARGUMENT_BYTES)).split("\0")[1:-1]
    previous = ""
    for word in arguments:
        if re.fullmatch(r"-\w*c", word):
            return ""
        if previous == "-m" and not is_shell(interpreter):
            return word.replace("_", "-")  # so that `-m k230_notifications` counts as our command
        # What follows -o is an option too, as in `bash -eo pipefail`.
        if not word.startswith(("-", "+")) and not re.fullmatch(r"[-+]\w*o", previous):
            return _path_of(pid, word)
        previous = word
    return None


def _path_of(pid: int, script: str) -> str:
    """Resolve a script's path, though the shell may have changed folder since it started."""
    for descriptor in _SCRIPT_DESCRIPTORS:
        with contextlib.suppress(OSError):
            opened = os.readlink(f"/proc/{pid}/fd/{descriptor}")
            if os.path.basename(opened) == os.path.basename(script):
                return opened
    return os.path.realpath(os.path.join(f"/proc/{pid}/cwd", script))
