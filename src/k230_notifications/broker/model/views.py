"""The model as clients see it. docs/protocol.md describes each field."""

from collections.abc import Callable

from ...wire.framing import to_json
from ...wire.limits import BODY_BYTES, EVENTS, HISTORY_REPLY_BYTES, LABEL_BYTES, LINE_BYTES, SCHEMA
from ...wire.text import cut, cut_as_json, one_line
from .controls import Controls, Dnd
from .core import Model
from .events import Event, Now, Source, Trust
from .names import PRIVATE_SOURCE, UNVERIFIED_MARK
from .windows import Windows

Fields = dict[str, object]

_PREVIEW_BYTES = 2048
_ROW_BYTES = (HISTORY_REPLY_BYTES - _PREVIEW_BYTES) // EVENTS - len(",")

# All that a private preview says of its event's text and source.
_HIDDEN: Fields = {"source": PRIVATE_SOURCE, "summary": "New notification", "icon": None}
_HIDDEN_EXTRAS: Fields = {
    "body": "",
    "name": PRIVATE_SOURCE,
    "verified": True,
    "progress": None,
    "icon_file": None,
}


class Views:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._brief_rows = _Rows(model, _brief_row)
        self._full_rows = _Rows(model, _full_row)

    def history(self, windows: Windows, now: Now) -> bytes:
        first, _ = self._model.previews(now)
        return self._line({"preview": first and _preview(first)}, self._brief_rows.encoded(windows))

    def state(self, windows: Windows, now: Now, *, with_events: bool) -> bytes:
        first, behind = self._model.previews(now)
        fields: Fields = {
            "preview": first and _full_preview(first, windows),
            "behind": behind and _full_preview(behind, windows),
            "dnd": dnd_view(self._model.dnd(now)),
            "muted": muted_view(self._model.controls),
        }
        return self._line(fields, self._full_rows.encoded(windows) if with_events else None)

    def _line(self, fields: Fields, rows: bytes | None) -> bytes:
        head = to_json({"schema": SCHEMA, "count": len(self._model.history.events), **fields})
        if rows is None:
            return f"{head}\n".encode()
        return b'%b,"events":[%b]}\n' % (head.removesuffix("}").encode(), rows)


class _Rows:
    """Encodes each event once, because a shell asks for all of them every second."""

    def __init__(self, model: Model, encode: Callable[[Event, bool], bytes]) -> None:
        self._history = model.history
        self._encode = encode
        self._rows: dict[tuple[Event, bool], bytes] = {}
        self._joined = b""
        self._made_from: tuple[int, Windows] | None = None

    def encoded(self, windows: Windows) -> bytes:
        if self._made_from != (self._history.revision, windows):
            self._made_from = self._history.revision, windows
            shown = [(event, windows.offer_action(event)) for event in self._history.ranked()]
            self._rows = {row: self._rows.get(row) or self._encode(*row) for row in shown}
            self._joined = b",".join(self._rows.values())
        return self._joined


def dnd_view(dnd: Dnd) -> Fields:
    until = None if dnd.until is None else round(dnd.until)
    return {"active": dnd.active, "until": until, "quiet_hours": dnd.quiet_hours}


def muted_view(controls: Controls) -> list[Fields]:
    return [{"source_id": source_id, "name": name} for source_id, name in controls.muted.items()]


def _label(source: Source) -> str:
    return source.name + UNVERIFIED_MARK if source.trust is Trust.UNVERIFIED else source.name


def _row(event: Event, action_available: bool) -> Fields:
    message = event.message
    return {
        "id": event.id,
        "source": _label(event.sender.source),
        "icon": event.sender.source.icon,
        "summary": message.summary,
        "body": message.body,
        "priority": message.priority.label,
        "timestamp": event.timestamp,
        "error": event.error,
        "dismissible": not message.ongoing,
        "action_available": action_available,
        "actions": [button.label for button in message.buttons],
    }


def _brief_row(event: Event, action_available: bool) -> bytes:
    row = _row(event, action_available)
    encoded = to_json(row | _brief_text(event, cut)).encode()
    if len(encoded) > _ROW_BYTES:
        # Quotes and backslashes double in JSON, and 64 rows full of them would not fit.
        encoded = to_json(row | _brief_text(event, cut_as_json)).encode()
    return encoded


def _brief_text(event: Event, shorten: Callable[[str, int], str]) -> Fields:
    message = event.message
    return {
        "summary": shorten(one_line(message.summary), LINE_BYTES),
        "body": shorten(one_line(message.body), BODY_BYTES),
        "actions": [shorten(button.label, LABEL_BYTES) for button in message.buttons],
    }


def _full_row(event: Event, action_available: bool) -> bytes:
    source, message = event.sender.source, event.message
    extras: Fields = {
        "source_id": source.id,
        "name": source.name,
        "verified": source.verified,
        "since_boot": event.since_boot,
        "ongoing": message.ongoing,
        "category": message.category,
        "group": message.group,
        "progress": message.progress,
        "image": message.image,
        "icon_file": message.icon_file,
    }
    return to_json(_row(event, action_available) | extras).encode()


def _preview(event: Event) -> Fields:
    source, message = event.sender.source, event.message
    harmless: Fields = {
        "id": event.id,
        "priority": message.priority.label,
        "ongoing": message.ongoing,
        "focus": False,
        "breakthrough": event.breakthrough,
    }
    if message.private:
        return harmless | _HIDDEN
    summary = cut(one_line(message.summary), LINE_BYTES)
    return harmless | {"source": _label(source), "summary": summary, "icon": source.icon}


def _full_preview(event: Event, windows: Windows) -> Fields:
    source, message = event.sender.source, event.message
    harmless = _preview(event) | {
        "alert": event.alert,
        "private": message.private,
        "action_available": windows.offer_action(event),
    }
    if message.private:
        return harmless | _HIDDEN_EXTRAS
    return harmless | {
        "body": cut(one_line(message.body), BODY_BYTES),
        "name": source.name,
        "verified": source.verified,
        "progress": message.progress,
        "icon_file": message.icon_file,
    }
