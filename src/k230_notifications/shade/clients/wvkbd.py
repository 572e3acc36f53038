"""Shows and hides wvkbd, the board's on-screen keyboard.

wvkbd ignores the text-input protocol, so signals control it: SIGUSR2 shows it, SIGUSR1 hides it.
"""

import contextlib
import os
import signal
from pathlib import Path

_SESSION = ("XDG_RUNTIME_DIR", "WAYLAND_DISPLAY")


def show_wvkbd(shown: bool) -> None:
    number = signal.SIGUSR2 if shown else signal.SIGUSR1
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            is_named = (process / "comm").read_bytes().startswith(b"wvkbd")
            if is_named and _is_in_our_session(process) and _handles(process, number):
                os.kill(int(process.name), number)


def _is_in_our_session(process: Path) -> bool:
    if process.stat().st_uid != os.getuid():
        return False
    try:
        theirs = os.fsdecode((process / "environ").read_bytes()).split("\0")
    # The kernel hides the environment of a process that has a capability we lack. The process is
    # our user's, so assume that it is in our session.
    except PermissionError:
        return True
    return all(f"{name}={os.environ[name]}" in theirs for name in _SESSION if name in os.environ)


def _handles(process: Path, number: int) -> bool:
    """Whether the process blocks or catches the signal, which would otherwise kill it."""
    status = dict(line.split(b":", 1) for line in (process / "status").read_bytes().splitlines())
    return bool((int(status[b"SigBlk"], 16) | int(status[b"SigCgt"], 16)) >> (number - 1) & 1)
