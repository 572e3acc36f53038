"""What the board's own shell demands of a reply. It shows nothing if one field is wrong.

The numbers are written out, so that a change to the broker's limits cannot pass unnoticed.
"""

import json
import socket
import unicodedata

PRIORITIES = ["ordinary", "important", "critical"]
KEYS_WITH_OTHER_MEANINGS = {
    "token",
    "action",
    "label",
    "expires_in_seconds",
    "requested",
    "control",
}


def exchange(path, request):
    """Send bytes as the shell does, and return all that comes back."""
    with socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        connection.connect(path)
        connection.settimeout(30)
        connection.sendall(request)
        return connection.makefile("rb").read()


def ask(path, operation, **fields):
    line = exchange(path, json.dumps({"operation": operation, **fields}).encode() + b"\n")
    return checked_history(line) if operation == "history" else checked_reply(line)


def checked_reply(line):
    reply = _one_line(line, 16 * 1024)
    assert not KEYS_WITH_OTHER_MEANINGS & reply.keys()
    assert isinstance(reply["state"], str)
    return reply


def checked_history(line, *, clock_is_right=True):
    reply = _one_line(line, 128 * 1024)
    events = reply["events"]
    assert reply["schema"] == 1
    assert reply["count"] == len(events) <= 64
    assert len({event["id"] for event in events}) == len(events)
    for event in events:
        _check_heading(event)
        _check_text(event["body"], 512)
        _check_text(event["error"] or "", 160)
        assert type(event["timestamp"]) is int
        assert type(event["dismissible"]) is type(event["action_available"]) is bool
        for label in event.get("actions", []):
            _check_text(label, 40)
    order = [(PRIORITIES.index(e["priority"]), clock_is_right and e["timestamp"]) for e in events]
    assert order == sorted(order, reverse=True)
    if (preview := reply["preview"]) is not None:
        _check_heading(preview)
        assert preview["id"] in [event["id"] for event in events]
        assert preview["focus"] is False
        assert type(preview["ongoing"]) is type(preview["breakthrough"]) is bool
    return reply


def _one_line(line, limit):
    assert len(line) <= limit
    assert line.endswith(b"\n") and line.count(b"\n") == 1
    return json.loads(line.decode())


def _check_heading(row):
    assert type(row["id"]) is int and 1 <= row["id"] < 2**53
    assert row["priority"] in PRIORITIES
    _check_text(row["source"], 160)
    _check_text(row["summary"], 160)
    if (icon := row["icon"]) is not None:
        _check_text(icon, 160)
        assert icon and "/" not in icon and "\\" not in icon


def _check_text(text, limit):
    assert len(text.encode()) <= limit
    assert not any(unicodedata.category(character) == "Cc" for character in text)
