"""One line of ntfy's JSON stream. No I/O."""

import base64
import json
from typing import NamedTuple

from ... import api


class Line(NamedTuple):
    event: str
    id: str
    time: int  # by the server's clock
    topic: str = ""
    content: bytes = b""
    title: str = ""
    priority: int = api.USUAL_PRIORITY
    tags: tuple[str, ...] = ()
    click: str = ""
    sequence_id: str = ""
    expires: int = 0  # when it leaves the server's cache, if it is in it


def parse_line(raw: bytes) -> Line:
    """ValueError only if it is not ntfy's at all: an odd field must not block all that follows."""
    match json.loads(raw):
        case {"event": str(event), "id": str(line_id), "time": int(time), **rest} if (
            0 <= time <= api.LARGEST_NUMBER
        ):
            pass
        case _:
            raise ValueError("not one of ntfy's events")

    def text(value: object) -> str:
        return value.encode(errors="replace").decode() if isinstance(value, str) else ""

    def number(value: object) -> int:
        return value if isinstance(value, int) and 0 < value <= api.LARGEST_NUMBER else 0

    message, tags = text(rest.get("message")), rest.get("tags")
    return Line(
        event,
        text(line_id),
        time,
        text(rest.get("topic")),
        base64.b64decode(message) if rest.get("encoding") == "base64" else message.encode(),
        text(rest.get("title")),
        number(rest.get("priority")) or api.USUAL_PRIORITY,
        tuple(map(text, tags)) if isinstance(tags, list) else (),
        text(rest.get("click")),
        text(rest.get("sequence_id")),
        number(rest.get("expires")),
    )
