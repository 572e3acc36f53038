"""The commands of the owner's rules, run in the session rather than in the broker's sandbox.

Sway starts them, so that they have the network, a writable home and a display, which the broker's
unit withholds. Sway is told only the path of a script, in which every word is quoted.
"""

import asyncio
import contextlib
import logging
import os
import shlex
import signal
import subprocess
from collections import deque
from pathlib import Path

from ..base.files import open_private
from ..base.tasks import spawn
from .model.core import Alert
from .model.events import Event
from .model.rules import Command, urgency_asked
from .sway.windows import SwayWindows

AT_ONCE = 2
WAITING = 64  # beyond this the oldest is dropped
RUN_SECONDS = 30.0

# Whichever shell removes the script runs it, so a Sway that thaws late runs nothing twice.
# The pipe tells the broker which process to stop, and then how the command ended.
_SCRIPT = """\
rm -- "$0" || exit
exec 3>"$0.pipe"
echo $$ >&3
cd
export {variables}
{command} </dev/null 3>&-
echo $? >&3
"""

log = logging.getLogger(__name__)


class Commands:
    def __init__(self, folder: Path, sway: SwayWindows) -> None:
        for stale in folder.glob("*"):
            stale.unlink()
        self._folder = folder
        self._sway = sway
        self._waiting: deque[tuple[Command, Event]] = deque(maxlen=WAITING)
        self._running = self._dropped = 0

    def alerted(self, alert: Alert) -> None:
        for command in alert.commands:
            self._dropped += len(self._waiting) == WAITING
            self._waiting.append((command, alert.event))
            if self._running < AT_ONCE:
                self._running += 1
                spawn(self._work_through())

    async def _work_through(self) -> None:
        while self._waiting:
            if self._dropped:
                log.warning("%d commands were dropped, as too many waited", self._dropped)
                self._dropped = 0
            command, event = self._waiting.popleft()
            try:
                problem = await self._run(command, event)
            except OSError as error:
                problem = f"could not start: {error.strerror}"
            if problem:
                log.warning("for event %d, the command %s %s", event.id, list(command), problem)
        self._running -= 1

    async def _run(self, command: Command, event: Event) -> str | None:
        """Returns what went wrong."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        script = self._folder / os.urandom(8).hex()
        pipe, reports = script.with_suffix(".pipe"), asyncio.StreamReader()
        with contextlib.ExitStack() as stack:
            for path in (script, pipe):
                stack.callback(path.unlink, missing_ok=True)
            _write_script(script, command, event)
            os.mkfifo(pipe, 0o600)
            transport, _ = await asyncio.get_running_loop().connect_read_pipe(
                lambda: asyncio.StreamReaderProtocol(reports),
                os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb"),
            )
            stack.callback(transport.close)
            if not await self._sway.start(["/bin/sh", str(script)]):
                spawn(_run_as_child(script), vital=False)
            return await _outcome(reports)


async def _run_as_child(script: Path) -> None:
    # Its output could hold a sender's text, which is kept out of our log.
    quiet = subprocess.DEVNULL
    child = await asyncio.create_subprocess_exec(
        "/bin/sh", script, stdout=quiet, stderr=quiet, start_new_session=True
    )
    await child.wait()


async def _outcome(reports: asyncio.StreamReader) -> str | None:
    shell = status = b""
    try:
        async with asyncio.timeout(RUN_SECONDS):
            shell = await reports.readline()
            status = await reports.readline()
    except TimeoutError:
        return f"was stopped after {RUN_SECONDS:.0f} s"
    finally:
        if shell and not status and not reports.at_eof():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(os.getpgid(int(shell)), signal.SIGKILL)
    return None if status == b"0\n" else f"failed, with status {status.decode().strip() or 'none'}"


def _write_script(path: Path, command: Command, event: Event) -> None:
    source, message = event.sender.source, event.message
    values = {
        "ID": event.id,
        "SOURCE": source.name,
        "SOURCE_ID": source.id,
        "TRUST": source.trust.value,
        "SUMMARY": message.summary,
        "BODY": message.body,
        "CATEGORY": message.category or "",
        "URGENCY": urgency_asked(message).name.lower(),
        "PROGRESS": "" if message.progress is None else message.progress,
        "LINK": message.links[0].url if message.links else "",
    }
    variables = shlex.join(f"NOTIFICATION_{name}={value}" for name, value in values.items())
    with open(path, "x", encoding="utf-8", opener=open_private) as file:
        file.write(_SCRIPT.format(variables=variables, command=shlex.join(command)))
