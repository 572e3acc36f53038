"""The webhook of Alertmanager and of Grafana. Each alert of a group is a card of its own."""

import hashlib
import json
from dataclasses import replace

from ....base.fields import Fields
from ... import hint, urls
from ..errors import Malformed
from ..model import Content, Draft
from . import values
from .posts import Post

_PRIORITIES = {"critical": 5, "error": 4, "warning": 3, "info": 2, "none": 2}  # by `severity`
_LINKS = ("panelURL", "dashboardURL", "generatorURL")


def drafts(post: Post) -> list[Draft]:
    group = values.fields_of(values.json_object(post.text().encode()))
    if group.unchecked("alerts") is None:
        raise Malformed("alerts is missing; this route takes Alertmanager's or Grafana's webhook")
    session_id = values.optional_identifier(values.fields_of(dict(post.query)), "session_id")
    found = [_draft(values.fields_of(alert), session_id) for alert in group.each("alerts", dict)]
    if (left_out := group.get("truncatedAlerts", int, 0)) > 0:
        content = Content(f"{left_out} more alerts", "Their sender left them out of its webhook.")
        request_id = _name(group.get("groupKey", str, ""))
        found.append(
            Draft(hint.MESSAGE, content, session_id, request_id=request_id, is_report=True)
        )
    is_private = post.is_private
    return [replace(each, content=replace(each.content, is_private=is_private)) for each in found]


def _draft(alert: Fields, session_id: str | None) -> Draft:
    labels, annotations = _texts(alert, "labels"), _texts(alert, "annotations")
    request_id = _name(json.dumps(alert.get("labels", dict, {}), sort_keys=True))
    if alert.choice("status", ("firing", "resolved")) == "resolved":
        return Draft(
            hint.INPUT_RESOLVED,
            session_id=session_id,
            request_id=request_id,
            is_report=True,
            is_alert=True,
        )
    title = annotations.get("summary") or labels.get("alertname") or "Alert"
    about = [f"{name}={value}" for name, value in labels.items() if value != title]
    lines = [annotations.get("description") or annotations.get("message"), ", ".join(about)]
    addresses = [annotations.get("runbook_url"), *(alert.optional(name, str) for name in _LINKS)]
    return Draft(
        hint.INPUT,
        values.content_of(
            title,
            "\n".join(filter(None, lines)),
            next(filter(None, map(urls.link, addresses)), None),
        ),
        session_id=session_id,
        priority=_PRIORITIES.get(labels.get("severity", "").lower()),
        request_id=request_id,
        # The sender repeats a whole group when any of its alerts changes. The key tells such a
        # repeat from a new firing, which has a new start time and gets a new card.
        key=_name(request_id + alert.get("startsAt", str, "")),
        is_report=True,
        is_alert=True,
    )


def _texts(alert: Fields, name: str) -> dict[str, str]:
    """An alert's labels or annotations, without Grafana's internal ones, which begin with `__`."""
    entries = alert.get(name, dict, {})
    names = values.fields_of({name: list(entries)}).each(name, str)
    texts = values.fields_of({name: list(entries.values())}).each(name, str)
    return {key: text for key, text in zip(names, texts, strict=True) if not key.startswith("__")}


def _name(text: str) -> str:
    return f"alert:{hashlib.sha256(text.encode()).hexdigest()[:32]}"
