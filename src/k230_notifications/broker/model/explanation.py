"""Explains why an event did or did not get a banner, make a sound, and reach the disk."""

from typing import NamedTuple

from ...wire.errors import Refused
from ...wire.messages import Explanation
from .events import Event, PreviewLevel, Reason, Terms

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
    """The facts needed to explain an event. They include none of the sender's text."""

    terms: Terms
    place: str
    on_disk: bool


class Endings:
    """The verdicts on the last events to leave history."""

    def __init__(self) -> None:
        self._verdicts: dict[int, Verdict] = {}

    def note(self, event: Event, reason: Reason, text: Event | None) -> None:
        """Record how an event left history. `text` is its copy in Earlier, or None if erased."""
        place = "erased" if not text else "missed" if text.unread else "in Earlier"
        on_disk = bool(text and text.terms.persist)
        self._verdicts[event.id] = Verdict(event.terms, f"{reason}, and {place}", on_disk)
        if len(self._verdicts) > REMEMBERED_ENDINGS:
            del self._verdicts[next(iter(self._verdicts))]

    def explain(self, event_id: int, event: Event | None) -> Explanation:
        verdict = self._verdicts.get(event_id)
        if event:
            place = "in history, unread" if event.unread else "in history, read"
            verdict = Verdict(event.terms, place, event.terms.persist)
        if verdict is None:
            raise Refused("event-gone", "it is too long gone to explain")
        terms, sound = verdict.terms, "it rang" if verdict.terms.rings else "one sound"
        return {
            "state": "explained",
            "id": event_id,
            "rules": list(terms.rules),
            "show": _unless(terms.why_no_banner, "no banner", _BANNERS[terms.preview]),
            "cue": _unless(terms.why_no_cue, "no sound", sound),
            "persist": f"{verdict.place}; {_persistence(verdict)}",
        }


def _unless(reason: str, refused: str, granted: str) -> str:
    return f"{refused}, because {REASONS[reason]}" if reason else granted


def _persistence(verdict: Verdict) -> str:
    if verdict.on_disk:
        return "it outlasts a reboot"
    if verdict.terms.persist:
        return "its text does not outlast a reboot"
    why = "its sender marked it private or transient, or `persist` is false for it"
    return f"its text is never on disk, because {why}"
