"""The database of each format opens whole, and damage costs only what was damaged."""

import asyncio
import contextlib
import random
import sqlite3
import time
from pathlib import Path

import pytest

from k230_notifications.push import api
from k230_notifications.push.relay import backups
from k230_notifications.push.relay.store import salvage, schema, upgrades
from k230_notifications.push.relay.store.places import DATABASE, Folder
from tools.lab import wait_for
from tools.lab.relay import Relay
from tools.lab.subscriber import Subscriber

every_format = pytest.mark.parametrize("version", range(1, schema.VERSION + 1))


def unpack(version, folder, service_url="https://push.example"):
    """The sample, as if it had been written just now."""
    folder.mkdir(exist_ok=True)
    sample = Path(__file__).with_name("samples") / f"version-{version}.sql"
    with contextlib.closing(sqlite3.connect(folder / DATABASE, isolation_level=None)) as database:
        database.executescript(sample.read_text())
        now = int(time.time())
        database.execute("UPDATE events SET created_at = ?, expires_at = ?", [now, now + 3600])
        endpoint = f"{service_url}/handheld"
        database.execute(
            "UPDATE registrations SET endpoint = ? WHERE status = 'active'", [endpoint]
        )
    return folder / DATABASE


def sampled(relay, service, name):
    device = Subscriber(relay, service)
    device.id = device.mailbox = name
    device.private_key, device.auth, device.generation = bytes(range(1, 33)), bytes(16), 2
    return device


@every_format
@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_a_sample_opens_whole_and_its_device_notices_nothing(lab, service, database, version):
    unpack(version, lab.root / "relay", service.url)
    if database:
        lab.run("k230-push-relay", "migrate", "--data", lab.root / "relay", "--database", database)
    relay = Relay(lab, service.url, database=database, token="sample")
    device = sampled(relay, service, "handheld")
    page = device.feed().json
    resolution, message, waiting, *newer = page["events"]
    assert (message["title"], message["body"]) == ("Olá", "from a sample")
    assert (waiting["kind"], waiting["session_id"], waiting["turn_id"]) == ("input", "a", "t")
    assert (len(resolution["withdraws"]), page["gap"], page["missed"]) == (1, False, 0)
    if version > 1:
        question, withdrawal = newer
        assert (question["choices"], question["placeholder"]) == (["Yes", "No"], "Why")
        answered = api.OUTCOME.format(event_id=withdrawal["withdraws"][0])
        assert relay.request("GET", answered).json["choice"] == "Yes"
    wait_for(device.hints, "the hint that was waiting")
    assert relay.publish("Again", key="k")["event_id"] == message["event_id"]
    assert sampled(relay, service, "lost").put().json["status"] == "revoked"
    assert device.put(registration_revision=2).status == 409
    listed = [line.split() for line in relay.command("user", "list").splitlines()]
    assert listed[1] == ["guest", "default", "yes", "no", "0", "a"] and len(listed) == 3
    assert "damaged" not in lab.log("relay")


def test_migrate_keeps_the_key_and_refuses_a_database_in_use(lab, relay, service, postgres):
    offered = relay.request("GET", api.CAPABILITIES).json
    relay.kill()
    used, empty = postgres.new_database(), postgres.new_database()
    lab.run("k230-push-relay", "user", "add", "ana", "--all", "--database", used)
    assert "already has users" in relay.refusal("migrate", "--database", used)
    started_early = Relay(lab, service.url, name="early", database=empty, token=relay.token)
    relay.command("migrate", "--database", empty)
    assert started_early.request("GET", api.CAPABILITIES).json == offered


def test_a_later_format_is_refused_untouched(lab):
    path, later = unpack(schema.VERSION, lab.root / "relay"), schema.VERSION + 1
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(
            f"PRAGMA user_version = {later}; UPDATE settings SET version = {later}"
        )
    before = path.read_bytes()
    for command in (["user", "list"], ["serve", "--listen", "127.0.0.1:0"]):
        refused = lab.run("k230-push-relay", *command, "--data", path.parent, check=False)
        assert f"has format {later}" in refused.stderr
    assert path.read_bytes() == before


@every_format
def test_a_repair_reads_each_row_into_its_own_table(tmp_path, version):
    path = unpack(version, tmp_path)
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.row_factory = sqlite3.Row
        database.execute("PRAGMA secure_delete = ON")
        database.execute("UPDATE events SET body = ?", ["longer than a page " * 500])
        expected = {
            table: sorted(repr(dict(row)) for row in database.execute(f"SELECT * FROM {table}"))
            for table in upgrades.FORMATS[version].keys() - schema.DERIVED
        }
    found, tables = salvage.tables_in(path.read_bytes())
    assert found == version
    assert {table: sorted(map(repr, tables[table])) for table in expected} == expected


async def contents(folder):
    """What a server finds when it starts, as a set of facts."""
    queries = (
        "SELECT vapid_key FROM settings",
        "SELECT id, name, token_digest FROM users",
        "SELECT user_id, profile, sessions, reads, publishes FROM grants",
        "SELECT device, status, generation, endpoint, p256dh FROM registrations",
        "SELECT cursor, event_id, title, body, state FROM events",
    )
    async with backups.opened(Folder(folder), alone=True) as store, store.writing() as tx:
        await tx.settings()
        return {tuple(row) for query in queries for row in await tx.sql.run(query)}


@every_format
def test_a_flipped_cut_or_emptied_file_costs_only_what_was_damaged(tmp_path, version):
    whole = unpack(version, tmp_path).read_bytes()
    facts, chance = asyncio.run(contents(tmp_path)), random.Random(version)
    in_use = [at for at, byte in enumerate(whole) if byte]
    page_heads = [at for at in range(len(whole)) if at % salvage.PAGE_BYTES < 12]

    def after(content, number):
        (folder := tmp_path / str(number)).mkdir()
        (folder / DATABASE).write_bytes(content)
        found = asyncio.run(contents(folder))
        aside = folder / f"{DATABASE}.damaged"
        # Nothing is lost in silence, but a value that still reads as one.
        assert aside.exists() or len(found) == len(facts)
        assert not aside.exists() or version < schema.VERSION or aside.read_bytes() == content
        return found

    places = [*range(0, 100, 3), *chance.sample(in_use, 100), *chance.sample(page_heads, 30)]
    for number, at in enumerate(places):
        flipped = bytearray(whole)
        flipped[at] ^= 1 << chance.randrange(8)
        lost = facts - after(flipped, number)
        # The head of a page says where its rows are, and the sample's tables are a page each.
        assert len(lost) <= (8 if at % salvage.PAGE_BYTES < 12 else 1), at

    kept = set()
    for length in [0, *sorted(chance.sample(range(len(whole)), 12)), len(whole) - 1]:
        found = after(whole[:length], f"cut-{length}") & facts
        assert kept <= found
        kept = found
    assert len(facts - kept) <= 1


def test_a_server_that_meets_damage_stops_then_repairs_it_and_tells_its_devices(lab, relay, device):
    relay.publish("Kept")
    relay.process.terminate()
    relay.process.wait()
    relay.start()
    path = relay.data / DATABASE
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        query = "SELECT rootpage FROM sqlite_schema WHERE name = 'events_by_expiry'"
        [page] = database.execute(query).fetchone()
        database.execute("UPDATE users SET rested_at_us = 1")  # so that the server reads afresh
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with path.open("r+b") as file:
            file.seek((page - 1) * salvage.PAGE_BYTES)
            file.write(b"\xff" * 16)
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("UPDATE users SET rested_at_us = 2")
    assert relay.process.wait(60) == 1
    relay.start()
    assert (device.titles(), device.feed().json["gap"]) == (["Kept"], True)
    assert "1 users, 1 registrations, 1 events" in lab.log("relay")
    device.wait_for_hint(relay.publish("After"))
