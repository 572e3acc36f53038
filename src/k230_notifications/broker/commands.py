"""Running the rules' `run` commands, in the Sway session rather than in the broker's sandbox.

Sway starts each command, so that it has the network, a writable home and a display, which the
broker's unit withholds. Sway is given only the path of a script, in which every word is quoted. If
Sway does not start the script, the broker runs it as its own child.
"""

import asyncio
import contextlib
import logging
import os
import shlex
import signal
import subprocess
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from pathlib import Path

from ..base.files import open_private
from ..base.language import _
from ..base.tasks import spawn
from .model.events import Event
from .model.rules import Command, urgency_asked

AT_ONCE = 2
WAITING = 512  # the most queued commands; beyond this the oldest is dropped, and the owner is told
RUN_SECONDS = 30

# The script first deletes itself, and exits if that fails. So the command runs only once, even if a
# frozen Sway starts the script after the broker has. `timeout` kills the command with its children,
# even if the broker has died meanwhile. The pipe carries the exit status to the broker. Opening the
# pipe with <> never waits for a reader.
_SCRIPT = """\
rm -- "$0" || exit
exec 3<>"$0.pipe"
cd
export {variables}
timeout -s KILL {seconds} {command} </dev/null 3>&-
echo $? >&3
"""
_KILLED = str(128 + signal.SIGKILL)
# Extra time to wait for the exit status, beyond RUN_SECONDS, as a slow device takes a while to
# start and end the script.
_REPORT_SECONDS = 10

log = logging.getLogger(__name__)


class Commands:
    def __init__(
        self,
        folder: Path,
        start_in_session: Callable[[Sequence[str]], Awaitable[bool]],
        tell_owner: Callable[[str, str, str], None],
    ) -> None:
        for stale in folder.glob("*"):
            stale.unlink(missing_ok=True)
        self._folder = folder
        self._start_in_session = start_in_session
        self._tell_owner = tell_owner
        self._waiting: deque[tuple[Command, Event]] = deque(maxlen=WAITING)
        self._running = 0
        self._dropped = 0  # commands dropped since the queue was last empty

    def queue(self, commands: Iterable[Command], event: Event) -> None:
        for command in commands:
            if len(self._waiting) == WAITING:
                self._note_drop()
            self._waiting.append((command, event))
            if self._running < AT_ONCE:
                self._running += 1
                spawn(self._work_through())

    def _note_drop(self) -> None:
        self._dropped += 1
        if self._dropped == 1:
            self._tell_owner(
                _("A rule's command was skipped"),
                _("Notifications came faster than it could run. The broker's log has the count."),
                "commands-dropped",
            )

    async def _work_through(self) -> None:
        while self._waiting:
            command, event = self._waiting.popleft()
            try:
                problem = await self._run(command, event)
            except OSError as error:
                problem = f"could not start: {error.strerror}"
            if problem:
                log.warning("for event %d, the command %s %s", event.id, list(command), problem)
        self._running -= 1
        if self._dropped:
            log.warning("%d commands were dropped, as too many waited", self._dropped)
            self._dropped = 0

    async def _run(self, command: Command, event: Event) -> str | None:
        """Run one command to its end, and return what went wrong, if anything."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        script = self._folder / os.urandom(8).hex()
        pipe, reports = script.with_suffix(".pipe"), asyncio.StreamReader()
        with contextlib.ExitStack() as stack:
            for path in (script, pipe):
                stack.callback(path.unlink, missing_ok=True)
            _write_script(script, command, event)
            os.mkfifo(pipe, 0o600)
            transport, _protocol = await asyncio.get_running_loop().connect_read_pipe(
                lambda: asyncio.StreamReaderProtocol(reports),
                os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb"),
            )
            stack.callback(transport.close)
            if not await self._start_in_session(["/bin/sh", str(script)]):
                spawn(_run_as_child(script), vital=False)
            return await _outcome(reports)


async def _run_as_child(script: Path) -> None:
    # The command's output could hold a notification's text, which must stay out of our log.
    quiet = subprocess.DEVNULL
    child = await asyncio.create_subprocess_exec(
        "/bin/sh", script, stdout=quiet, stderr=quiet, start_new_session=True
    )
    await child.wait()


async def _outcome(reports: asyncio.StreamReader) -> str | None:
    status = ""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(RUN_SECONDS + _REPORT_SECONDS):
            status = (await reports.readline()).decode().strip()
    if status == _KILLED:
        return f"was stopped; a command has {RUN_SECONDS} s"
    return None if status == "0" else f"failed, with status {status or 'none'}"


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
        "PROGRESS": "" if message.look.progress is None else message.look.progress,
        "LINK": message.links[0].url if message.links else "",
    }
    variables = shlex.join(f"NOTIFICATION_{name}={value}" for name, value in values.items())
    with open(path, "x", encoding="utf-8", opener=open_private) as file:
        file.write(
            _SCRIPT.format(variables=variables, seconds=RUN_SECONDS, command=shlex.join(command))
        )
