"""Choosing the sound for an alert, and playing it through feedbackd or the player command.

A sender may name a sound file. The player gets a checked copy of it, and never the sender's path.
"""

import io
import logging
import os
import stat
from typing import TYPE_CHECKING, BinaryIO

from ...base import libc
from ...base.tasks import in_thread
from ..model.cues import Cue, CueKind
from .player import Player
from .settings import CueSettings
from .theme import find_sound

if TYPE_CHECKING:
    from .feedbackd import Feedbackd

FILE_BYTES = 8 * 1024 * 1024  # 45 seconds of CD audio

# The magic numbers of Ogg and FLAC. Only these formats and WAV are played, because some players
# treat a text file as a playlist, and fetch or run what it names.
_AUDIO_STARTS = (b"OggS", b"fLaC")

# Sound names for each kind of cue, best first, from the XDG Sound Naming specification. The
# freedesktop theme has the last name in each tuple.
THEME_NAMES = {
    CueKind.NOTIFICATION: ("notification-new-generic", "message"),
    CueKind.MESSAGE: ("message-new-instant",),
    CueKind.CRITICAL: ("dialog-warning",),
    CueKind.BATTERY: ("battery-low", "dialog-warning"),
    CueKind.REMINDER: ("alarm-clock-elapsed",),
    CueKind.ALARM: ("alarm-clock-elapsed",),
    CueKind.CALL: ("phone-incoming-call",),
}

# feedbackd's default theme has no sound for `notification-new-generic` or `battery-low`, so every
# cue that does not ring uses the event for a message.
_MESSAGE_EVENT = "message-new-instant"
_RINGING_EVENTS = {
    CueKind.REMINDER: "alarm-clock-elapsed",
    CueKind.ALARM: "alarm-clock-elapsed",
    CueKind.CALL: "phone-incoming-call",
}

log = logging.getLogger(__name__)


async def sound_through_player(player: Player, cue: Cue, theme: str) -> None:
    """Play a cue's sound.

    If a custom sound is missing, or a custom file will not play, the theme's usual sound is played.
    """
    names = THEME_NAMES[cue.kind]
    if cue.sound and cue.sound.startswith("/"):
        if copy := await _checked_copy(cue.sound):
            with copy:
                if await player.play(copy, rings=bool(cue.ring_seconds)):
                    return
    elif cue.sound:
        names = (cue.sound, *names)
    if file := find_sound(names, theme):
        await player.play(file, rings=bool(cue.ring_seconds))


async def sound_through_feedbackd(feedbackd: "Feedbackd", cue: Cue, settings: CueSettings) -> None:
    hints = {}
    if not settings.sound:
        hints["profile"] = "quiet"  # this profile still vibrates
    elif file := await _own_file(cue, settings.theme):
        hints["sound-file"] = file
    event = _RINGING_EVENTS.get(cue.kind, _MESSAGE_EVENT)
    await feedbackd.give(event, hints, endless=bool(cue.ring_seconds))


async def _own_file(cue: Cue, theme: str) -> str | None:
    """Return a file for feedbackd to play in place of its default sound, or None."""
    if cue.sound and cue.sound.startswith("/") and (copy := await _checked_copy(cue.sound)):
        copy.close()
        # feedbackd cannot open our copy. The sender's path is safe to pass, because feedbackd
        # decodes only Ogg and WAV.
        return cue.sound
    names = [cue.sound] if cue.sound else []
    if cue.kind in (CueKind.CRITICAL, CueKind.BATTERY):
        names += THEME_NAMES[cue.kind]
    file = find_sound(names, theme)
    return str(file) if file else None


class _NotASound(Exception):
    """A sound file was refused. The message says why, and quotes nothing from the sender."""


async def _checked_copy(path: str) -> BinaryIO | None:
    """Copy a sound file into memory, where the sender cannot change it. None if it is refused."""
    try:
        return await in_thread(lambda: _copy(path))  # the file may be on a mount that hangs
    except (_NotASound, OSError, ValueError) as error:
        why = error if isinstance(error, _NotASound) else "it cannot be read"
        log.info("a notification's sound file was not played: %s", why)
        return None


def _copy(path: str) -> BinaryIO:
    # O_PATH finds the file without opening it, which for a device or a pipe would have effects.
    found = os.open(path, os.O_PATH)
    try:
        status = os.fstat(found)
        if not stat.S_ISREG(status.st_mode):
            raise _NotASound("it is not a regular file")
        if status.st_size > FILE_BYTES:
            raise _NotASound(f"it is over {FILE_BYTES // 2**20} MiB")
        copy = io.FileIO(libc.memfd_create(b"sound"))
        with open(f"/proc/self/fd/{found}", "rb", buffering=0) as source:
            os.sendfile(copy.fileno(), source.fileno(), 0, status.st_size)
    finally:
        os.close(found)
    start = os.pread(copy.fileno(), 12, 0)
    if not (start.startswith(_AUDIO_STARTS) or (start[:4], start[8:]) == (b"RIFF", b"WAVE")):
        raise _NotASound("it is not Ogg, WAV or FLAC")
    return copy
