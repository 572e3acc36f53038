"""Playing sounds through a command, such as pw-play, that takes the file as its last argument."""

import asyncio
import contextlib
import io
import logging
import os
import signal
import struct
import subprocess
from pathlib import Path
from typing import BinaryIO

from ...base import libc
from ...wire.address import runtime_folder
from ...wire.text import one_line

# Each sound server's player, keyed by the server's socket in the runtime folder.
_PLAYERS = {"pipewire-0": "pw-play", "pulse/native": "paplay"}
# For each player: its option that sets a stream's role, the role of a single sound, and the role of
# a ring. Without a role a sound counts as music, and plays at the volume last set for music.
_ROLES = {
    "pw-play": ("--media-role=", "Notification", "Alarm"),
    "paplay": ("--property=media.role=", "event", "alarm"),
}
_COMPLAINT_BYTES = 200
_PROBE_SECONDS = 4.0  # less than a client waits for the broker's reply

_SAMPLES = bytes(160)
_SILENT_WAV = (
    struct.pack(
        "<4sI4s4sIHHIIHH4sI",
        *(b"RIFF", 36 + len(_SAMPLES), b"WAVE"),
        *(b"fmt ", 16, 1, 1, 8000, 16000, 2, 16),  # PCM, one channel, 8 kHz, 16 bits
        *(b"data", len(_SAMPLES)),
    )
    + _SAMPLES
)

log = logging.getLogger(__name__)


class Player:
    def __init__(self, chosen: tuple[str, ...]) -> None:
        self._chosen = chosen
        self.problem: str | None = None  # why the last sound did not play

    @property
    def command(self) -> tuple[str, ...]:
        """The configured player, or else the running sound server's. Empty if there is neither."""
        running = (
            (player,)
            for socket, player in _PLAYERS.items()
            if os.path.exists(f"{runtime_folder()}/{socket}")
        )
        return self._chosen or next(running, ())

    @property
    def seems_to_work(self) -> bool:
        command = self.command
        return bool(command) and self.problem is None and _is_installed(command[0])

    async def play(self, sound: Path | BinaryIO, *, rings: bool = False) -> bool:
        """Play a path or an open file, and return whether it played. Cancel to stop the sound."""
        problem = await self._run(sound, rings)
        if problem and problem != self.problem:
            log.warning("no sound: %s", problem)
        self.problem = problem
        return problem is None

    async def probe(self) -> None:
        """Play a moment of silence, to bring `problem` up to date."""
        with io.FileIO(libc.memfd_create(b"silence"), "wb") as silence:
            silence.write(_SILENT_WAV)
            try:
                async with asyncio.timeout(_PROBE_SECONDS):
                    await self.play(silence)
            except TimeoutError:
                self.problem = "the player hangs; see that the sound server has an output"

    async def _run(self, sound: Path | BinaryIO, rings: bool) -> str | None:
        if not (command := self.command):
            return "the sound server has stopped"
        program, *arguments = command
        if roles := _ROLES.get(os.path.basename(program)):
            option, single, ring = roles
            # The role goes first, so that the owner's own arguments can override it.
            arguments.insert(0, option + (ring if rings else single))
        path, descriptors = _for_a_child(sound)
        # The player's stderr goes to a file in memory. A full pipe would block the player, and a
        # pipe would stay open if the player left a child behind.
        with io.FileIO(libc.memfd_create(b"complaints"), "rb") as complaints:
            try:
                process = await asyncio.create_subprocess_exec(
                    program,
                    *arguments,
                    path,
                    pass_fds=descriptors,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=complaints,
                    process_group=0,
                )
            except OSError as error:
                return f"cannot run {program}: {error.strerror}; install it, or set cues.player"
            try:
                status = await process.wait()
            finally:
                if process.returncode is None:
                    with contextlib.suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
            said = os.pread(complaints.fileno(), _COMPLAINT_BYTES, 0).decode(errors="replace")
        return None if status == 0 else f"{program} failed: {one_line(said) or f'status {status}'}"


def _for_a_child(sound: Path | BinaryIO) -> tuple[str, list[int]]:
    """Return the path to give the player, and the descriptors that it must inherit."""
    if isinstance(sound, Path):
        return str(sound), []
    return f"/dev/fd/{sound.fileno()}", [sound.fileno()]


def _is_installed(program: str) -> bool:
    """Like shutil.which, which we avoid because importing shutil loads compression libraries."""
    return any(os.access(Path(folder, program), os.X_OK) for folder in os.get_exec_path())
