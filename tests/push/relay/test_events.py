"""Publishing, the feed, and who may read what."""

import json
import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import pytest

from k230_notifications.push import api, webpush
from k230_notifications.push.relay import events, folder
from k230_notifications.push.relay.model import Caller, Device, now
from tests.lab.subscriber import Subscriber


def test_a_hint_carries_no_content_and_is_signed_for_its_service(relay, service, device):
    service.vapid_key = relay.request("GET", api.CAPABILITIES).json["vapid_public_key"]
    device.wait_for_hint(relay.publish("Secret title", "Secret body", session_id="secret"))
    push = device.attempts()[-1]
    hint = json.loads(webpush.decrypt(push.body, device.private_key, device.auth))
    assert hint.keys() == {
        *("schema", "event_id", "kind", "generation", "registration_nonce", "expires_at")
    }
    assert int(push.headers["TTL"]) > 86400
    [event] = device.feed().json["events"]
    assert (event["title"], event["body"]) == ("Secret title", "Secret body")
    assert "ecret" not in relay.lab.log("relay")


@pytest.mark.parametrize(
    ("options", "title", "body"),
    [
        (["-d", "Backup done"], "Backup done", ""),
        (["-d", "100% & a=b\r\nsecond line"], "100% & a=b", "second line"),
        (["-d", '{"title": "Olá", "body": "<b>"}'], "Olá", "<b>"),
        (["--json", '{"title": "\\u001b[2J"}'], "\ufffd[2J", ""),
    ],
)
def test_one_curl_publishes(lab, relay, device, options, title, body):
    authorised = ["-H", f"Authorization: Bearer {relay.token}"]
    lab.run("curl", "--fail", *authorised, *options, relay.url + api.EVENTS)
    assert [(e["title"], e["body"]) for e in device.feed().json["events"]] == [(title, body)]


def test_the_command_publishes_and_a_key_makes_a_retry_harmless(relay, device):
    first, again = (relay.command("publish", "Hello", "--key", "k") for _ in range(2))
    device.wait_for_hint({"event_id": first})
    assert first == again and device.titles() == ["Hello"]


def test_a_bad_event_is_refused(relay, device):
    for body, status in (
        ({}, 422),
        ({"title": "x", "kind": "challenge"}, 422),
        ({"title": "x", "ttl": 0}, 422),
        ({"title": "x", "colour": "red"}, 422),
        ({"title": "x" * 257}, 413),
        ({"body": "é" * 1025}, 413),
        ("hi".encode("utf-16"), 422),
    ):
        assert relay.request("POST", api.EVENTS, body).status == status, body
    assert device.titles() == []


def test_the_feed_is_paged_and_bound_to_its_generation(relay, device):
    for number in range(5):
        relay.publish(str(number))
    pages, after = [], 0
    while not pages or pages[-1]["has_more"]:
        pages.append(device.feed(after=after, limit=2).json)
        after = pages[-1]["next_cursor"]
    assert [[e["title"] for e in page["events"]] for page in pages] == [
        ["0", "1"],
        ["2", "3"],
        ["4"],
    ]
    binding = {"installation_id": device.id, "generation": 1, "session_scope": "authorized"}
    assert binding.items() <= pages[0].items()
    assert device.feed(generation=2).status == 409
    assert device.feed(limit=201).status == device.feed(after=-1).status == 422
    assert relay.request("GET", api.EVENTS, installation_id=device.id).status == 422


def test_both_scopes_follow_the_live_policy(relay, service):
    token = relay.add_user("guest", "--session", "a", "b")
    broad, narrow, greedy = (Subscriber(relay, service, token=token) for _ in range(3))
    broad.enrol()
    narrow.enrol(session_ids=["a"])
    assert greedy.put(session_ids=["a", "c"]).status == 403
    assert relay.request("POST", api.EVENTS, b"x", token=token, session_id="c").status == 403
    for session in "abc":
        relay.publish(session, session_id=session)
    assert (broad.titles(), narrow.titles()) == (["a", "b"], ["a"])
    relay.command("user", "set", "guest", "--session", "b", "c")
    assert (broad.titles(), narrow.titles()) == (["b", "c"], [])
    relay.command("user", "set", "guest", "--none")
    assert broad.feed().status == 403
    relay.command("user", "revoke", "guest")
    assert (broad.feed().status, relay.devices()) == (401, [])


def test_profiles_are_apart(relay, service, device):
    token = relay.add_user("worker", "--all", "--profile", "work")
    worker = Subscriber(relay, service, token=token, profile="work").enrol()
    relay.command("publish", "At work", "--profile", "work")
    relay.publish("At home")
    assert (worker.titles(), device.titles()) == (["At work"], ["At home"])
    assert worker.feed(profile="default").status == 403


def test_an_answer_cancels_its_request_whichever_comes_first(relay, device):
    relay.publish("asked", kind="input", request_id="1")
    relay.publish("answered", kind="input_resolved", request_id="1")
    relay.publish("answered early", kind="input_resolved", request_id="2")
    relay.publish("asked late", kind="input", request_id="2")
    relay.publish("in a turn", kind="input", request_id="3", turn_id="t")
    relay.publish("turn over", kind="turn_done", turn_id="t")
    assert device.titles() == ["answered", "answered early", "turn over"]


def test_an_event_outlives_a_night_and_one_that_expires_is_counted(relay, device):
    relay.publish("Overnight")
    relay.publish("Brief", ttl=60)
    with closing(folder.open_store(relay.data)) as store:
        reader = Caller(1, "default"), Device("default", device.id), 1
        page = events.read_as_device(store, *reader, 0, 100, now() + 12 * 3600)
    assert ([event.title for event in page.events], page.missed) == (["Overnight"], 1)


def test_nothing_raised_during_re_registration_vanishes(relay, device):
    device.put()
    event = relay.publish("Meanwhile")
    device.confirm()
    device.wait_for_hint(event)
    assert device.titles() == ["Meanwhile"] and device.hints()[-1].generation == 2


def test_a_token_is_printed_alone_stored_hashed_and_replaceable(lab, relay):
    printed = lab.run("k230-push-relay", "user", "add", "ana", "--all", "--data", relay.data)
    [token] = printed.stdout.split()
    for path in relay.data.glob("*.sqlite3*"):
        assert token.encode() not in path.read_bytes()
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert "ana" in relay.command("user", "list")
    fresh = relay.command("user", "token", "ana")
    statuses = [
        relay.request("GET", api.CAPABILITIES, token=each).status for each in (token, fresh)
    ]
    assert statuses == [401, 200]


def test_a_newer_schema_is_refused_untouched(lab, relay):
    relay.kill()
    with closing(sqlite3.connect(relay.data / folder.DATABASE)) as database:
        database.execute("PRAGMA user_version = 2")
    before = (relay.data / folder.DATABASE).read_bytes()
    refused = lab.run("k230-push-relay", "user", "list", "--data", relay.data, check=False)
    assert "has format 2" in refused.stderr
    assert (relay.data / folder.DATABASE).read_bytes() == before


def test_a_version_1_database_opens_whole(relay):
    relay.kill()
    shutil.rmtree(relay.data)
    relay.data.mkdir()
    with closing(sqlite3.connect(relay.data / folder.DATABASE)) as database:
        database.executescript((Path(__file__).with_name("samples") / "version-1.sql").read_text())
    [listed] = relay.devices()
    assert (listed["user"], listed["status"]) == ("owner", "active")
    with closing(folder.open_store(relay.data)) as store:
        reader = Caller(1, "default"), Device("default", listed["installation_id"]), 1
        page = events.read_as_device(store, *reader, 0, 100, 1798588800)
    assert [(event.title, event.body) for event in page.events] == [("Olá", "from version 1")]
    assert "guest" in relay.command("user", "list")
