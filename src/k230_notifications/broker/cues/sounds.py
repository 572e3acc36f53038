"""Which sound a cue has, and giving it to feedbackd or to the player."""

from typing import TYPE_CHECKING

from ..model.cues import Cue, CueKind
from .player import Player
from .settings import CueSettings
from .sound_file import checked_copy
from .theme import find_sound

if TYPE_CHECKING:
    from .feedbackd import Feedbackd

# From the XDG Sound Naming specification, best first. The freedesktop theme has each last one.
THEME_NAMES = {
    CueKind.NOTIFICATION: ("notification-new-generic", "message"),
    CueKind.MESSAGE: ("message-new-instant",),
    CueKind.CRITICAL: ("dialog-warning",),
    CueKind.BATTERY: ("battery-low", "dialog-warning"),
    CueKind.REMINDER: ("alarm-clock-elapsed",),
    CueKind.ALARM: ("alarm-clock-elapsed",),
    CueKind.CALL: ("phone-incoming-call",),
}

# feedbackd's default theme has no sound for `notification-new-generic` or `battery-low`, so all
# that does not ring is given as a message.
_MESSAGE_EVENT = "message-new-instant"
_RINGING_EVENTS = {
    CueKind.REMINDER: "alarm-clock-elapsed",
    CueKind.ALARM: "alarm-clock-elapsed",
    CueKind.CALL: "phone-incoming-call",
}


async def sound_through_player(player: Player, cue: Cue, theme: str) -> None:
    """A sender's sound that is missing or will not play gives way to the usual one."""
    names = THEME_NAMES[cue.kind]
    if cue.sound and cue.sound.startswith("/"):
        if copy := await checked_copy(cue.sound):
            with copy:
                if await player.play(copy):
                    return
    elif cue.sound:
        names = (cue.sound, *names)
    if file := find_sound(names, theme):
        await player.play(file)


async def sound_through_feedbackd(feedbackd: "Feedbackd", cue: Cue, settings: CueSettings) -> None:
    hints = {}
    if not settings.sound:
        hints["profile"] = "quiet"  # it still vibrates
    elif file := await _own_file(cue, settings.theme):
        hints["sound-file"] = file
    event = _RINGING_EVENTS.get(cue.kind, _MESSAGE_EVENT)
    await feedbackd.give(event, hints, endless=bool(cue.ring_seconds))


async def _own_file(cue: Cue, theme: str) -> str | None:
    """What feedbackd should play in place of its event's sound."""
    if cue.sound and cue.sound.startswith("/") and (copy := await checked_copy(cue.sound)):
        copy.close()
        return cue.sound  # it cannot reach our copy, but it only decodes Ogg and WAV
    names = [cue.sound] if cue.sound else []
    if cue.kind in (CueKind.CRITICAL, CueKind.BATTERY):
        names += THEME_NAMES[cue.kind]
    file = find_sound(names, theme)
    return str(file) if file else None
