"""Why an event did or did not show, cue and persist."""

from typing import NamedTuple

from ...wire.errors import Refused
from ...wire.messages import Explanation
from .cues import RING_SECONDS, kind_of
from .events import Event, PreviewLevel, Reason

REMEMBERED_ENDINGS = 256

REASONS = {
    "blocked": "a rule blocks it",
    "rule": "a rule mutes it",
    "muted": "its source is muted",
    "dnd": "Do Not Disturb was on",
    "quiet": "its sender asked for quiet",
    "low": "its urgency is low",
    "progress": "it only updated its progress",
    "flood": "it came in a flood, which makes one sound",
    "silent": "its sender or a rule asked for no sound, or it is a level display",
}

_BANNERS = {
    PreviewLevel.TEXT: "a banner with its text",
    PreviewLevel.SOURCE: "a banner that names only its source",
    PreviewLevel.HIDDEN: "a private banner",
}


class Verdict(NamedTuple):
    """All that explains an event. It holds none of the sender's text."""

    rules: tuple[str, ...]
    why_no_banner: str
    why_no_cue: str
    preview: PreviewLevel
    persist: bool
    unread: bool
    rings: bool
    ending: Reason | None = None
    missed: bool = False


class Endings:
    """The verdicts on the last events to leave history."""

    def __init__(self) -> None:
        self._verdicts: dict[int, Verdict] = {}

    def note(self, event: Event, reason: Reason, *, missed: bool) -> None:
        self._verdicts[event.id] = _verdict(event, reason, missed)
        if len(self._verdicts) > REMEMBERED_ENDINGS:
            del self._verdicts[next(iter(self._verdicts))]

    def explain(self, event_id: int, event: Event | None) -> Explanation:
        verdict = _verdict(event) if event else self._verdicts.get(event_id)
        if verdict is None:
            raise Refused("event-gone", "it is too long gone to explain")
        banner, sound = _BANNERS[verdict.preview], "it rang" if verdict.rings else "one sound"
        return {
            "state": "explained",
            "id": event_id,
            "rules": list(verdict.rules),
            "show": _unless(verdict.why_no_banner, "no banner", banner),
            "cue": _unless(verdict.why_no_cue, "no sound", sound),
            "persist": _persistence(verdict),
        }


def _verdict(event: Event, ending: Reason | None = None, missed: bool = False) -> Verdict:
    rings = bool(event.message.category) and kind_of(event.message) in RING_SECONDS
    return Verdict(
        event.rules,
        event.why_no_banner,
        event.why_no_cue,
        event.preview,
        event.persist,
        event.unread,
        rings,
        ending,
        missed,
    )


def _unless(reason: str, refused: str, granted: str) -> str:
    return f"{refused}, because {REASONS[reason]}" if reason else granted


def _persistence(verdict: Verdict) -> str:
    if verdict.ending and not verdict.missed:
        return f"{verdict.ending}, and not kept"
    if not verdict.unread:
        return "in history and read, so a reboot ends it"
    place = (
        f"{verdict.ending} unread, to the missed list" if verdict.ending else "in history, unread"
    )
    if verdict.persist:
        return f"{place}; it outlasts a reboot"
    why = "its sender marked it private or transient, or `persist` is false for it"
    return f"{place}; only a trace outlasts a reboot, because {why}"
