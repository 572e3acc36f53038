"""The model as clients see it. docs/protocol.md describes each field."""

import math
from collections.abc import Callable, Mapping

from ...base.language import _
from ...wire import messages
from ...wire.framing import to_json
from ...wire.limits import (
    BANNERS,
    BODY_BYTES,
    EVENTS,
    HISTORY_REPLY_BYTES,
    LABEL_BYTES,
    LINE_BYTES,
    SCHEMA,
)
from ...wire.text import cut, cut_as_json, one_line
from .controls import Controls, Dnd
from .copies import TRACE, true_since_boot
from .core import Model
from .events import SYSTEM, UNKNOWN, Event, Now, PreviewLevel, Source, Trust
from .names import NAMELESS, UNVERIFIED_MARK
from .windows import Windows

_PREVIEW_BYTES = 2048
_ROW_BYTES = (HISTORY_REPLY_BYTES - _PREVIEW_BYTES) // EVENTS - len(",")

_PRIORITIES: tuple[messages.Priority, ...] = ("ordinary", "important", "critical")
_URGENCIES: tuple[messages.Urgency, ...] = ("low", "normal", "critical")

_PRIVATE_SOURCE = _("Notification")
_PRIVATE_SUMMARY = _("New notification")
_MARK = _(" (unverified)")
_OWN_NAMES = {
    SYSTEM.name: _("System"),
    UNKNOWN.name: _("Unknown source"),
    TRACE.name: _PRIVATE_SOURCE,
    NAMELESS: _("Unknown app"),
    "Device": _("Device"),
}
_ERRORS = {
    "target-unavailable": _("Its window is not available"),
    "app-unavailable": _("Its app is not running"),
}
_TRACE_TEXT = _("A private notification arrived"), _("Its text was not kept across the restart.")
_HINT = _(
    "Banners hide their text. To show it, hold this card, or set show_previews in broker.toml."
)


class Views:
    def __init__(self, model: Model) -> None:
        self.reloads = 0
        self._model = model
        self._brief_rows = _Rows(model, _brief_row)
        self._full_rows = _Rows(model, self._full_row)
        self._known_previews: dict[int, tuple[tuple[Event, bool], messages.Preview]] = {}

    def history(self, windows: Windows, now: Now) -> bytes:
        banners = self._model.banners(now)
        reply: messages.History = {
            "schema": SCHEMA,
            "count": len(self._model.history.ranked()),
            "preview": _brief_preview(banners[0]) if banners else None,
        }
        return _line(reply, self._brief_rows.encoded(windows))

    def state(self, windows: Windows, now: Now, *, with_events: bool) -> bytes:
        model = self._model
        events, live = model.history.ranked(), model.banners(now)
        banners = self._previews(live[:BANNERS], windows, now)
        passing = (event for event in live if not event.message.ongoing)
        behind = next(passing, None) if live and live[0].message.ongoing else None
        unread = [event.alert for event in events if event.unread]
        state: messages.State = {
            "schema": SCHEMA,
            "count": len(events),
            "unread": len(unread),
            "missed": len(model.missed.entries),
            "dropped": model.history.notes.dropped,
            "away": model.away(),
            "meanwhile": self._meanwhile(unread) if model.welcome_until() > now.awake else 0,
            "preview": banners[0] if banners else None,
            "behind": _preview(behind, windows.offer_action(behind), now) if behind else None,
            "banners": banners,
            "more": len(live) - len(banners),
            "dnd": dnd_view(model.dnd),
            "muted": muted_view(model.controls, now),
            "previews": {each: level.value for each, level in model.controls.previews.items()},
            "reloads": self.reloads,
            "screen": {"lit": [], "dark": [], "woken": False, "wants_input": False},
        }
        return _line(state, self._full_rows.encoded(windows) if with_events else None)

    def missed(self, event: Event) -> messages.MissedEvent:
        source, (summary, body) = event.sender.source, _text(event)
        return {
            "id": event.id,
            "source": _label(source),
            "source_id": source.id,
            "name": _name(source),
            "verified": source.verified,
            "icon": source.icon,
            "summary": summary,
            "body": body,
            "priority": _PRIORITIES[event.message.priority],
            "timestamp": event.timestamp,
            "since_boot": true_since_boot(event, self._model.history.notes.epoch),
            "trace": source == TRACE,
        }

    def _previews(self, events: list[Event], windows: Windows, now: Now) -> list[messages.Preview]:
        """In a burst, all but one were in the last state too."""
        known, self._known_previews = self._known_previews, {}
        for event in events:
            action = windows.offer_action(event)
            made_from, preview = known.get(event.id, (None, None))
            if not preview or made_from != (event, action) or preview["ringing"]:
                preview = _preview(event, action, now)
            self._known_previews[event.id] = (event, action), preview
        return [preview for _made_from, preview in self._known_previews.values()]

    def _meanwhile(self, unread: list[int]) -> int:
        presence = self._model.history.presence
        missed = [entry.alert for entry in self._model.missed.entries.values()]
        return sum(map(presence.came_meanwhile, unread + missed))

    def _full_row(self, event: Event, action_available: bool) -> bytes:
        source, message = event.sender.source, event.message
        row: messages.Event = {
            **_row(event, action_available),
            "source_id": source.id,
            "name": _name(source),
            "verified": source.verified,
            "since_boot": true_since_boot(event, self._model.history.notes.epoch),
            "ongoing": message.ongoing,
            "category": message.category,
            "group": message.group,
            "progress": message.progress,
            "image": message.image,
            "icon_file": message.icon_file,
            "unread": event.unread,
            "urgency": _URGENCIES[message.urgency],
            "links": [{"url": link.url, "label": link.label} for link in message.links],
            "reply": message.reply,
            "preview_level": event.preview.value,
            "hint": _HINT if event.hint and event.preview is PreviewLevel.HIDDEN else None,
        }
        return to_json(row).encode()


class _Rows:
    """Encodes each event once, because a shell asks for all of them every second."""

    def __init__(self, model: Model, encode: Callable[[Event, bool], bytes]) -> None:
        self._history = model.history
        self._encode = encode
        self._rows: dict[int, tuple[Event, bool, bytes]] = {}
        self._joined = b""
        self._epoch: float | None = None
        self._made_from: tuple[int, Windows] | None = None

    def encoded(self, windows: Windows) -> bytes:
        if self._made_from != (self._history.revision, windows):
            self._made_from = self._history.revision, windows
            if self._epoch != self._history.notes.epoch:  # ages from before a reboot depend on it
                self._epoch, self._rows = self._history.notes.epoch, {}
            self._rows = {
                event.id: self._row(event, windows.offer_action(event))
                for event in self._history.ranked()
            }
            self._joined = b",".join([row for _event, _action, row in self._rows.values()])
        return self._joined

    def _row(self, event: Event, action: bool) -> tuple[Event, bool, bytes]:
        known = self._rows.get(event.id)
        if known and known[0] is event and known[1] == action:
            return known
        return event, action, self._encode(event, action)


def dnd_view(dnd: Dnd) -> messages.Dnd:
    until = None if dnd.until is None else round(dnd.until)
    return {"active": dnd.active, "until": until, "quiet_hours": dnd.quiet_hours}


def muted_view(controls: Controls, now: Now) -> list[messages.MutedSource]:
    view: list[messages.MutedSource] = []
    for source_id, mute in controls.mutes(now.wall).items():
        view.append({"source_id": source_id, "name": _OWN_NAMES.get(mute.name, mute.name)})
        if mute.period.end < math.inf:
            view[-1]["until"] = round(mute.period.end)
    return view


def _line(fields: Mapping[str, object], rows: bytes | None) -> bytes:
    head = to_json(fields)
    if rows is None:
        return f"{head}\n".encode()
    return b'%b,"events":[%b]}\n' % (head.removesuffix("}").encode(), rows)


def _name(source: Source) -> str:
    return _OWN_NAMES.get(source.name, source.name)


def _label(source: Source) -> str:
    if source.trust is not Trust.UNVERIFIED:
        return _name(source)
    if _MARK == UNVERIFIED_MARK:  # names are cut to leave room for this one
        return _name(source) + _MARK
    return cut(_name(source), LINE_BYTES - len(_MARK.encode())) + _MARK


def _text(event: Event) -> tuple[str, str]:
    if event.sender.source == TRACE:
        return _TRACE_TEXT
    return event.message.summary, event.message.body


def _row(event: Event, action_available: bool) -> messages.BriefEvent:
    message, (summary, body) = event.message, _text(event)
    return {
        "id": event.id,
        "source": _label(event.sender.source),
        "icon": event.sender.source.icon,
        "summary": summary,
        "body": body,
        "priority": _PRIORITIES[message.priority],
        "timestamp": event.timestamp,
        "error": event.error and _ERRORS.get(event.error, event.error),
        "dismissible": not message.ongoing,
        "action_available": action_available,
        "actions": [button.label for button in message.buttons],
    }


def _brief_row(event: Event, action_available: bool) -> bytes:
    row = _row(event, action_available)
    encoded = to_json(_shortened(row, cut)).encode()
    if len(encoded) > _ROW_BYTES:
        # Quotes and backslashes double in JSON, and 64 rows full of them would not fit.
        encoded = to_json(_shortened(row, cut_as_json)).encode()
    return encoded


def _shortened(row: messages.BriefEvent, shorten: Callable[[str, int], str]) -> messages.BriefEvent:
    return {
        **row,
        "summary": shorten(one_line(row["summary"]), LINE_BYTES),
        "body": shorten(one_line(row["body"]), BODY_BYTES),
        "actions": [shorten(label, LABEL_BYTES) for label in row["actions"]],
    }


def _brief_preview(event: Event) -> messages.BriefPreview:
    source, message = event.sender.source, event.message
    named, public = event.preview is not PreviewLevel.HIDDEN, event.preview is PreviewLevel.TEXT
    return {
        "id": event.id,
        "source": _label(source) if named else _PRIVATE_SOURCE,
        "summary": cut(one_line(_text(event)[0]), LINE_BYTES) if public else _PRIVATE_SUMMARY,
        "icon": source.icon if named else None,
        "priority": _PRIORITIES[message.priority],
        "ongoing": message.ongoing,
        "focus": False,
        "breakthrough": event.breakthrough,
    }


def _preview(event: Event, action_available: bool, now: Now) -> messages.Preview:
    source, message = event.sender.source, event.message
    named, public = event.preview is not PreviewLevel.HIDDEN, event.preview is PreviewLevel.TEXT
    buttons = message.buttons if public or message.public_buttons else ()
    return {
        **_brief_preview(event),
        "alert": event.alert,
        "private": not public,
        "action_available": action_available,
        "body": cut(one_line(message.body), BODY_BYTES) if public else "",
        "name": _name(source) if named else _PRIVATE_SOURCE,
        "verified": source.verified or not named,
        "progress": message.progress if public else None,
        "icon_file": message.icon_file if public else None,  # often the writer's own portrait
        "actions": [button.label for button in buttons],
        "seconds": None if message.ongoing or event.ring_until else event.preview_seconds,
        "ringing": event.ring_until > now.awake,
    }
