"""`setup`: writes a user's units and D-Bus activation files, or takes them away again.

`install` and `remove` do their work as they are iterated, and yield the lines to print.
"""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from ..base.paths import PROJECT, data_folders, state_folder
from ..base.program import Failure
from ..wire.address import runtime_folder
from . import rivals, user_units
from .user_units import BROKER, HEADER, PARTS, SWAY_LINE

BINDINGS = """\
bindsym $mod+n nop k230 toggle
bindsym $mod+period nop k230 open-latest
bindsym $mod+comma nop k230 dismiss-latest
bindsym $mod+Ctrl+comma nop k230 dismiss-all
bindsym $mod+Ctrl+period nop k230 restore
bindsym $mod+Ctrl+n nop k230 dnd toggle
focus_on_window_activation focus"""


def install() -> Iterator[str]:
    if os.getuid() == 0:
        raise Failure("every app of root's would count as the system; run this as Sway's user")
    programs, parts = programs_folder(), []
    for part in PARTS:
        if reason := why_not_installed(part):
            yield f"Left out {part}: {reason}."
        else:
            parts.append(part)

    state_home = str(state_folder().parent).replace("%", "%%")
    units = user_units.systemd_files(parts, programs, state_home)
    files = {_unit_folder() / name: text for name, text in units.items()}
    activations = user_units.bus_files(parts, programs)
    files |= {_bus_folder() / name: text for name, text in activations.items()}
    for path in files:
        if path.parent == _unit_folder() and os.path.lexists(path) and not _is_ours(path):
            raise Failure(f"{path} was not written by this command; move it away first")
    try:
        yield from _delete([path for path in _written_files() if path not in files])
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            yield f"Wrote {path}"
    except OSError as error:
        raise Failure(f"cannot write {error.filename}: {error.strerror}") from error

    for rival in rivals.installed():
        yield f"\n{rival.name} is a notification server too, and only one can run."
        yield f"To remove it, {rival.remedy}."
    yield "\nThis line in Sway's configuration starts the parts:\n"
    yield SWAY_LINE
    if not _systemctl("daemon-reload"):
        yield "\nsystemd is not running for this user now. Without it, use these lines instead:\n"
        yield from (f"exec {shlex.join(user_units.command(part, programs))}" for part in parts)
    yield f"\nThese lines give it keys, and let a tap raise an app's window:\n\n{BINDINGS}"


def remove() -> Iterator[str]:
    written = _written_files()
    if not written:
        yield "There is nothing to remove."
        return
    if _systemctl("stop", *(path.name for path in written if path.parent == _unit_folder())):
        yield "Stopped the parts."
    yield from _delete(written)
    _systemctl("daemon-reload")
    yield "Sway's configuration no longer needs any line that names k230."
    yield f"Your settings are kept, and so are the notifications and reminders in {state_folder()}."


def why_not_installed(part: str) -> str | None:
    """Return why one of our programs, such as k230-shade, cannot run, or None if it can.

    pip installs every program even without its optional libraries, so those are checked too.
    """
    if not (programs_folder() / part).is_file():
        return f"it is not in {programs_folder()}"
    if part == BROKER:
        return None
    extra = user_units.definition(part)["extra"]
    for requirement in metadata.requires(PROJECT) or []:
        if match := re.match(rf"([\w.-]+).*extra == ['\"]{extra}['\"]", requirement):
            try:
                metadata.distribution(match[1])
            except metadata.PackageNotFoundError:
                return f"it needs {match[1]}, which comes with the `{extra}` extra"
    return None


def programs_folder() -> Path:
    return Path(sys.argv[0]).resolve().parent


def _unit_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user")


def _bus_folder() -> Path:
    return Path(data_folders()[0], "dbus-1/services")


def _written_files() -> list[Path]:
    found = [*_unit_folder().glob("k230-*"), *_bus_folder().glob("*k230*")]
    return sorted(filter(_is_ours, found))


def _is_ours(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(HEADER.encode())


def _delete(paths: list[Path]) -> Iterator[str]:
    for path in paths:
        path.unlink()
        yield f"Removed {path}"


def _systemctl(*arguments: str) -> bool:
    """Run `systemctl --user`. Return False if it fails, or if this user has no systemd running."""
    if not Path(runtime_folder(), "systemd/private").exists():
        return False
    return subprocess.run(["systemctl", "--user", *arguments], check=False).returncode == 0
