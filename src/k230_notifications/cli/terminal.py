"""The broker's replies in words and columns, for a person at a terminal."""

from __future__ import annotations

import time

from ..base.language import _
from ..base.terminal import columns, width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..wire.messages import Dnd, Event, Explanation, MissedEvent, MissedPage, State

PREVIEW_WORDS = {"hidden": "private", "source": "source only", "text": "shown"}

_SOURCE_COLUMNS = 28
_HEADINGS = ("ID", "AGE", "PRIORITY", "SOURCE", "TEXT")
_AGE_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))


def history_table(state: State, screen_width: int, *, whole_text: bool = False) -> str:
    rows = [_history_row(event) for event in state["events"]]
    table = _table(rows, None if whole_text else screen_width) if rows else "No notifications."
    missed = f"\n\n{state['missed']} missed; `k230-notifications missed` lists them."
    return table + missed * bool(state["missed"])


def missed_table(missed: MissedPage) -> str:
    """With whole text, as this may be the only place to read it."""
    rows = [_row(event, event["priority"], []) for event in missed["events"]]
    dropped = f"\n\n{missed['dropped']} more were dropped, for their age or to make room."
    return (_table(rows, None) if rows else "Nothing missed.") + dropped * bool(missed["dropped"])


def explanation(reply: Explanation) -> str:
    rules = [("rules:", rule) for rule in reply["rules"] or ["none matched"]]
    rest = [("show:", reply["show"]), ("cue:", reply["cue"]), ("persist:", reply["persist"])]
    return "\n".join(columns(rules + rest))


def dnd_sentence(dnd: Dnd) -> str:
    if not dnd["active"]:
        return _("Do Not Disturb is off.")
    if dnd["until"] is None:
        return _("Do Not Disturb is on.")
    until = time.strftime("%a %H:%M", time.localtime(dnd["until"]))
    if dnd["quiet_hours"]:
        return _("Do Not Disturb is on until {time} (quiet hours).").format(time=until)
    return _("Do Not Disturb is on until {time}.").format(time=until)


def _table(rows: list[tuple[str, ...]], screen_width: int | None) -> str:
    """Without a width to fit, each text is whole."""
    starts = columns([[*row[:-1], ""] for row in (_HEADINGS, *rows)])
    indent = width(starts[0])

    def laid_out(text: str) -> str:
        if screen_width is None:
            return text.replace("\0", "\n").expandtabs(4).replace("\n", "\n" + " " * indent)
        return _fit(" ".join(text.replace("\0", " · ").split()), max(20, screen_width - indent))

    texts = [laid_out(row[-1]) for row in (_HEADINGS, *rows)]
    return "\n".join(start + text for start, text in zip(starts, texts, strict=True))


def _history_row(event: Event) -> tuple[str, ...]:
    extras = [f"[{label}]" for label in event["actions"]]
    extras += [f"({event['error']})"] if event["error"] else []
    return _row(event, "ongoing" if event["ongoing"] else event["priority"], extras)


def _row(event: Event | MissedEvent, priority: str, extras: list[str]) -> tuple[str, ...]:
    """The parts of its text are joined by NUL, which no text holds."""
    mark = _(" (unverified)") if event["source"] != event["name"] else ""
    return (
        str(event["id"]),
        _age(time.clock_gettime(time.CLOCK_BOOTTIME) - event["since_boot"]),
        priority,
        _fit(event["name"], _SOURCE_COLUMNS - len(mark)) + mark,
        "\0".join(filter(None, (event["summary"], event["body"], *extras))),
    )


def _age(seconds: float) -> str:
    return next(
        (f"{seconds // size:.0f}{unit}" for unit, size in _AGE_UNITS if seconds >= size), "now"
    )


def _fit(text: str, room: int) -> str:
    if width(text) <= room:
        return text
    text = text[: 4 * room]
    while width(text) >= room:
        text = text[:-1]
    return text + "…"
