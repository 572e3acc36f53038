"""Health, metrics, backups and the database's password."""

import secrets
import shutil
import signal
import stat

import pytest
from prometheus_client.parser import text_string_to_metric_families

from k230_notifications.push import api
from tools.lab import Lab, wait_for
from tools.lab.ntfy import direct
from tools.lab.postgres import Postgres
from tools.lab.relay import Relay
from tools.lab.subscriber import Subscriber

both_engines = pytest.mark.parametrize("engine", ["sqlite", "postgresql"])


def metrics(relay):
    with direct.open(f"{relay.url}/metrics", timeout=60) as reply:
        text = reply.read().decode()
    return text, {
        (each.name.removeprefix("k230_push_relay_"), *each.labels.values()): each.value
        for family in text_string_to_metric_families(text)
        for each in family.samples
    }


def health(relay):
    return relay.request("GET", "/healthz", headers={"Authorization": ""}).status


@both_engines
def test_metrics_count_what_happened_and_name_nobody(relay, service, device):
    service.answer(device.mailbox, 404)
    event = relay.publish("Secret", session_id="secret", key="k")
    relay.publish("Secret", session_id="secret", key="k")
    relay.request("POST", "/secret", b"x", token="wrong")
    wait_for(lambda: metrics(relay)[1]["hints_failed_total", "refused"], "the refusal")
    text, found = metrics(relay)
    assert (
        found["events_accepted_total",] == found["requests_refused_total", "unauthenticated"] == 1
    )
    assert (found["queue_depth",], found["store_up",], health(relay)) == (1, 1, 200)
    assert 0 < found["queue_oldest_age_seconds",] < 300
    assert not [word for word in ("ecret", "owner", relay.token, device.id) if word in text]
    service.answer(device.mailbox, 201)
    device.wait_for_hint(event)
    wait_for(lambda: metrics(relay)[1]["queue_depth",] == 0, "the queue to empty")
    assert metrics(relay)[1]["hints_delivered_total",] == 2  # the challenge counts as one


def test_while_the_database_is_away_requests_get_503_and_then_all_is_well(lab, service):
    postgres = Postgres(lab)
    relay = Relay(lab, service.url, database=postgres.new_database())
    device = Subscriber(relay, service).enrol()
    service.answer(device.mailbox, 507)
    accepted = relay.publish("Accepted")
    postgres.kill()
    replies = [relay.request("POST", api.EVENTS, b"Refused"), device.feed(), device.put()]
    assert [(r.status, r.headers["Retry-After"]) for r in replies] == [(503, "1")] * 3
    assert (health(relay), metrics(relay)[1]["store_up",]) == (503, 0)
    assert "not ready" in relay.refusal("user", "list")

    late = relay.spawn("serve", *relay.options, "--listen", "127.0.0.1:0", log="late")
    wait_for(lambda: "waiting for it" in lab.log("late"), "the second server to start")
    service.answer(device.mailbox, 201)
    postgres.start()
    wait_for(lambda: health(relay) == 200 and "listening" in lab.log("late"), "the recovery")
    device.wait_for_hint(accepted)
    assert (device.titles(), late.poll()) == (["Accepted"], None)

    postgres.signal(signal.SIGSTOP)
    assert health(relay) == 503
    postgres.signal(signal.SIGCONT)
    wait_for(lambda: health(relay) == 200, "the second recovery")
    device.wait_for_hint(relay.publish("After"))
    postgres.stop()
    assert "Traceback" not in lab.log("relay") + lab.log("late")


@both_engines
def test_after_a_restore_nothing_is_skipped_and_a_revoked_device_stays_so(
    lab, relay, service, device
):
    stolen = Subscriber(relay, service).enrol()
    relay.publish("In the backup")
    relay.command("backup", backup := lab.root / "backup.sqlite3")
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600 and "exists" in relay.refusal(
        "backup", backup
    )
    relay.publish("Lost")
    cursor = device.feed().json["next_cursor"]
    newcomer = Subscriber(relay, service).enrol()
    relay.command("device", "revoke", stolen.id)

    relay.kill()
    backup.chmod(0o400)
    assert "resume" in relay.command("restore", backup)
    relay.start()
    meanwhile = relay.publish("Meanwhile")
    assert (device.feed().json["error"], metrics(relay)[1]["paused",]) == ("paused", 1)
    relay.command("resume")
    device.wait_for_hint(meanwhile)
    page = device.feed(after=cursor).json
    assert ([event["title"] for event in page["events"]], page["gap"]) == (["Meanwhile"], True)
    assert not device.feed(after=page["next_cursor"]).json["gap"]
    assert device.titles() == ["In the backup", "Meanwhile"]
    assert (stolen.feed().json["status"], newcomer.feed().status) == ("revoked", 404)
    newcomer.mailbox = "afresh"
    assert newcomer.enrol(after=cursor).titles() == ["Meanwhile"]


@both_engines
def test_a_copy_put_in_place_by_hand_delivers_nothing_until_it_is_reviewed(
    lab, relay, device, request, database
):
    if database:
        postgres = request.getfixturevalue("postgres")
        dump = postgres.run("pg_dump", database).stdout
    else:
        relay.command("backup", lab.root / "backup")
    relay.command("device", "revoke", device.id)
    relay.kill()
    if database:
        relay.place[1] = postgres.new_database()
        postgres.run("psql", relay.place[1], input=dump)
    else:
        shutil.rmtree(relay.data)
        relay.data.mkdir()
        shutil.copy(lab.root / "backup", relay.data / "relay.sqlite3")
    relay.start()
    assert device.feed().status == 503 and "repeat each revocation" in lab.log("relay")
    assert [each["installation_id"] for each in relay.devices()] == [device.id]
    relay.command("resume")
    relay.restart()
    assert device.feed().json["gap"]


def test_a_restore_that_cannot_go_ahead_changes_nothing(lab, relay, device):
    relay.command("backup", backup := lab.root / "backup")
    relay.publish("Kept")
    assert "stop it first" in relay.refusal("restore", backup)
    cut = lab.write("cut", backup.read_bytes()[:20_000])
    assert "damaged" in relay.refusal("restore", cut)
    assert "no file" in relay.refusal("restore", lab.root / "absent")
    assert device.titles() == ["Kept"]


def test_the_databases_password_comes_from_a_file_and_is_never_shown(lab, postgres):
    url, password = postgres.new_database(), "s3cret p@ss"
    postgres.sql(url, f"CREATE ROLE guarded LOGIN SUPERUSER PASSWORD '{password}'")
    rules = postgres.data / "pg_hba.conf"
    rules.write_text(f"local all guarded scram-sha-256\n{rules.read_text()}")
    postgres.sql(url, "SELECT pg_reload_conf()")

    def run(*words, url=f"{url}&user=guarded"):
        result = lab.run("k230-push-relay", *words, "--database", url, check=False)
        assert "s3cret" not in result.stdout + result.stderr
        return result.stderr

    wrong, right = lab.write("wrong", "s3cret"), lab.write("right", f"{password}\r\n")
    assert "authentication failed" in run("serve", "--database-password-file", wrong)
    assert run("user", "add", "ana", "--all", "--database-password-file", right) == ""
    for open_url in ("postgresql://guarded:s3cret@/relay", f"{url}&password=s3cret"):
        assert "holds a password" in run("serve", url=open_url)
    assert "does not exist" in run("serve", url=url.replace("///", "///absent"))
    assert "holds no relay" in run("user", "list", url=postgres.new_database())


def test_a_dump_is_noticed_each_time_that_it_is_restored_into_a_fresh_cluster(lab):
    dump = None
    for is_restored in (False, True, True):
        with Lab() as machine:
            cluster = Postgres(machine)
            url = cluster.new_database()
            cluster.run("psql", url, input=dump or "")
            lab.run("k230-push-relay", "user", "add", secrets.token_hex(4), "--database", url)
            assert cluster.sql(url, "SELECT paused FROM settings") == str(int(is_restored))
            lab.run("k230-push-relay", "resume", "--database", url)
            dump = cluster.run("pg_dump", url).stdout
            cluster.stop()


def test_of_two_hosts_the_relay_uses_the_primary(lab, postgres):
    url = postgres.new_database()
    with Lab() as machine:
        standby = Postgres(machine, standby_of=postgres)
        both = url.replace("host=", f"host={machine.root},")
        assert standby.sql(url.partition("?")[0], "SELECT pg_is_in_recovery()") == "t"
        assert Relay(lab, database=both).publish("Hello")["event_id"]
        standby.stop()
