"""Following topics on an ntfy server.

A WebSocket is tried first, because a proxy such as nginx buffers an ordinary response and so delays
its messages. If the server or a proxy refuses the WebSocket, the agent reads ntfy's `/json` stream.
"""

import asyncio
import base64
import contextlib
import hashlib
import json
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, NamedTuple

from ....base.language import _
from ....base.wall_timer import boot_time
from ... import api
from ..config import NtfyAddress
from . import http
from .stream import Lines
from .trouble import Trouble

if TYPE_CHECKING:
    from .websocket import WebSocket

# The wait after HTTP 429. ntfy sends no Retry-After, and allows one more request every 5 s.
RATE_LIMIT_SECONDS = 10.0
# ntfy does not mark the end of its replay of cached messages, so a pause this long counts as one.
REPLAY_PAUSE_SECONDS = 0.3
BATCH_LINES = 100


class Line(NamedTuple):
    """One event of an ntfy stream: `open`, `keepalive`, `message`, or a message's removal."""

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
    expires: int = 0  # when the server drops the message from its cache; 0 if it is not cached
    links: tuple[tuple[str, str], ...] = ()  # the URL and label of each view action and attachment
    is_markdown: bool = False


class TopicRefused(Trouble):
    """The server refused a subscription. If that named several topics, any may be the cause."""


def secret_topic(service: NtfyAddress, secret: str) -> NtfyAddress:
    """Derive the address of a Web Push topic from a secret.

    ntfy treats a topic as Web Push only if its name is `up` followed by 12 characters.
    """
    digest = hashlib.sha256(f"{secret} {service.url}".encode()).digest()
    name = "up" + base64.urlsafe_b64encode(digest)[:12].decode()
    return NtfyAddress(f"{service.url}/{name}", service.token_file)


def endpoint_of(topic: NtfyAddress) -> str:
    """Return the topic's push URL, at which ntfy treats a body as bytes, not as text or a file."""
    return f"{topic.url}?up=1"


async def follow(
    topics: NtfyAddress, since: str, *, peer: str, silence: float
) -> AsyncGenerator[list[Line]]:
    """Connect once, and yield batches of lines. `topics.url` ends in names joined by commas."""
    from .websocket import websocket

    request = http.Request(f"{topics.url}/ws", peer, topics.token(), {"since": since})
    async with contextlib.AsyncExitStack() as stack:
        source: WebSocket | http.HttpResponse
        source = await stack.enter_async_context(websocket(request, silence))
        if source.head.status not in (101, 401, 429):
            await stack.aclose()
            try:
                plain = http.stream(request._replace(url=f"{topics.url}/json"), silence)
                source = await stack.enter_async_context(plain)
            except http.Silent:
                text = _("a proxy holds back what {peer} sends; let it pass WebSockets")
                raise Trouble(text.format(peer=peer)) from None
        if source.head.status not in (101, 200):
            raise _refusal(source.head, peer)
        try:
            async for batch in _batches(source):
                yield batch
        except (ValueError, RecursionError):
            raise Trouble(_("{peer} does not answer as ntfy does").format(peer=peer)) from None
    raise http.closed(peer)


async def _batches(source: "WebSocket | http.HttpResponse") -> AsyncGenerator[list[Line]]:
    """Yield new lines at once, and replayed lines in batches so that a backlog can alert once."""
    lines, opened_at, clock_at_boot = Lines(), 0, 0.0
    batch: list[Line] = []
    while True:
        try:
            async with asyncio.timeout(REPLAY_PAUSE_SECONDS if batch else None):
                piece = await source.read()
        except TimeoutError:
            yield batch
            batch = []
            continue
        if piece == b"":
            break
        if piece is None:  # on a WebSocket, ntfy sends a ping in place of each keepalive
            batch.append(Line("keepalive", "", int(clock_at_boot + boot_time())))
        for line in map(parse_line, lines.feed(piece or b"")):
            if not opened_at:
                opened_at, clock_at_boot = line.time, line.time - boot_time()
            batch.append(line)
            if len(batch) == BATCH_LINES:
                yield batch
                batch = []
        if batch and batch[-1].time >= opened_at:
            yield batch
            batch = []
    if batch:
        yield batch


def parse_line(raw: bytes) -> Line:
    """Read one line of the stream. Raises ValueError if it is not an ntfy event at all.

    A field of the wrong type gets its default, so that one odd message cannot block the stream.
    """
    match json.loads(raw):
        case {"event": str(event), "id": str(line_id), "time": int(time), **rest} if (
            0 <= time <= api.LARGEST_NUMBER
        ):
            pass
        case _:
            raise ValueError("not one of ntfy's events")
    message = _text(rest.get("message"))
    return Line(
        event,
        _text(line_id),
        time,
        _text(rest.get("topic")),
        base64.b64decode(message) if rest.get("encoding") == "base64" else message.encode(),
        _text(rest.get("title")),
        _number(rest.get("priority")) or api.USUAL_PRIORITY,
        tuple(map(_text, _items(rest.get("tags")))),
        _text(rest.get("click")),
        _text(rest.get("sequence_id")),
        _number(rest.get("expires")),
        tuple(filter(None, map(_link, [*_items(rest.get("actions")), rest.get("attachment")]))),
        rest.get("content_type") == "text/markdown",
    )


def _link(item: object) -> tuple[str, str] | None:
    match item:
        case {"action": "view", "url": url, "label": label} | {"url": url, "name": label}:
            return _text(url), _text(label)
    return None


def _text(value: object) -> str:
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _number(value: object) -> int:
    return value if isinstance(value, int) and 0 < value <= api.LARGEST_NUMBER else 0


def _items(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _refusal(head: http.Head, peer: str) -> Trouble:
    answered = _("{peer} answered {status}").format(peer=peer, status=head.status)
    if head.status in (401, 403):
        return TopicRefused(f"{answered}; " + _("it needs a token that may read the topic"))
    if head.status == 429:
        wait = head.retry_after or RATE_LIMIT_SECONDS
        return Trouble(f"{answered}: " + _("too many requests"), retry_after=wait)
    return TopicRefused(answered) if head.status == 400 else Trouble(answered)
