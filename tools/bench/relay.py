"""The relay: its rate on each engine, idle and dead devices, flat costs, and one event to many.

`python -m tools.bench.relay [--small] [PART...]`. `--small` only shows that it runs.
"""

import asyncio
import contextlib
import http.client
import itertools
import json
import resource
import statistics
import sys
import time

import aiohttp

from k230_notifications.push import api, webpush
from k230_notifications.push.hint import Hint
from k230_notifications.push.relay.store.places import Database, Folder
from tools.lab import Lab, relay_crowd, wait_for
from tools.lab.ntfy import Ntfy, direct
from tools.lab.postgres import Postgres
from tools.lab.probes import private_mb
from tools.lab.push_service import SILENCE, PushService
from tools.lab.relay import Relay
from tools.lab.release import ReleasedLab
from tools.lab.subscriber import DirectSubscriber, Subscriber

from .figures import percentile, ratio, report, spread, timed

SCALE = 100 if "--small" in sys.argv else 1
CROWDS = [(1_000 // SCALE, 10_000 // SCALE), (100_000 // SCALE, 1_000_000 // SCALE)]
SAMPLES = max(200 // SCALE, 5)
RATE_SECONDS = 4 / SCALE
RATE_ROUNDS = 5 if SCALE == 1 else 1
CLIENTS = 16
DEAD_DEVICES = 200 // SCALE
IDLE_DEVICES = 5000 // SCALE
MANY_DEVICES = 1000 // SCALE

NTFY_CACHES = {
    "ntfy, a plain cache file": "",
    "ntfy, with a write-ahead log": "pragma journal_mode = WAL; pragma synchronous = normal;",
}
NO_LIMITS = ["--rate", "1000000", "--devices", "100000", "--events", "10000000"]


class Bench:
    """A lab with a push service, and a PostgreSQL that flushes as a real one does."""

    def __init__(self, lab, service):
        self.lab = lab
        self.service = service
        self.postgres = Postgres(lab, durable=True)
        self._numbers = itertools.count()

    def relay(self, engine, lab=None):
        database = self.postgres.new_database() if engine == "PostgreSQL" else None
        name = f"relay{next(self._numbers)}"
        return Relay(
            lab or self.lab, self.service.url, options=NO_LIMITS, name=name, database=database
        )


def flat_costs(bench):
    """Both sizes are served at once and sampled in turn, so that drift falls on both."""
    rows = [("", *(f"{d:,} devices, {e:,} events" for d, e in CROWDS), "Ratio")]
    for engine in ("SQLite", "PostgreSQL"):
        relays = [bench.relay(engine) for _ in CROWDS]
        users = [_user_in_crowd(bench, *pair) for pair in zip(relays, CROWDS, strict=True)]
        for name in ("publish", "read"):
            samples = [[user[name]() for user in users] for _ in range(SAMPLES)]
            small, large = zip(*samples, strict=True)
            figures = spread(small, 1000, 2), spread(large, 1000, 2), ratio(large, small)
            rows.append((f"{engine}, {name}, ms", *figures))
        for relay in relays:
            relay.kill()
    return rows


def _user_in_crowd(bench, relay, crowd):
    """The read starts before all of the crowd's events, and finds one of the user's own."""
    token = relay.add_user("ana", "--session", "written", "read")
    writer, reader = (
        Subscriber(relay, bench.service, token=token).enrol(session_ids=[session])
        for session in ("written", "read")
    )
    relay.publish("Before the crowd", session_id="read")
    asyncio.run(_add_crowd(relay, *crowd))
    if relay.place[0] == "--database":  # as PostgreSQL would by itself, but not while it is timed
        bench.postgres.sql(relay.place[1], "VACUUM ANALYZE")
        bench.postgres.sql(relay.place[1], "CHECKPOINT")
    connection = http.client.HTTPConnection("127.0.0.1", relay.port)

    def request(method, query, body=None):
        connection.request(method, f"{api.EVENTS}?token={token}&{query}", body)
        reply = connection.getresponse()
        assert (reply.status, bool(reply.read())) == (200, True)

    def publish():
        hints = len(writer.attempts())
        seconds = timed(lambda: request("POST", "session_id=written", b"Backup finished"))
        wait_for(lambda: len(writer.attempts()) > hints, "the hint")
        return seconds

    def read():
        return timed(lambda: request("GET", f"installation_id={reader.id}&generation=1"))

    assert reader.titles() == ["Before the crowd"]
    return {"publish": publish, "read": read}


async def _add_crowd(relay, devices, events):
    place = Folder(relay.data) if relay.place[0] == "--data" else Database(relay.place[1])
    async with place.opened() as store:
        if isinstance(place, Folder):
            await store.engine.run("PRAGMA cache_size = -500000")
        async with store.writing(bulk=True) as tx:
            await relay_crowd.add_devices(tx, 0, devices)
            await relay_crowd.add_events(tx, 0, events)
        await store.engine.scrub()


def rate(bench):
    """The ratio is to the faster ntfy, although that one does not flush each message as we do."""
    rates = {}
    for name, pragmas in NTFY_CACHES.items():
        ntfy = Ntfy(bench.lab, cache_startup_queries=pragmas, log_level="warn")
        rates[name] = asyncio.run(_events_a_second([f"{ntfy.url}/topic"]))
        ntfy.kill()
    theirs = max(rates.values())
    rows = [(f"{CLIENTS} clients", "Events a second", "Of ntfy's")]
    rows += [(name, f"{each:.0f}", "") for name, each in rates.items()]
    relay = bench.relay("SQLite")
    device = Subscriber(relay, bench.service).enrol()
    ours = asyncio.run(_events_a_second([f"{relay.url}/topic?token={relay.token}"]))
    device.wait_for_hint(relay.publish("Last"))
    return [*rows, ("The relay on SQLite", f"{ours:.0f}", ratio([ours], [theirs]))]


def postgresql(bench):
    """Each client is a user of its own, and one device is hinted of all that they publish.

    The three set-ups take turns in every round, so that drift falls on all of them.
    """
    with ReleasedLab() as released:
        old, one, two = (bench.relay("PostgreSQL", lab) for lab in (released, None, None))
        setups, devices = [], []
        for servers in ([old], [one], [two, two.replica()]):
            devices.append(Subscriber(servers[0], bench.service).enrol())
            tokens = [servers[0].add_user(f"user{n}", "--all") for n in range(CLIENTS)]
            urls = enumerate(zip(itertools.cycle(servers), tokens))
            setups.append([f"{server.url}/topic{n}?token={token}" for n, (server, token) in urls])
        rounds = [[asyncio.run(_events_a_second(s)) for s in setups] for _ in range(RATE_ROUNDS)]
        for device in devices:
            device.wait_for_hint(device.relay.publish("Last"))
    before, single, double = zip(*rounds, strict=True)
    return [
        (f"{CLIENTS} users on PostgreSQL", "Events a second", "Ratio"),
        ("The release", spread(before, digits=0), ""),
        ("One server, against the release", spread(single, digits=0), ratio(single, before)),
        ("Two servers, against one", spread(double, digits=0), ratio(double, single)),
    ]


def idle_devices(bench):
    """Enrolled devices hold streams open to one of two relays. Another user publishes to each."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    quiet, crowded = relays = bench.relay("SQLite"), bench.relay("SQLite")
    tokens = [crowded.add_user(f"user{n}") for n in range(max(IDLE_DEVICES // 250, 1))]
    with asyncio.Runner() as runner, DirectSubscriber(quiet) as a, DirectSubscriber(crowded) as b:
        for device in (a, b):
            device.enrol().wait_for_hint(device.relay.publish("Warm"))
        before = private_mb(crowded.process.pid)
        session, streams = runner.run(_connect_devices(crowded, tokens))
        each_kb = (private_mb(crowded.process.pid) - before) * 1024 / len(streams)

        def publish(device):
            lines = len(device.lines)
            seconds = timed(lambda: device.relay.publish("Backup finished"))
            wait_for(lambda: len(device.lines) > lines, "the hint")
            return seconds

        alone, beside = zip(*([publish(a), publish(b)] for _ in range(SAMPLES)), strict=True)
        with direct.open(f"{crowded.url}/metrics") as metrics:
            assert f"_streams {len(streams) + 1}.0" in metrics.read().decode()
        runner.run(session.close())
    for relay in relays:
        relay.kill()
    return [
        ("", "Alone", f"With {IDLE_DEVICES:,} idle devices", "Ratio"),
        ("Publish, ms", spread(alone, 1000, 2), spread(beside, 1000, 2), ratio(beside, alone)),
        ("Private kB for each device", "", f"{each_kb:.1f}", ""),
    ]


async def _connect_devices(relay, tokens):
    """Returns the client's session, and the open stream of each device."""
    session = aiohttp.ClientSession(
        relay.url,
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(sock_read=120),
        raise_for_status=True,
    )
    few_at_once = asyncio.Semaphore(CLIENTS)

    async def enrol(token):
        async with few_at_once:
            device = DirectSubscriber(relay)
            path, login = api.REGISTRATION.format(installation_id=device.id), {"token": token}
            stream = await session.get(f"{path}/stream", params=login)
            await (await session.put(path, params=login, json=device.registration())).read()
            while "message" not in (line := json.loads(await stream.content.readline())):
                pass
            message = webpush.from_base64url(line["message"])
            hint = Hint.decode(webpush.decrypt(message, device.private_key, device.auth))
            proof = {"generation": hint.generation, "challenge": hint.challenge}
            await (await session.post(f"{path}/confirm", params=login, json=proof)).read()
            return stream

    owners = itertools.islice(itertools.cycle(tokens), IDLE_DEVICES)
    return session, await asyncio.gather(*map(enrol, owners))


async def _events_a_second(urls):
    start = time.monotonic()

    async def client(session, url):
        for count in itertools.count():
            if time.monotonic() > start + RATE_SECONDS:
                return count
            async with session.post(url, data=b"Backup finished") as reply:
                assert reply.status == 200, await reply.text()
                await reply.read()
        raise AssertionError

    async with aiohttp.ClientSession() as session:
        counts = await asyncio.gather(
            *(client(session, urls[n % len(urls)]) for n in range(CLIENTS))
        )
    return sum(counts) / (time.monotonic() - start)


def dead_devices(bench):
    """Half of them hang and half answer 404, all at the live device's own push service."""
    rows = [("Publish to hint, ms", "Alone", f"With {DEAD_DEVICES} dead", "Ratio", "At p95")]
    for engine in ("SQLite", "PostgreSQL"):
        relays = bench.relay(engine), bench.relay(engine)
        for number in range(DEAD_DEVICES):
            dead = Subscriber(relays[1], bench.service).enrol()
            bench.service.answer(dead.mailbox, SILENCE if number % 2 else 404)
        time.sleep(1)  # so that the live ones were seen last
        live = [Subscriber(relay, bench.service).enrol() for relay in relays]
        alone, beside = zip(*([*map(_delay, live)] for _ in range(SAMPLES)), strict=True)
        tail = ratio([percentile(beside, 95)], [percentile(alone, 95)])
        rows.append((engine, spread(alone, 1000), spread(beside, 1000), ratio(beside, alone), tail))
        for relay in relays:
            relay.kill()
    return rows


def _delay(device):
    before, start = len(device.attempts()), time.monotonic()
    device.relay.publish("Backup finished")
    return wait_for(lambda: device.attempts()[before:], "the hint")[0].at - start


def many_devices(bench):
    relay = bench.relay("SQLite")
    devices = [Subscriber(relay, bench.service) for _ in range(MANY_DEVICES)]
    for step in (Subscriber.put, Subscriber.confirm):
        assert {step(device).status for device in devices} == {200}

    def deliver():
        expected = len(bench.service.pushes) + MANY_DEVICES
        relay.publish("To all")
        wait_for(lambda: len(bench.service.pushes) >= expected, "the hints", timeout=120)

    times = [timed(deliver) for _ in range(3)]
    return [
        (f"One event to {MANY_DEVICES:,} devices, s", spread(times, digits=2)),
        ("Hints a second", f"{MANY_DEVICES / statistics.median(times):.0f}"),
    ]


PARTS = {
    part.__name__: part
    for part in (postgresql, idle_devices, rate, flat_costs, dead_devices, many_devices)
}


def main():
    for name in [word for word in sys.argv[1:] if word != "--small"] or PARTS:
        with Lab() as lab, PushService() as service, contextlib.ExitStack() as stack:
            bench = Bench(lab, service)
            stack.callback(bench.postgres.stop)
            report(f"The relay, on loopback: {name.replace('_', ' ')}.", PARTS[name](bench))
            print()


if __name__ == "__main__":
    main()
