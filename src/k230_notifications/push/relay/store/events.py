"""Storing and finding events and their pictures, answers and dismissals."""

import logging
import zlib
from collections import Counter
from typing import Literal

from ..model import Answer, Content, Link, RelayEvent, Upload
from . import notices, schema
from .engine import Row, Sql, from_lines, to_lines
from .schema import ALL

log = logging.getLogger(__name__)

Shared = Literal["key", "request_id", "turn_id"]  # the columns that tie events together

_TEXT = ("title", "body", "link", "links", "choices", "placeholder")
_PLAIN = (
    *("cursor", "event_id", "inbox", "session_id", "kind", "publisher", "created_at"),
    *("expires_at", "priority", "turn_id", "request_id", "key", "only_for", "state"),
    *("reason", "card_id"),
)
_DAMAGED = Content(
    "A notification was damaged on the relay",
    "Its text changed after it was published, so it is not shown.",
)


def checksum(row: Row) -> int:
    """Return the checksum of an event's text. SQLite would not notice text corrupted on disk."""
    return zlib.crc32("\0".join(row.get(name) or "" for name in _TEXT).encode())


SELECT = f"SELECT {', '.join(schema.columns('events'))} FROM events"
ERASED = f"""title = '', body = '', link = NULL, links = NULL, choices = NULL, placeholder = NULL,
    picture_type = NULL, picture_size = NULL, checksum = {checksum({})}"""


class Events:
    def __init__(self, sql: Sql, announced: set[str]) -> None:
        self._sql = sql
        self._announced = announced

    async def add(self, events: list[RelayEvent]) -> None:
        await self._sql.insert("events", [*map(_row, events)])
        counts = Counter((event.publisher, event.inbox, event.session_id) for event in events)
        counts.update((event.publisher, ALL, ALL) for event in events)
        await self._sql.run_each(
            """INSERT INTO usage (publisher, inbox, session_id, unswept, swept)
            VALUES (:publisher, :inbox, :session_id, :count, 0)
            ON CONFLICT (publisher, inbox, session_id)
            DO UPDATE SET unswept = usage.unswept + excluded.unswept""",
            [
                {"publisher": publisher, "inbox": inbox, "session_id": session_id, "count": count}
                for (publisher, inbox, session_id), count in counts.items()
            ],
        )

    async def add_picture(self, event: RelayEvent, picture: Upload) -> None:
        await self._sql.insert("pictures", [{"cursor": event.cursor, "content": picture.content}])

    async def picture(self, event: RelayEvent) -> Upload | None:
        query = "SELECT content FROM pictures WHERE cursor = :cursor"
        rows = await self._sql.run(query, cursor=event.cursor)
        return Upload(event.picture["type"], rows[0]["content"]) if rows and event.picture else None

    async def find(self, inbox: str, event_id: str) -> RelayEvent | None:
        rows = await self._sql.run(f"{SELECT} WHERE event_id = :id", id=event_id)
        return next((event_in(row) for row in rows if row["inbox"] == inbox), None)

    async def sharing(self, column: Shared, event: RelayEvent, most: int) -> list[RelayEvent]:
        """Return the newest events in the event's session that have the same value in `column`.

        For `key`, only events from the same publisher count.
        """
        if (value := getattr(event, column)) is None:
            return []
        own = "AND publisher + 0 = :publisher" if column == "key" else ""
        rows = await self._sql.run(
            f"""{SELECT} WHERE {column} = :value AND inbox = :inbox AND session_id = :session_id
            {own} ORDER BY cursor + 0 DESC LIMIT :most""",
            value=value,
            inbox=event.inbox,
            session_id=event.session_id,
            publisher=event.publisher,
            most=most,
        )
        return [*map(event_in, rows)]

    async def end(self, event: RelayEvent, state: str) -> None:
        """Stop serving an event to devices, and erase its text and its picture."""
        query = f"UPDATE events SET state = :state, {ERASED} WHERE cursor = :cursor"
        await self._sql.run(query, cursor=event.cursor, state=state)
        if event.picture:
            await self._sql.run("DELETE FROM pictures WHERE cursor = :cursor", cursor=event.cursor)
        if event.content.is_question:
            self._announced.add(f"{notices.OUTCOME} {event.event_id}")

    async def save_answer(self, event: RelayEvent, answer: Answer, kept_until: int) -> None:
        await self._sql.run(
            """UPDATE events SET answer_device = :device, answer_user = :user, answer_at = :at,
            answer_choice = :choice, answer_text = :text, expires_at = :kept_until
            WHERE cursor = :cursor""",
            cursor=event.cursor,
            kept_until=kept_until,
            **vars(answer),
        )

    async def dismiss(self, event: RelayEvent, user: int) -> bool:
        """Hide an event from one user's devices. False if the user had already dismissed it."""
        query = """INSERT INTO dismissals (cursor, user_id) VALUES (:cursor, :id)
            ON CONFLICT DO NOTHING RETURNING cursor"""
        return bool(await self._sql.run(query, cursor=event.cursor, id=user))

    async def dismissed_by(self, event: RelayEvent) -> list[int]:
        query = "SELECT user_id FROM dismissals WHERE cursor = :cursor"
        return [row["user_id"] for row in await self._sql.run(query, cursor=event.cursor)]


def event_in(row: Row) -> RelayEvent:
    answer = None
    if row["answer_device"]:
        parts = ("device", "user", "at", "choice", "text")
        answer = Answer(**{name: row[f"answer_{name}"] for name in parts})
    size = row["picture_size"]
    return RelayEvent(
        content=_content_in(row),
        withdraws=from_lines(row["withdraws"]),
        picture={"type": row["picture_type"], "size": size} if size else None,
        answer=answer,
        **{name: row[name] for name in _PLAIN},
    )


def _content_in(row: Row) -> Content:
    if checksum({name: row[name] for name in _TEXT}) != row["checksum"]:
        log.error("the text of event %s fails its checksum; check the disk", row["event_id"])
        return _DAMAGED
    return Content(
        title=row["title"],
        body=row["body"],
        link=row["link"],
        links=tuple(Link(*line.split(" ", 1)) for line in from_lines(row["links"])),
        choices=from_lines(row["choices"]),
        takes_text=bool(row["takes_text"]),
        placeholder=row["placeholder"],
        is_private=bool(row["is_private"]),
    )


def _row(event: RelayEvent) -> dict[str, object]:
    content, picture = event.content, event.picture
    row = {
        **{name: getattr(event, name) for name in _PLAIN},
        **vars(content),
        "links": to_lines([f"{url} {label}" for url, label in content.links] or None),
        "choices": to_lines(content.choices or None),
        "takes_text": int(content.takes_text),
        "is_private": int(content.is_private),
        "withdraws": to_lines(event.withdraws or None),
        "picture_type": picture["type"] if picture else None,
        "picture_size": picture["size"] if picture else None,
    }
    return row | {"checksum": checksum(row)}
