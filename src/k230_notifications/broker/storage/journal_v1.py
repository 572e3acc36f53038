"""Reading version 1 of the journal: CBOR pairs of `[crc32, bytes]`, with positional fields."""

import contextlib
import io
import math
import zlib
from typing import Any

import cbor2

from ...base.stored import MALFORMED, Record
from ...wire.limits import HISTORY_SECONDS, PREVIEW_SECONDS

_MESSAGE = (
    "summary body tag category priority private ongoing target app_id group ttl progress image "
    "icon_file buttons tap transient resident connection"
)
_EVENT = "alert timestamp since_boot preview_until expires breakthrough keep error"
_CRITICAL, _NORMAL = 2, 1


def records_in(content: bytes) -> list[Record]:
    """The snapshot, and then each request's changes, up to the zeros or a torn record."""
    values = []
    with contextlib.suppress(*MALFORMED):
        decoder = cbor2.CBORDecoder(io.BytesIO(content))
        while (pair := decoder.decode())[1] and pair[0] == zlib.crc32(pair[1]):
            values.append(cbor2.loads(pair[1]))
    return [value if isinstance(value, dict) else {"entries": value} for value in values]


def to_version_2(records: list[Record]) -> list[Record]:
    start, *later = records
    mark = {"generation": start["generation"], "boot": start["boot"], "capacity": 0}
    changes = [
        {"counters": {"last_id": start["last_id"], "last_alert": start["last_alert"]}},
        *({"keys": {"owner": owner, "ids": ids}} for owner, ids in start["keys"].items()),
        *({"stored": _event(packed)} for packed in start["events"]),
        *(_change(kind, value) for record in later for kind, value in record["entries"]),
    ]
    return [mark, {"revision": 0, "changes": changes}, mark]


def _change(kind: str, value: Any) -> Record:
    if kind == "key":
        owner, key, event_id = value
        return {"keys": {"owner": owner, "ids": {key: event_id}}}
    return {kind: _event(value) if kind == "stored" else {"id": value}}


def _event(packed: list[Any]) -> Record:
    event_id, (source, program, owner), message, *rest = packed
    event, message = _named(_EVENT, rest), _named(_MESSAGE, message)
    for name, fields in (("target", "container sway"), ("connection", "bus name")):
        if part := message.pop(name):
            message[name] = _named(fields, part)
    message["buttons"] = [_named("label key", button) for button in message["buttons"]]
    message["urgency"] = _CRITICAL if message["priority"] == _CRITICAL else _NORMAL
    # It did not record whose wish the privacy was, so the text stays off the disk.
    private = message["private"]
    event |= {"preview": "hidden" if private else "text", "persist": not private}
    if not message["ttl"] and not message["transient"] and event["expires"] < math.inf:
        event["expires"] = math.inf
        event["stale_at"] = math.inf if message["urgency"] == _CRITICAL else HISTORY_SECONDS
    sender = {"source": _named("id name icon trust", source), "program": program, "owner": owner}
    whole = {"id": event_id, "sender": sender, "message": message}
    return whole | event | {"preview_seconds": PREVIEW_SECONDS}


def _named(names: str, values: list[Any]) -> Record:
    return dict(zip(names.split(), values, strict=True))
