"""The model as clients see it. docs/protocol.md describes each field."""

import math
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import cast

from ...base.language import _, ngettext
from ...wire import messages
from ...wire.framing import to_json
from ...wire.limits import (
    BANNER_BODY_BYTES,
    BANNERS,
    BODY_BYTES,
    EVENTS,
    HISTORY_REPLY_BYTES,
    LABEL_BYTES,
    LINE_BYTES,
    MISSED_ROW,
    SCHEMA,
)
from ...wire.switch_messages import Screen
from ...wire.text import cut, cut_as_json, one_line
from .controls import Controls, Dnd
from .copies import TRACE, true_since_boot
from .core import Model
from .cues import CueKind, kind_of
from .earlier import Entry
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
_KINDS: dict[CueKind, messages.Kind] = {
    CueKind.CALL: "call",
    CueKind.ALARM: "alarm",
    CueKind.REMINDER: "reminder",
}
_KIND_LABELS = {
    "notification": _PRIVATE_SUMMARY,
    "call": _("Incoming call"),
    "alarm": _("Alarm"),
    "reminder": _("Reminder"),
    "level": "",
}


class Views:
    def __init__(self, model: Model) -> None:
        self.reloads = 0
        self._model = model
        self._brief_rows = _Rows(model, self._polled_events, _brief_row)
        self._full_rows = _Rows(model, model.history.ranked, self._full_row)
        self._known_previews: dict[int, tuple[tuple[Event, bool], messages.Preview]] = {}

    def history(self, windows: Windows, now: Now, *, missed_row: bool = False) -> bytes:
        """Encode the reply to `history`, which a device's own UI requests every second."""
        events, rows = self._brief_rows.encoded(windows)
        count, missed = len(events), len(self._model.earlier.missed)
        if missed_row and missed and count < EVENTS:
            oldest = min([int(now.wall), *(event.timestamp for event in events)])
            rows = b",".join(filter(None, (rows, _missed_row(missed, oldest))))
            count += 1
        banners = self._model.banners(now, staying=False)
        first = next((each for each in banners if count < EVENTS or each in events), None)
        reply: messages.History = {
            "schema": SCHEMA,
            "count": count,
            "preview": _brief_preview(first, first.terms.preview) if first else None,
        }
        return _line(reply, rows)

    def state(self, windows: Windows, screen: Screen, now: Now, *, with_events: bool) -> bytes:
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
            "missed": len(model.earlier.missed),
            "dropped": model.history.notes.dropped,
            "earlier": len(model.earlier),
            "earlier_revision": model.earlier.revision,
            "away": model.away(),
            "meanwhile": self._meanwhile(unread) if model.welcome_until() > now.awake else 0,
            "preview": banners[0] if banners else None,
            "behind": preview(behind, windows.offer_action(behind), now) if behind else None,
            "banners": banners,
            "more": len(live) - len(banners),
            "dnd": dnd_view(model.dnd),
            "muted": muted_view(model.controls, now),
            "previews": {each: level.value for each, level in model.controls.previews.items()},
            "reloads": self.reloads,
            "screen": screen,
        }
        if not with_events:
            return _line(state, None)
        state["snoozed"] = [self._snoozed(event) for event in model.history.snoozed()]
        return _line(state, self._full_rows.encoded(windows)[1])

    def entry(self, entry: Entry, event: Event) -> messages.EarlierEntry:
        source, (summary, body) = event.sender.source, _text(event)
        return {
            "id": entry.id,
            "source": _label(source),
            "source_id": source.id,
            "name": shown_name(source),
            "verified": source.verified,
            "icon": source.icon,
            "summary": summary,
            "body": body,
            "priority": _PRIORITIES[event.message.priority],
            "timestamp": event.timestamp,
            "since_boot": true_since_boot(event, self._model.history.epoch),
            "trace": source == TRACE,
            "unread": entry.unread,
            "links": _links(event),
            "ending": cast(messages.Ending, entry.ending.value),
        }

    def _polled_events(self) -> list[Event]:
        """Choose at most 64 events for `history`. The oldest that await an answer are left out."""
        history = self._model.history
        events = history.ranked()
        if len(events) <= EVENTS:
            return events
        last = max(events, key=attrgetter("alert"))

        def claim(event: Event) -> tuple[bool, bool, int]:
            keeps_row = event is last or event.id not in history.waiting.worths
            return event.message.ongoing, keeps_row, event.alert

        left_out = {event.id for event in sorted(events, key=claim)[:-EVENTS]}
        return [event for event in events if event.id not in left_out]

    def _previews(self, events: list[Event], windows: Windows, now: Now) -> list[messages.Preview]:
        """Return the previews for a state's banners. They are cached, as a burst repeats most."""
        known, self._known_previews = self._known_previews, {}
        for event in events:
            action = windows.offer_action(event)
            made_from, view = known.get(event.id, (None, None))
            if not view or made_from != (event, action) or view["ringing"]:
                view = preview(event, action, now)
            self._known_previews[event.id] = (event, action), view
        return [view for _made_from, view in self._known_previews.values()]

    def _meanwhile(self, unread: list[int]) -> int:
        presence = self._model.history.presence
        missed = [entry.alert for entry in self._model.earlier.missed.values()]
        return sum(map(presence.came_meanwhile, unread + missed))

    def _snoozed(self, event: Event) -> messages.SnoozedCard:
        until = round((self._model.history.epoch or 0) + event.ring.again_at)
        return {**self._card(event, action_available=False), "until": until}

    def _full_row(self, event: Event, action_available: bool) -> bytes:
        return to_json(self._card(event, action_available)).encode()

    def _card(self, event: Event, action_available: bool) -> messages.Card:
        source, message = event.sender.source, event.message
        return {
            **_row(event, action_available),
            "source_id": source.id,
            "name": shown_name(source),
            "verified": source.verified,
            "since_boot": true_since_boot(event, self._model.history.epoch),
            "ongoing": message.ongoing,
            "category": message.category,
            "group": message.group,
            "progress": message.look.progress,
            "image": message.look.image,
            "icon_file": message.look.icon_file,
            "unread": event.unread,
            "urgency": _URGENCIES[message.urgency],
            "links": _links(event),
            "reply": message.actions.reply,
            "preview_level": event.terms.preview.value,
            "hint": message.look.hint,
            "offer": event.banner.offer and event.terms.preview is PreviewLevel.HIDDEN,
        }


class _Rows:
    """Encodes each event once, because a client may ask for all of them every second."""

    def __init__(
        self,
        model: Model,
        choose: Callable[[], list[Event]],
        encode: Callable[[Event, bool], bytes],
    ) -> None:
        self._history = model.history
        self._choose = choose
        self._events: list[Event] = []
        self._encode = encode
        self._rows: dict[int, tuple[Event, bool, bytes]] = {}
        self._joined = b""
        self._epoch: float | None = None
        self._made_from: tuple[int, Windows] | None = None

    def encoded(self, windows: Windows) -> tuple[list[Event], bytes]:
        if self._made_from != (self._history.revision, windows):
            self._made_from = self._history.revision, windows
            if self._epoch != self._history.epoch:  # ages from before a reboot depend on it
                self._epoch, self._rows = self._history.epoch, {}
            self._events = self._choose()
            self._rows = {
                event.id: self._row(event, windows.offer_action(event)) for event in self._events
            }
            self._joined = b",".join([row for _event, _action, row in self._rows.values()])
        return self._events, self._joined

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


def shown_name(source: Source) -> str:
    return _OWN_NAMES.get(source.name, source.name)


def _label(source: Source) -> str:
    if source.trust is not Trust.UNVERIFIED:
        return shown_name(source)
    if _MARK == UNVERIFIED_MARK:  # a claimed name was cut to leave room for the English mark
        return shown_name(source) + _MARK
    return cut(shown_name(source), LINE_BYTES - len(_MARK.encode())) + _MARK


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
        "actions": [button.label for button in message.actions.buttons],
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


def _missed_row(count: int, timestamp: int) -> bytes:
    """Encode the row "N missed", which stands for Earlier's unread entries in a `history` reply."""
    row: messages.BriefEvent = {
        "id": MISSED_ROW,
        "source": shown_name(SYSTEM),
        "icon": None,
        "summary": ngettext("{count} missed", "{count} missed", count).format(count=count),
        "body": _("Tap to show them."),
        "priority": "ordinary",
        "timestamp": timestamp,
        "error": None,
        "dismissible": True,
        "action_available": True,
        "actions": [],
    }
    return to_json(row).encode()


def _links(event: Event) -> list[messages.Link]:
    return [{"url": link.url, "label": link.label} for link in event.message.links]


def _brief_preview(event: Event, level: PreviewLevel) -> messages.BriefPreview:
    source, message = event.sender.source, event.message
    named, has_text = level is not PreviewLevel.HIDDEN, level is PreviewLevel.TEXT
    return {
        "id": event.id,
        "source": _label(source) if named else _PRIVATE_SOURCE,
        "summary": cut(one_line(_text(event)[0]), LINE_BYTES) if has_text else _PRIVATE_SUMMARY,
        "icon": source.icon if named else None,
        "priority": _PRIORITIES[message.priority],
        "ongoing": message.ongoing,
        "focus": False,
        "breakthrough": event.terms.breakthrough,
    }


def preview(
    event: Event, action_available: bool, now: Now, *, revealed: bool = False
) -> messages.Preview:
    """Return what our own banner may show: what the settings allow, or the text if `revealed`."""
    source, message, look = event.sender.source, event.message, event.message.look
    level = PreviewLevel.TEXT if revealed else event.terms.preview
    named, has_text = level is not PreviewLevel.HIDDEN, level is PreviewLevel.TEXT
    kind = "level" if look.level else _KINDS.get(kind_of(message), "notification")
    labels = [button.label for button in message.actions.buttons]
    has_buttons = has_text or message.actions.public_buttons or kind == "call"
    summary, body = _text(event) if has_text else (_KIND_LABELS[kind], "")
    shown_body = body if revealed else cut(body, BANNER_BODY_BYTES)
    stays = message.ongoing or event.ring.until or event.banner.stays
    is_public = source.verified and message.private is False
    return {
        **_brief_preview(event, level),
        "summary": one_line(summary),
        "alert": event.alert,
        "private": not has_text,
        "action_available": action_available,
        "body": shown_body,
        "body_cut": shown_body != body,
        "name": shown_name(source) if named else _PRIVATE_SOURCE,
        "verified": source.verified or not named,
        "progress": look.progress,
        "image": look.image if has_text else None,
        "icon_file": look.icon_file if has_text else None,  # often a portrait of the author
        "actions": labels if has_buttons else [],
        "reply": message.actions.reply if has_text else None,
        "seconds": None if stays else event.banner.seconds,
        "ringing": event.ring.until > now.awake,
        "kind": kind,
        "kind_label": _KIND_LABELS[kind],
        "public": is_public and event.terms.preview is PreviewLevel.TEXT,
        "ring_actions": labels[:2] if event.ring.until else [],
    }
