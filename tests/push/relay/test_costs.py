"""Other users' devices and events do not slow a query. Cost is counted by the database."""

import secrets

import asyncpg
import pytest

from k230_notifications.push.relay.formats import drafts
from k230_notifications.push.relay.model import Reader, Scope
from k230_notifications.push.relay.rules import answers, publishing, reading
from tools.lab import relay_crowd

ROWS_READ = """SELECT sum(pg_stat_get_xact_tuples_returned(oid)) AS n FROM pg_class
    WHERE relnamespace = CAST('public' AS regnamespace)"""


async def work_of(tx, engine, operation):
    """Return an operation's cost: SQLite's instructions, or the rows that PostgreSQL reads."""
    if engine == "postgresql":
        [before] = await tx.sql.run(ROWS_READ)
        await operation(tx)
        [after] = await tx.sql.run(ROWS_READ)
        return int(after["n"] - before["n"])
    steps = []
    tx.sql._database.set_progress_handler(lambda: steps.append(1), 1)
    await operation(tx)
    tx.sql._database.set_progress_handler(None, 1)
    return len(steps)


# PostgreSQL's statistics lag behind a table's growth, so test with both stale and fresh ones.
@pytest.mark.parametrize(
    ("engine", "analysed"), [("sqlite", False), ("postgresql", False), ("postgresql", True)]
)
def test_a_crowd_fifty_times_the_size_costs_one_user_nothing(rules, engine, analysed):
    user = rules.add_user("ana", ["mine", "also"])
    device = rules.enrol(user)
    after = 0

    async def publish(tx):
        fields = {
            "title": "?",
            "choices": ["Yes"],
            "session_id": "mine",
            "request_id": secrets.token_hex(4),
        }
        draft = drafts.draft(
            fields | {"key": secrets.token_hex(4), "turn_id": secrets.token_hex(4)}
        )
        event, _ = await publishing.publish(tx, user, draft, rules.now)
        given = {"event_id": event.event_id, "choice": "Yes"}
        assert await answers.answer(tx, user, device, given, rules.now) == "accepted"

    async def read(tx):
        feed = await reading.device_feed(tx, user, device, 1)
        assert (await reading.page(tx, feed.reader, after, 100, rules.now)).events

    async def read_all_sessions(tx):
        reader = Reader("apart", user.user, Scope(frozenset(["message"]), None))
        await reading.page(tx, reader, after, 100, rules.now)

    async def look_around(tx):
        await tx.expiry.any_to_sweep(int(rules.now), 0)
        await tx.outbox.depth()
        for retries in (False, True):
            await tx.outbox.next_due(retries=retries, avoid=[])
            await tx.outbox.due(2, retries=retries, avoid=[], now=rules.now + 1)
        await tx.devices.with_keys([device.key])
        await tx.outbox.claim([device.key], 1, rules.now)

    operations, costs = (publish, read, read_all_sessions, look_around), []
    for each in operations * 8:  # makes PostgreSQL cache plans while the tables are nearly empty
        rules.apply(each)
    for first, end in ((0, 200), (200, 10_000)):
        after = rules.publish("Before the crowd", user=user, session_id="also").cursor - 1
        rules.apply(relay_crowd.add_devices, first, end)
        rules.apply(relay_crowd.add_events, first, end)
        if analysed:
            rules.apply(lambda tx: tx.sql.run("ANALYZE"))
        costs.append([rules.apply(work_of, engine, each) for each in operations])
    small, large = costs
    assert large[0] and all(b <= 1.5 * a + 20 for a, b in zip(small, large, strict=True)), costs


@pytest.mark.parametrize("engine", ["postgresql"])
def test_a_batch_of_sixteen_users_takes_as_many_round_trips_as_one_event(rules, monkeypatch):
    callers = [rules.add_user(f"user{number}") for number in range(16)]
    rules.enrol()

    async def round_trips(tx, count):
        made = []
        for name in ("fetch", "executemany"):
            real = getattr(asyncpg.Connection, name)
            monkeypatch.setattr(
                asyncpg.Connection, name, lambda *given, real=real: made.append(1) or real(*given)
            )
        batch = [(each, drafts.draft({"title": "x", "session_id": each.name})) for each in callers]
        await publishing.publish_all(tx, batch[:count], rules.now)
        monkeypatch.undo()
        return len(made)

    assert rules.apply(round_trips, 1) == rules.apply(round_trips, 16) == 5
