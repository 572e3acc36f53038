"""The relay's own publishing format: JSON, a form, plain text or a picture, and ntfy's headers.

It also understands the two webhooks that nearly every tool can send: Slack's, and Apprise's
`json://` and `form://`.
"""

import base64
import contextlib
import re
from collections.abc import Iterator
from typing import Any

from ... import api
from ..model import Draft, RelayEvent
from . import drafts, ntfy, values
from .posts import Post

_APPRISE_PRIORITIES = {"failure": 4}  # the relay's priority for Apprise's `type`
_OF_A_QUESTION = {"title", "body", "kind", "choices", "placeholder"}
_SLACK_LINK = re.compile(r"<(https?://[^\s|<>]+)(?:\|([^<>]*))?>")


def posted_draft(post: Post) -> Draft:
    """Parse a request into a draft. In a query or a form, each `choice` adds to `choices`."""
    headers, ignored = ntfy.translated(ntfy.options_in(post.headers, post.content_type))
    form, files = post.form()
    beside = headers | _by_name(post.query)
    if form is None and post.is_file(has_title="title" in beside, has_message="body" in beside):
        form, files = [], [post.content]
    posted = [("body", post.text())] if form is None else form
    given = _by_name([*post.query, *posted])
    if isinstance(given.get("payload"), str):  # Slack's JSON, in a form
        given |= values.json_object(given.pop("payload").encode(errors="replace"))
    files += _take_apprise(given)
    is_slack = _take_slack(given, has_types=post.is_json and "text" not in beside)
    return drafts.draft(
        headers | given, files=files, first_line_is_title=form is None or is_slack, ignored=ignored
    )


def reply(event: RelayEvent, is_duplicate: bool) -> dict[str, object]:
    return {
        "event_id": event.event_id,
        "cursor": event.cursor,
        "expires_at": event.expires_at,
        "duplicate": is_duplicate,
    }


def _by_name(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    pairs = [("body" if name.lower() == "message" else name.lower(), v) for name, v in pairs]
    pairs = [(name, value) for name, value in pairs if value or name not in ("title", "body")]
    if choices := [value for name, value in pairs if name == "choice"]:
        pairs = [*(pair for pair in pairs if pair[0] != "choice"), ("choices", choices)]
    return values.without_repeats(pairs)


def _take_apprise(given: dict[str, Any]) -> list[bytes]:
    """Translate Apprise's fields in place, and return the files that it attached."""
    if "version" not in given or "type" not in given:
        return []
    del given["version"]
    given.setdefault("priority", _APPRISE_PRIORITIES.get(str(given.pop("type"))))
    if given["priority"] is None:
        del given["priority"]
    files = []
    for attachment in _objects(given.pop("attachments", None)):
        files.append(b"")  # if decoding fails, this empty file is reported as ignored
        with contextlib.suppress(ValueError, TypeError, KeyError):
            files[-1] = base64.b64decode(attachment["base64"])
    return files


def _take_slack(given: dict[str, Any], *, has_types: bool) -> bool:
    """Translate Slack's text, blocks and attachments in place. Returns whether there were any.

    Slack's `text` is the message, but the relay's `text` is a boolean that allows a typed answer. A
    form or query cannot tell the two apart by type. There, `text=true` is the boolean only if the
    request also has a field in `_OF_A_QUESTION`, such as `title`.
    """
    is_switch = not isinstance(given.get("text"), str) or (
        not has_types
        and isinstance(values.as_truth(given["text"]), bool)
        and bool(given.keys() & _OF_A_QUESTION)
    )
    texts: list[object] = [] if is_switch else [given.pop("text")]
    for name, read in (("blocks", _block_texts), ("attachments", _attachment_texts)):
        if found := [text for each in _objects(given.get(name)) for text in read(each) if text]:
            texts += found
            del given[name]
    lines = dict.fromkeys(each for each in (given.get("body"), *texts) if isinstance(each, str))
    if not any(texts):
        return False
    links = given.setdefault("links", [])

    def unlinked(match: re.Match[str]) -> str:
        url, label = match[1].replace("&amp;", "&"), match[2] or match[1]
        if not isinstance(links, list) or len(links) >= api.LINKS:
            return f"{label} ({match[1]})" if match[2] else label
        links.append({"url": url, "label": _unescaped(label)})
        return label

    given["body"] = _unescaped(_SLACK_LINK.sub(unlinked, "\n".join(lines)))
    return True


def _block_texts(block: dict[str, Any]) -> Iterator[object]:
    for listed in ([block.get("text")], block.get("fields"), block.get("elements")):
        yield from (each["text"] for each in _objects(listed) if isinstance(each.get("text"), str))


def _attachment_texts(attachment: dict[str, Any]) -> Iterator[object]:
    title, address = attachment.get("title"), attachment.get("title_link")
    texts = [attachment.get("pretext"), f"<{address}|{title}>" if title and address else title]
    texts.append(attachment.get("text"))
    texts += [f"{f.get('title')}: {f.get('value')}" for f in _objects(attachment.get("fields"))]
    texts += [text for block in _objects(attachment.get("blocks")) for text in _block_texts(block)]
    yield from texts if any(texts) else [attachment.get("fallback")]


def _objects(listed: object) -> list[dict[str, Any]]:
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _unescaped(text: str) -> str:
    """Undo Slack's escaping, which covers only `<`, `>` and `&`."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
