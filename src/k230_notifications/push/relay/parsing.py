"""From what clients send to typed values. A refusal names the field and never quotes its value."""

import contextlib
import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from ...wire.text import clean, cut, one_line
from .. import api, hint, webpush
from . import limits
from .errors import Refusal
from .model import DEFAULT_SESSION, Draft, Scope, Sessions, Subscription

_DRAFT_FIELDS = ("title", "body", "kind", "session_id", "turn_id", "request_id", "key", "ttl")


def json_object(content: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(content, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError):
        raise _malformed("the body is not valid JSON") from None
    if not isinstance(fields, dict):
        raise _malformed("the body must be a JSON object")
    return fields


def without_repeats(pairs: Collection[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise _malformed("a field is given twice")
    return fields


def subscription(fields: dict[str, Any]) -> Subscription:
    required = ("endpoint", "keys", "registration_nonce", "registration_revision", "event_kinds")
    _expect(fields, required, optional=("session_scope", "session_ids"))
    if not isinstance(fields["endpoint"], str):
        raise _malformed("endpoint must be a URL")
    kinds = _distinct("event_kinds", fields["event_kinds"], len(hint.EVENT_KINDS))
    return Subscription(
        fields["endpoint"],
        *_keys(fields["keys"]),
        nonce=_nonce("registration_nonce", fields["registration_nonce"]),
        revision=_integer("registration_revision", fields["registration_revision"]),
        scope=Scope(frozenset(_kind("event_kinds", kind) for kind in kinds), _sessions(fields)),
    )


def confirmation(fields: dict[str, Any]) -> tuple[int, str]:
    _expect(fields, ("generation", "challenge"))
    return _integer("generation", fields["generation"]), _nonce("challenge", fields["challenge"])


def draft(given: Mapping[str, Any]) -> Draft:
    _expect(given, (), optional=_DRAFT_FIELDS)
    fields = {name: value for name, value in given.items() if value is not None}

    def optional_identifier(name: str) -> str | None:
        return identifier(name, fields[name]) if name in fields else None

    ttl = fields.get("ttl")
    parsed = Draft(
        kind=_kind("kind", fields.get("kind", hint.MESSAGE)),
        session_id=optional_identifier("session_id") or DEFAULT_SESSION,
        title=one_line(_text("title", fields.get("title", ""), api.TITLE_BYTES)),
        body=_text("body", fields.get("body", ""), api.BODY_BYTES),
        turn_id=optional_identifier("turn_id"),
        request_id=optional_identifier("request_id"),
        key=optional_identifier("key"),
        ttl=None if ttl is None else _integer("ttl", ttl, most=limits.LONGEST_EVENT_SECONDS),
    )
    if parsed.kind == hint.MESSAGE and not (parsed.title or parsed.body):
        raise _malformed("a message needs a title or a body")
    if parsed.kind == hint.INPUT_RESOLVED and not parsed.request_id:
        raise _malformed("input_resolved needs the request_id of its input")
    return parsed


def posted_draft(content: bytes, content_type: str, query: Mapping[str, str]) -> Draft:
    """From JSON or plain text, with further fields in the query."""
    fields: dict[str, Any] = {name: value for name, value in query.items() if name != "profile"}
    if "ttl" in fields:
        fields["ttl"] = query_integer(query, "ttl", 0, 1, limits.LONGEST_EVENT_SECONDS)
    # `curl -d` calls everything a form, JSON included.
    looks_like_json = content_type != "text/plain" and re.match(
        rb'(\xef\xbb\xbf)?\s*{\s*"', content
    )
    if content_type == "application/json" or looks_like_json:
        posted = json_object(content)
    else:
        text = utf8(content)
        posted = {"body": text} if "title" in fields else _title_and_body(text)
    return draft(without_repeats([*fields.items(), *posted.items()]))


def utf8(content: bytes) -> str:
    with contextlib.suppress(UnicodeDecodeError):
        if b"\0" not in content:  # UTF-16 with no byte-order mark would decode
            return content.decode("utf-8-sig")
    raise _malformed("the text must be UTF-8")


def identifier(name: str, value: object) -> str:
    if not isinstance(value, str) or not api.IDENTIFIER.fullmatch(value):
        raise _malformed(f"{name} must be 1 to 200 letters, digits or any of _.:@-")
    return value


def query_integer(
    query: Mapping[str, str], name: str, default: int, least: int, most: int = api.LARGEST_NUMBER
) -> int:
    if name not in query:
        return default
    number = int(query[name]) if re.fullmatch(r"[0-9]{1,16}", query[name]) else None
    return _integer(name, number, least, most)


def _title_and_body(text: str) -> dict[str, str]:
    whole = clean(text).strip()
    first_line, _, rest = whole.partition("\n")
    title = cut(first_line, api.TITLE_BYTES)
    return {"title": title, "body": rest if title == first_line else whole}


def _expect(
    fields: Mapping[str, Any], required: tuple[str, ...], optional: tuple[str, ...] = ()
) -> None:
    known = required + optional
    if unknown := [name for name in fields if name not in known]:
        raise _malformed(f"unknown field {unknown[0][:40]!a}; use {', '.join(known)}")
    if missing := [name for name in required if name not in fields]:
        raise _malformed(f"{missing[0]} is missing")


def _sessions(fields: dict[str, Any]) -> Sessions:
    mode = fields.get("session_scope", api.EXPLICIT)
    if mode == api.AUTHORIZED and "session_ids" not in fields:
        return None
    if mode != api.EXPLICIT or "session_ids" not in fields:
        raise _malformed("give either session_ids, or session_scope `authorized` without them")
    listed = _distinct("session_ids", fields["session_ids"], api.SESSION_IDS)
    return frozenset(identifier("each of session_ids", session) for session in listed)


def _keys(keys: object) -> tuple[bytes, bytes]:
    if isinstance(keys, dict) and keys.keys() == {"p256dh", "auth"}:
        with contextlib.suppress(ValueError, TypeError):
            p256dh, auth = (webpush.from_base64url(keys[name]) for name in ("p256dh", "auth"))
            webpush.load_public_key(p256dh)
            if len(auth) == webpush.AUTH_BYTES:
                return p256dh, auth
    raise _malformed("keys must hold p256dh, a P-256 point, and auth, 16 bytes, in base64url")


def _distinct(name: str, values: object, most: int) -> list[str]:
    if (
        not isinstance(values, list)
        or not all(isinstance(value, str) for value in values)
        or not 1 <= len(set(values)) == len(values) <= most
    ):
        raise _malformed(f"{name} must be a list of 1 to {most} different names")
    return values


def _kind(name: str, value: object) -> str:
    if value not in hint.EVENT_KINDS:
        raise _malformed(f"{name} must be among {', '.join(hint.EVENT_KINDS)}")
    return str(value)


def _nonce(name: str, value: object) -> str:
    if not isinstance(value, str) or not api.NONCE.fullmatch(value):
        raise _malformed(f"{name} must be 16 to 128 characters of base64url")
    return value


def _integer(name: str, value: object, least: int = 1, most: int = api.LARGEST_NUMBER) -> int:
    if type(value) is not int or not least <= value <= most:
        raise _malformed(f"{name} must be a whole number from {least} to {most}")
    return value


def _text(name: str, value: object, most_bytes: int) -> str:
    if not isinstance(value, str) or re.search("[\ud800-\udfff]", value):
        raise _malformed(f"{name} must be text, in valid Unicode")
    text = clean(value).strip()
    if (size := len(text.encode())) > most_bytes:
        raise Refusal("too-large", f"{name} has {size} bytes of UTF-8, and may have {most_bytes}")
    return text


def _malformed(detail: str) -> Refusal:
    return Refusal("malformed", detail)
