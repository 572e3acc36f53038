"""The owner's player: a command that takes a sound file as its last word."""

import asyncio
import contextlib
import io
import logging
import os
import signal
import struct
import subprocess
from pathlib import Path

from ...wire.address import runtime_folder
from ...wire.text import one_line

# Each sound server's own player, by the socket that shows that the server runs.
_PLAYERS = {"pipewire-0": "pw-play", "pulse/native": "paplay"}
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
        self.problem: str | None = None  # with the last sound that it was given

    @property
    def command(self) -> tuple[str, ...]:
        """Empty where the owner has chosen none and no sound server runs."""
        running = (
            (player,)
            for socket, player in _PLAYERS.items()
            if os.path.exists(f"{runtime_folder()}/{socket}")
        )
        return self._chosen or next(running, ())

    @property
    def seems_to_work(self) -> bool:
        import shutil  # it loads every compression library

        command = self.command
        return bool(command and shutil.which(command[0])) and self.problem is None

    async def play(self, sound: Path | int) -> bool:
        """Play a file or a descriptor to its end. Cancelling this stops the player."""
        problem = await self._run(sound)
        if problem and problem != self.problem:
            log.warning("no sound: %s", problem)
        self.problem = problem
        return problem is None

    async def probe(self) -> None:
        """Play a moment of silence, to bring `problem` up to date."""
        with io.FileIO(os.memfd_create("silence"), "wb") as silence:
            silence.write(_SILENT_WAV)
            try:
                await asyncio.wait_for(self.play(silence.fileno()), _PROBE_SECONDS)
            except TimeoutError:
                self.problem = f"{self.command[0]} hangs; see that the sound server has an output"

    async def _run(self, sound: Path | int) -> str | None:
        program, *arguments = self.command
        # A pipe would hold up a talkative player, and outlive one that leaves a child behind.
        with io.FileIO(os.memfd_create("complaints"), "rb") as complaints:
            try:
                process = await asyncio.create_subprocess_exec(
                    program,
                    *arguments,
                    f"/dev/fd/{sound}" if isinstance(sound, int) else sound,
                    pass_fds=[sound] if isinstance(sound, int) else [],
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
