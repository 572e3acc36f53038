"""A database of each format version opens with no data lost, and the relay detects damage."""

import asyncio
import contextlib
import os
import random
import re
import shutil
import sqlite3
import time
from pathlib import Path

import pytest

from k230_notifications.push import api
from k230_notifications.push.relay import backups
from k230_notifications.push.relay.store import schema
from k230_notifications.push.relay.store.places import DATABASE, Database, Folder
from tools.lab import relay_crowd, wait_for
from tools.lab.relay import Relay
from tools.lab.release import ReleasedLab
from tools.lab.subscriber import Subscriber

PAGE_BYTES = 4096
FLIPS = int(os.environ.get("K230_FLIPS", "40"))

every_format = pytest.mark.parametrize("version", range(1, schema.VERSION + 1))


def unpack(version, folder, service_url="https://push.example"):
    """Create a database from a format's sample, with its events dated now so that none expired."""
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
    if version > 2:
        relay.token = "private"
        [event] = relay.request("GET", api.EVENTS).json["events"]
        assert event["links"] == [{"url": "https://example.org/", "label": "Open it"}]
        assert (event["private"], relay.picture(event["event_id"])) == (True, b"GIF89a")
        relay.token = "sample"
    wait_for(device.hints, "the hint that was waiting")
    assert relay.publish("Again", key="k")["event_id"] == message["event_id"]
    assert sampled(relay, service, "lost").put().json["status"] == "revoked"
    assert device.put(registration_revision=2).status == 409
    listed = [line.split() for line in relay.command("user", "list").splitlines()]
    assert listed[1] == ["guest", "default", "yes", "no", "0", "a", "-"]
    assert len(listed) == (3 if version < 3 else 4)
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


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_a_changed_digit_is_not_delivered(lab, relay, device, database, request):
    relay.publish("Bill", "Pay 100")
    relay.publish("Sound")
    if database:
        change = "UPDATE events SET body = 'Pay 900' WHERE body = 'Pay 100'"
        request.getfixturevalue("postgres").sql(database, change)
    else:
        relay.process.terminate()
        relay.process.wait()
        path = relay.data / DATABASE
        path.write_bytes(path.read_bytes().replace(b"Pay 100", b"Pay 900"))
        relay.start()
    assert device.titles() == ["A notification was damaged on the relay", "Sound"]
    assert "900" not in device.feed().json["events"][0]["body"]
    assert "fails its checksum" in lab.log("relay")


async def contents(folder):
    """Open the folder as a starting server does, and return the set of its main rows."""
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
def test_a_flipped_or_cut_file_opens_and_loses_nothing_in_silence(tmp_path, version):
    whole = unpack(version, tmp_path).read_bytes()
    facts, chance = asyncio.run(contents(tmp_path)), random.Random(version)
    in_use = [at for at, byte in enumerate(whole) if byte]
    damaged = [whole[:length] for length in (0, *chance.sample(range(len(whole)), 6))]
    for at in (*range(0, 100, 9), *chance.sample(in_use, FLIPS)):
        damaged.append(whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :])
    for number, content in enumerate(damaged):
        (folder := tmp_path / str(number)).mkdir()
        (folder / DATABASE).write_bytes(content)
        found, aside = asyncio.run(contents(folder)), folder / f"{DATABASE}.damaged"
        assert aside.exists() or len(found) == len(facts)
        assert not aside.exists() or version < schema.VERSION or aside.read_bytes() == content


def test_a_bad_page_costs_only_its_own_rows(rules, tmp_path, caplog):
    rules.apply(relay_crowd.add_events, 0, 1000)
    rules.run(rules.store.engine.scrub())
    content = bytearray((tmp_path / DATABASE).read_bytes())
    start = content.index(b"e500default") // PAGE_BYTES * PAGE_BYTES
    lost = content[start : start + PAGE_BYTES].count(b"Backup finished")
    content[start : start + PAGE_BYTES] = b"\xff" * PAGE_BYTES
    (folder := tmp_path / "damaged").mkdir()
    (folder / DATABASE).write_bytes(content)
    asyncio.run(contents(folder))
    [kept] = re.findall(r"1 users, 0 registrations, (\d+) events", caplog.text)
    assert 0 <= 1000 - lost - int(kept) <= 2  # sqlite3's read-ahead may lose a row on each side
    assert "`restore` a backup" in caplog.text


def test_a_server_that_meets_damage_stops_then_repairs_it_and_tells_its_devices(lab, relay, device):
    relay.publish("Kept")
    relay.process.terminate()
    relay.process.wait()
    relay.start()
    path = relay.data / DATABASE
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        query = "SELECT rootpage FROM sqlite_schema WHERE name = 'events_by_expiry'"
        [page] = database.execute(query).fetchone()
        # A write from another connection makes the server drop its cached pages.
        database.execute("UPDATE users SET bucket_full_at_us = 1")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        with path.open("r+b") as file:
            file.seek((page - 1) * PAGE_BYTES)
            file.write(b"\xff" * 16)
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("UPDATE users SET bucket_full_at_us = 2")
    assert relay.process.wait(60) == 1
    relay.start()
    assert (device.titles(), device.feed().json["gap"]) == (["Kept"], True)
    assert "1 users, 1 registrations, 1 events" in lab.log("relay")
    device.wait_for_hint(relay.publish("After"))


def test_the_last_releases_backup_and_dump_come_back_whole_and_paused(lab, postgres):
    original, restored = postgres.new_database(), postgres.new_database()
    (by_hand := lab.root / "by-hand").mkdir()
    with ReleasedLab() as old:
        old.run("k230-push-relay", "user", "add", "ana", "--all", "--database", original)
        old.run("k230-push-relay", "backup", lab.root / "backup", "--database", original)
    postgres.run("psql", restored, input=postgres.run("pg_dump", original).stdout)
    shutil.copy(lab.root / "backup", by_hand / DATABASE)
    lab.run("k230-push-relay", "restore", lab.root / "backup", "--data", lab.root / "restored")

    async def state(place):
        async with backups.opened(place) as store, store.reading() as tx:
            return (await tx.settings()).paused, await tx.users.names()

    assert asyncio.run(state(Database(original))) == (False, {1: "ana"})
    for place in (Database(restored), Folder(by_hand), Folder(lab.root / "restored")):
        assert asyncio.run(state(place)) == (True, {1: "ana"})
