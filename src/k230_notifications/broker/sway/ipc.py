"""Blocking conversations with Sway, through i3ipc."""

import contextlib
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...base.wall_timer import boot_time
from ...wire.address import runtime_folder
from ..model.windows import Windows, keys_of
from .connection import Connection

T = TypeVar("T")

RETRY_SECONDS = 1.0  # between attempts to reach an absent Sway, which only requests prompt


class Instance(NamedTuple):
    path: str
    run: str  # differs after a restart, even where the path is the same


def find_sway() -> Instance | None:
    """$SWAYSOCK's, unless that one has died. Then the newest that is running."""
    if (named := os.environ.get("SWAYSOCK")) and (found := _instance(named)):
        return found
    usual = Path(runtime_folder()).glob(f"sway-ipc.{os.getuid()}.*.sock")
    return max(filter(None, map(_instance, map(str, usual))), key=lambda i: i.run, default=None)


def _instance(path: str) -> Instance | None:
    # A killed Sway leaves its socket behind, with its pid in the name.
    pid = re.search(r"sway-ipc\.\d+\.(\d+)\.sock$", path)
    with contextlib.suppress(OSError):
        if pid is None or os.path.exists(f"/proc/{pid[1]}"):
            status = os.stat(path)
            return Instance(path, f"{status.st_mtime_ns:020}.{status.st_ino}")
    return None


class Conversation(Connection):
    """Raises OSError if Sway is gone or frozen."""

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance.path)
        self._run = instance.run

    def windows(self) -> Windows:
        taken = boot_time()
        containers = [node for node in self.get_tree() if node.type in ("con", "floating_con")]
        by_key = {
            key: node.id
            for node in containers
            for key in keys_of(node.app_id or node.window_class, node.pid)
        }
        return Windows(self._run, frozenset(node.id for node in containers), by_key, taken)

    def focus(self, container: int) -> bool:
        return all(reply.success for reply in self.command(f"[con_id={container:d}] focus"))

    def start(self, command: Sequence[str]) -> bool:
        """Sway hands the line to a shell, but first looks in it for separators and variables."""
        line = " ".join(re.sub(r"[^\w/.=:+-]", _for_shell, word) or "''" for word in command)
        return all(reply.success for reply in self.command(f"exec exec {line}"))

    def version(self) -> tuple[int, int]:
        reply = self.get_version()
        return reply.major, reply.minor

    def outputs(self) -> dict[str, bool]:
        """Whether each output that is in use is lit."""
        outputs = [output.ipc_data for output in self.get_outputs() if output.active]
        # `dpms` is the older name of `power`, and the only one that every Sway has.
        return {output["name"]: output.get("power", output.get("dpms")) for output in outputs}

    def switch(self, outputs: list[str], *, on: bool) -> None:
        setting = "power" if self.version() >= (1, 8) else "dpms"
        for name in outputs:
            self.command(f'output "{name}" {setting} {"on" if on else "off"}')

    def feign_activity(self) -> None:
        """An idle manager then resumes, and starts its timers again."""
        self.command("seat * cursor move 0 0")

    def is_locked(self) -> bool:
        """Sway has no word for it, but a lock leaves every seat without a focus."""
        return not any(seat.focus for seat in self.get_seats())


def _for_shell(sign: re.Match[str]) -> str:
    return {"'": '"\'"', "\\": "\\\\", "$": "'$$'"}.get(sign[0], f"'{sign[0]}'")


def converse(question: Callable[[Conversation], T]) -> T | None:
    """None if Sway is not there, or does not answer."""
    if instance := find_sway():
        with contextlib.suppress(OSError), contextlib.closing(Conversation(instance)) as sway:
            return question(sway)
    return None
