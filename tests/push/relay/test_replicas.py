"""Two servers on one PostgreSQL."""

import asyncio
import contextlib
import itertools
import os
import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from k230_notifications.push import api
from k230_notifications.push.relay.formats import drafts
from k230_notifications.push.relay.model import Caller
from k230_notifications.push.relay.rules import publishing
from k230_notifications.push.relay.store.places import Database
from tools.lab import wait_for
from tools.lab.docs import blocks
from tools.lab.ntfy import free_port
from tools.lab.postgres import Postgres, programs
from tools.lab.push_service import SILENCE
from tools.lab.relay import Relay
from tools.lab.subscriber import Subscriber

EVENTS_UNDER_KILLS = int(os.environ.get("K230_KILL_EVENTS", "600"))
EVENTS_PER_KILL = 100


@pytest.fixture
def engine():
    return "postgresql"


def test_a_device_enrolled_through_one_is_served_by_the_other(relay, service, device):
    other = relay.replica()
    offered = relay.request("GET", api.CAPABILITIES).json
    assert other.request("GET", api.CAPABILITIES).json == offered
    service.vapid_key = offered["vapid_public_key"]
    service.answer(device.mailbox, SILENCE, 201)
    other.kill()
    event = relay.publish("Claimed by the first")
    wait_for(lambda: len(device.attempts()) == 2, "the send")
    relay.process.terminate()
    assert relay.process.wait() == 0
    other.start()
    device.relay = other
    device.wait_for_hint(event)
    assert device.titles() == ["Claimed by the first"]


def test_the_fence_revocation_and_long_polls_hold_across_them(relay, service, device):
    servers = [relay, relay.replica()]
    bodies = [device.registration() for _ in range(16)]
    path = api.REGISTRATION.format(installation_id=device.id)
    with ThreadPoolExecutor(16) as pool:
        replies = list(
            pool.map(lambda n: servers[n % 2].request("PUT", path, bodies[-n]), range(1, 17))
        )
        device.generation = replies[0].json["generation"]
        assert device.challenge().registration_nonce == bodies[-1]["registration_nonce"]
        assert device.confirm().status == 200

        asked = relay.publish("Deploy?", choices=["Yes", "No"])["event_id"]
        waiting = pool.submit(
            servers[1].request, "GET", api.OUTCOME.format(event_id=asked), wait=50
        )

        def answer(server, choice):
            body = {"event_id": asked, "choice": choice}
            return server.request("POST", f"{path}/answers", body).json["outcome"], choice

        (first, choice), (second, _) = sorted(pool.map(answer, servers, ["Yes", "No"]))
        assert (first, second, waiting.result().json["choice"]) == ("accepted", "late", choice)
    servers[1].request("DELETE", path)
    assert device.feed().json["status"] == "revoked"


@pytest.mark.parametrize(("limit", "error"), [("--events=6", "full"), ("--rate=1", "rate-limited")])
def test_quotas_are_shared(lab, service, database, limit, error):
    first = Relay(lab, service.url, options=[limit, "--devices=1"], database=database)
    second = first.replica()
    Subscriber(first, service).enrol()
    assert Subscriber(second, service).put().json["error"] == "full"

    def is_refused(server):
        return server.request("POST", api.EVENTS, b"x").json.get("error") == error

    wait_for(lambda: is_refused(first), "the limit")
    assert any(is_refused(second) for _ in range(6))


def test_no_event_gets_past_one_that_commits_late(relay, device, database, postgres):
    async def commit_late(pool):
        async with Database(database).opened() as store, store.writing(bulk=True) as tx:
            slow = drafts.draft({"title": "Slow"})
            await publishing.publish(tx, Caller.operator("default"), slow, time.time())
            quick = pool.submit(relay.publish, "Quick")
            blocked = "SELECT 1 FROM pg_locks WHERE NOT granted"
            wait_for(lambda: quick.done() or postgres.sql(database, blocked), "the second writer")
            return quick, device.feed().json

    with ThreadPoolExecutor() as pool:
        quick, page = asyncio.run(commit_late(pool))
        quick.result()
    assert (page["events"], device.titles(after=page["next_cursor"])) == ([], ["Slow", "Quick"])


def test_the_manual_leads_from_one_folder_to_two_replicas(lab, postgres, service):
    relay = Relay(lab, service.url, name="relay-data")
    device = Subscriber(relay, service).enrol()
    service.answer(device.mailbox, 507)
    event = relay.publish("Before the move")
    assert "stop it first" in relay.refusal("migrate", "--database", postgres.new_database())
    _, backup, restore, move = blocks("docs/relay.md", "sh")
    lab.run("bash", "-ec", backup, cwd=lab.root)
    relay.kill()
    lab.run("bash", "-ec", restore, cwd=lab.root)
    service.answer(device.mailbox, 201)

    ports = [free_port(), free_port()]
    script = move.replace("8231", str(ports[0])).replace("8232", str(ports[1]))
    script = script.replace("$port &", f"$port --allow-endpoint {service.url} &")
    env = postgres.env | {"PATH": f"{lab.env['PATH']}:{programs()}"}
    lab.spawn("bash", "-ec", f"{script}\nwait", cwd=lab.root, env=env)
    wait_for(lambda: lab.log("bash").count('"status":"ok"') == 2, "both replicas", 120)
    device.wait_for_hint(event)
    for relay.port in ports:
        assert device.titles() == ["Before the move"]
    assert "has moved" in relay.refusal("user", "add", "by-habit", "--all")


@pytest.mark.timeout(3600)
def test_with_all_three_killed_at_random_no_event_is_lost_or_doubled(lab, service):
    postgres = Postgres(lab)
    options = ["--rate", "10000", "--events", str(2 * EVENTS_UNDER_KILLS)]
    first = Relay(lab, service.url, options=options, database=postgres.new_database())
    servers = [first, first.replica()]
    devices = [Subscriber(server, service).enrol() for server in servers]
    accepted, chance, is_over = {}, random.Random(17), threading.Event()

    def insist(*request, **query):
        """Send the request to random servers until one answers, as a load balancer would."""
        while not is_over.is_set():
            with contextlib.suppress(OSError):
                reply = chance.choice(servers).request(*request, **query)
                assert reply.status in (200, 503), reply.json
                if reply.status == 200:
                    return reply.json
            time.sleep(0.02)
        raise AssertionError("the test has ended")

    def publish(number):
        accepted[str(number)] = insist(
            "POST", api.EVENTS, {"title": str(number), "key": str(number)}
        )

    def follow(device):
        read, after = [], 0
        while not read or read[-1][0] != "last":
            binding = {"installation_id": device.id, "generation": 1}
            page = insist("GET", api.EVENTS, after=after, **binding)
            assert not page["missed"] and not page["gap"]
            read += [(event["title"], event["event_id"]) for event in page["events"]]
            after = page["next_cursor"]
            time.sleep(0.05)
        return read

    victims = [*servers, postgres]
    turns = (each for _ in itertools.count() for each in chance.sample(victims, 3))
    with ThreadPoolExecutor(2) as readers, ThreadPoolExecutor(6) as publishers:
        try:
            following = [readers.submit(follow, device) for device in devices]
            sent = []
            for start in range(0, EVENTS_UNDER_KILLS, EVENTS_PER_KILL):
                sent += [publishers.submit(publish, start + n) for n in range(EVENTS_PER_KILL)]
                sent[start + chance.randrange(EVENTS_PER_KILL // 2)].result(120)
                next(turns).restart()
            for each in sent:
                each.result(120)
            publish("last")
            feeds = [each.result(120) for each in following]
        finally:
            is_over.set()
    expected = sorted((title, reply["event_id"]) for title, reply in accepted.items())
    assert len(expected) == EVENTS_UNDER_KILLS + 1 and feeds[0] == feeds[1]
    assert sorted(feeds[0]) == expected
    for device in devices:
        device.wait_for_hint(accepted["last"])
    postgres.stop()
    assert "Traceback" not in lab.log("relay") + lab.log("replica")
