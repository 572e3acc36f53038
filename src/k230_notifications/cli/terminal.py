"""The broker's replies in words and columns, for a person at a terminal."""

from __future__ import annotations

import time

from ..base.language import _
from ..base.terminal import columns, width
from ..wire.text import has_unverified_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..wire.messages import Card, Dnd, EarlierEntry, EarlierPage, Explanation, State

PREVIEW_WORDS = {"hidden": "private", "source": "source only", "text": "shown"}

_SOURCE_COLUMNS = 28
_AGE_UNITS = (("d", 86400), ("h", 3600), ("m", 60), ("s", 1))


def history_table(state: State, screen_width: int, *, whole_text: bool = False) -> str:
    rows = [_history_row(event) for event in state["events"]]
    rows += [_row(card, "snoozed", []) for card in state["snoozed"]]
    table = (
        _table(rows, "PRIORITY", None if whole_text else screen_width)
        if rows
        else "No notifications."
    )
    missed = f"\n\n{state['missed']} missed; `k230-notifications missed` lists them."
    return table + missed * bool(state["missed"])


def earlier_table(page: EarlierPage, if_none: str) -> str:
    """Format past notifications as a table. Text is not cut, as it may be shown nowhere else."""
    rows = [_entry_row(entry) for entry in page["events"]]
    dropped = f"\n\n{page['dropped']} more were dropped, for their age or to make room."
    return (_table(rows, "STATE", None) if rows else if_none) + dropped * bool(page["dropped"])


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


def _table(rows: list[tuple[str, ...]], state: str, screen_width: int | None) -> str:
    """Lay out rows, with `state` as the third heading. Text is cut to `screen_width`, if given."""
    rows = [("ID", "AGE", state, "SOURCE", "TEXT"), *rows]
    starts = columns([[*row[:-1], ""] for row in rows])
    indent = width(starts[0])

    def laid_out(text: str) -> str:
        if screen_width is None:
            return text.replace("\0", "\n").expandtabs(4).replace("\n", "\n" + " " * indent)
        return _fit(" ".join(text.replace("\0", " · ").split()), max(20, screen_width - indent))

    texts = [laid_out(row[-1]) for row in rows]
    return "\n".join(start + text for start, text in zip(starts, texts, strict=True))


def _entry_row(entry: EarlierEntry) -> tuple[str, ...]:
    text = entry["summary"] + entry["body"]
    links = [link["url"] for link in entry["links"] if link["url"] not in text]
    return _row(entry, "missed" if entry["unread"] else entry["ending"], links)


def _history_row(event: Card) -> tuple[str, ...]:
    extras = [f"[{label}]" for label in event["actions"]]
    extras += [f"({event['error']})"] if event["error"] else []
    return _row(event, "ongoing" if event["ongoing"] else event["priority"], extras)


def _row(event: Card | EarlierEntry, state: str, extras: list[str]) -> tuple[str, ...]:
    """Return one row's cells. NUL joins the parts of the text, for `_table` to lay them out."""
    mark = _(" (unverified)") if has_unverified_name(event) else ""
    return (
        str(event["id"]),
        _age(time.clock_gettime(time.CLOCK_BOOTTIME) - event["since_boot"]),
        state,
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
