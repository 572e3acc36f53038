"""Testing sound, vibration, the LED and sleep blocking for `doctor`, with nothing heard or seen."""

import asyncio

from ...base.bus import Unavailable
from ...wire.messages import CueReport
from ..model.cues import CueKind
from .feedbackd import Feedbackd
from .led import Led
from .logind import sleep_held_off
from .player import Player
from .settings import CueSettings
from .sounds import THEME_NAMES
from .theme import find_sound

_Verdict = tuple[bool, str]

_SOUND_IS_OFF = False, "cues.sound is false"


async def examine(
    settings: CueSettings, feedbackd: Feedbackd | None, player: Player
) -> list[CueReport]:
    outputs = _feedbackd(settings, feedbackd) if feedbackd else _own_outputs(settings, player)
    verdicts, sleep = await asyncio.gather(outputs, _sleep())
    return [
        CueReport(cue=cue, works=works, detail=detail)
        for cue, (works, detail) in (verdicts | {"sleep": sleep}).items()
    ]


async def _feedbackd(settings: CueSettings, feedbackd: Feedbackd) -> dict[str, _Verdict]:
    try:
        profile = await feedbackd.profile()
    except Unavailable as error:
        broken = False, f"feedbackd runs, but {error}; restart it"
        return dict.fromkeys(("sound", "vibration", "led"), broken)
    muffled = False, f"feedbackd's profile is {profile}; `fbcli --profile=full` changes that"
    sound = (True, "through feedbackd") if profile == "full" else muffled
    where_fitted = True, "through feedbackd, if it has found one"
    return {
        "sound": sound if settings.sound else _SOUND_IS_OFF,
        "vibration": muffled if profile == "silent" else where_fitted,
        "led": where_fitted,
    }


async def _own_outputs(settings: CueSettings, player: Player) -> dict[str, _Verdict]:
    why = "it does not run" if settings.feedbackd else "cues.feedbackd is false"
    return {
        "sound": await _sound(settings, player),
        "vibration": (False, f"that needs feedbackd, and {why}"),
        "led": _led(settings.led),
    }


async def _sound(settings: CueSettings, player: Player) -> _Verdict:
    if not settings.sound:
        return _SOUND_IS_OFF
    if not (command := player.command):
        return False, "neither PipeWire nor PulseAudio runs; start one, or set cues.player"
    await player.probe()
    if player.problem:
        return False, player.problem
    if not (file := find_sound(THEME_NAMES[CueKind.ALARM], settings.theme)):
        return False, "no sound theme has an alarm; install sound-theme-freedesktop"
    return True, f"{command[0]} plays the sounds in {file.parent}"


def _led(name: str | None) -> _Verdict:
    if not name:
        return False, "none is chosen; set cues.led"
    problem = Led(name).problem()
    return not problem, problem or f"{name} is lit while something is unread"


async def _sleep() -> _Verdict:
    try:
        async with sleep_held_off():
            return True, "logind holds it off while something rings"
    except Unavailable as error:
        remedy = "if this device sleeps, polkit must allow inhibit-block-sleep"
        return False, f"logind does not hold it off ({error}); {remedy}"
