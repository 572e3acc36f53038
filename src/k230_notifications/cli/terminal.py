"""The broker's replies in words and columns, for a person at a terminal."""

from __future__ import annotations

import time

from ..base.terminal import columns, width

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Reply = Any

_SOURCE_COLUMNS = 28
_UNVERIFIED_MARK = " (unverified)"
_AGE_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))


def history_table(state: Reply, screen_width: int, *, whole_text: bool = False) -> str:
    if not state["events"]:
        return "No notifications."
    rows = [("ID", "AGE", "PRIORITY", "SOURCE", "TEXT")]
    rows += [_row(event, whole_text) for event in state["events"]]
    starts = columns([[*row[:-1], ""] for row in rows])
    indent = width(starts[0])
    room = max(20, screen_width - indent)
    return "\n".join(
        start + (text.replace("\n", "\n" + " " * indent) if whole_text else _fit(text, room))
        for start, (*_, text) in zip(starts, rows, strict=True)
    )


def dnd_sentence(dnd: Reply) -> str:
    if not dnd["active"]:
        return "Do Not Disturb is off."
    until = time.strftime(" until %a %H:%M", time.localtime(dnd["until"])) if dnd["until"] else ""
    return f"Do Not Disturb is on{until}{' (quiet hours)' if dnd['quiet_hours'] else ''}."


def _row(event: Reply, whole_text: bool) -> tuple[str, str, str, str, str]:
    mark = _UNVERIFIED_MARK if event["source"] != event["name"] else ""
    parts = [event["summary"], event["body"], *(f"[{label}]" for label in event["actions"])]
    if event["error"]:
        parts.append(f"({event['error']})")
    text = ("\n" if whole_text else " · ").join(filter(None, parts))
    return (
        str(event["id"]),
        _age(time.clock_gettime(time.CLOCK_BOOTTIME) - event["since_boot"]),
        "ongoing" if event["ongoing"] else event["priority"],
        _fit(event["name"], _SOURCE_COLUMNS - len(mark)) + mark,
        text.expandtabs(4) if whole_text else " ".join(text.split()),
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
