"""Encoding requests and decoding replies: each is one JSON object on one line."""

from __future__ import annotations

import json

from .errors import Refused
from .limits import DURABLE_REQUEST_BYTES, REQUEST_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def encode(message: Mapping[str, object]) -> bytes:
    return (to_json(message) + "\n").encode()


def longest_request(fields: Mapping[str, object]) -> int:
    return DURABLE_REQUEST_BYTES if fields.get("durable") is True else REQUEST_BYTES


def encode_request(operation: str, fields: Mapping[str, object]) -> bytes:
    """A request line. Fields that are None are left out."""
    given = {name: value for name, value in fields.items() if value is not None}
    if operation == "emit":
        given.setdefault("waiting", True)  # so the broker drops it if we time out and hang up
    try:
        line = encode({"operation": operation, **given})
    except UnicodeEncodeError:
        raise Refused("invalid-request", "the text is not UTF-8; convert it first") from None
    longest = longest_request(given)
    if len(line) > longest and given.pop("waiting", None):
        line = encode({"operation": operation, **given})  # it may fit without that optional field
    if len(line) > longest:
        excess = len(line) - longest
        raise Refused("invalid-request", f"a request holds {longest} bytes; shorten it by {excess}")
    return line


def decode_reply(line: bytes) -> dict[str, Any]:
    """Decode the broker's reply. Raises Refused if the reply is a failure."""
    reply: dict[str, Any] = json.loads(line.decode())
    if reply.get("state") == "failed":
        raise Refused(reply["error"], reply.get("detail"))
    return reply
