"""Events, from their publication until they end."""

from typing import Literal

from ..model import Answer, Content, Event
from . import notices, schema
from .engine import Connection, Row, from_lines, to_lines
from .schema import ALL

SELECT = f"SELECT {', '.join(schema.columns('events'))} FROM events"
ERASED = "title = '', body = '', link = NULL, choices = NULL, placeholder = NULL"
_PLAIN = (
    *("cursor", "event_id", "profile", "session_id", "kind", "publisher", "created_at"),
    *("expires_at", "priority", "turn_id", "request_id", "key", "only_for", "state"),
)


class Events:
    def __init__(self, sql: Connection, announced: set[str]) -> None:
        self._sql = sql
        self._announced = announced

    async def add(self, event: Event) -> None:
        await self._sql.insert("events", [_row(event)])
        await self._sql.run(
            f"""INSERT INTO usage (publisher, profile, session_id, unswept, swept)
            VALUES (:publisher, :profile, :session_id, 1, 0), (:publisher, '{ALL}', '{ALL}', 1, 0)
            ON CONFLICT (publisher, profile, session_id)
            DO UPDATE SET unswept = usage.unswept + 1""",
            publisher=event.publisher,
            profile=event.profile,
            session_id=event.session_id,
        )

    async def find(self, profile: str, event_id: str) -> Event | None:
        rows = await self._sql.run(f"{SELECT} WHERE event_id = :id", id=event_id)
        return next((event_in(row) for row in rows if row["profile"] == profile), None)

    async def sharing(
        self, column: Literal["key", "request_id", "turn_id"], event: Event, most: int
    ) -> list[Event]:
        """The newest events of its session that have its key, request or turn."""
        if (value := getattr(event, column)) is None:
            return []
        rows = await self._sql.run(
            f"""{SELECT} WHERE {column} = :value AND profile = :profile AND session_id = :session_id
            ORDER BY cursor + 0 DESC LIMIT :most""",
            value=value,
            profile=event.profile,
            session_id=event.session_id,
            most=most,
        )
        return [*map(event_in, rows)]

    async def end(self, event: Event, state: str) -> None:
        """It leaves the feed, and its text the database."""
        query = f"UPDATE events SET state = :state, {ERASED} WHERE cursor = :cursor"
        await self._sql.run(query, cursor=event.cursor, state=state)
        if event.content.is_question:
            self._announced.add(f"{notices.OUTCOME} {event.event_id}")

    async def save_answer(self, event: Event, answer: Answer, kept_until: int) -> None:
        await self._sql.run(
            """UPDATE events SET answer_device = :device, answer_user = :user, answer_at = :at,
            answer_choice = :choice, answer_text = :text, expires_at = :kept_until
            WHERE cursor = :cursor""",
            cursor=event.cursor,
            kept_until=kept_until,
            **vars(answer),
        )

    async def dismiss(self, event: Event, user: int) -> bool:
        """False if that user had dismissed it already."""
        query = """INSERT INTO dismissals (cursor, user_id) VALUES (:cursor, :id)
            ON CONFLICT DO NOTHING RETURNING cursor"""
        return bool(await self._sql.run(query, cursor=event.cursor, id=user))


def event_in(row: Row) -> Event:
    content = Content(
        title=row["title"],
        body=row["body"],
        link=row["link"],
        choices=from_lines(row["choices"]),
        takes_text=bool(row["takes_text"]),
        placeholder=row["placeholder"],
    )
    answer = None
    if row["answer_device"]:
        parts = ("device", "user", "at", "choice", "text")
        answer = Answer(**{name: row[f"answer_{name}"] for name in parts})
    return Event(
        content=content,
        withdraws=from_lines(row["withdraws"]),
        answer=answer,
        **{name: row[name] for name in _PLAIN},
    )


def _row(event: Event) -> dict[str, object]:
    return {
        **{name: getattr(event, name) for name in _PLAIN},
        **vars(event.content),
        "choices": to_lines(event.content.choices or None),
        "takes_text": int(event.content.takes_text),
        "withdraws": to_lines(event.withdraws or None),
    }
