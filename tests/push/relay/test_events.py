"""Publishing events, reading them as a device, and who may read what."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from k230_notifications.push import api, webpush
from tools.lab import wait_for
from tools.lab.relay import Relay
from tools.lab.subscriber import Subscriber

both_engines = pytest.mark.parametrize("engine", ["sqlite", "postgresql"])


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


@both_engines
def test_the_command_publishes_and_a_key_makes_a_retry_harmless(relay, device):
    first, again = (relay.command("publish", "Hello", "--key", "k") for _ in range(2))
    device.wait_for_hint({"event_id": first})
    assert first == again and device.titles() == ["Hello"]


def test_a_bad_event_is_refused(relay, device):
    for body, status in (
        ({}, 422),
        ({"title": "x", "kind": "challenge"}, 422),
        ({"title": "x", "ttl": 0}, 422),
        ({"titel": "x"}, 422),
        ({"title": "x", "delay": "1h"}, 422),
        ({"title": "x", "priority": 6}, 422),
        ({"title": "x", "private": "perhaps"}, 422),
        ({"title": "x", "choices": ["a", "a"]}, 422),
        ({"title": "x", "choices": ["a" * 41]}, 422),
        ({"title": "x", "choices": ["a\nb"]}, 422),
        ({"title": "x", "choices": ["a"], "kind": "message"}, 422),
        ("hi".encode("utf-16"), 422),
    ):
        assert relay.request("POST", api.EVENTS, body).status == status, body
    assert device.titles() == []


@both_engines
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


@both_engines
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


@both_engines
def test_profiles_are_apart(relay, service, device):
    token = relay.add_user("worker", "--all", "--profile", "work")
    worker = Subscriber(relay, service, token=token, profile="work").enrol()
    relay.command("publish", "At work", "--profile", "work")
    relay.publish("At home")
    assert (worker.titles(), device.titles()) == (["At work"], ["At home"])
    assert worker.feed(profile="default").status == 403


@both_engines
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


@both_engines
def test_the_command_in_a_refusal_relieves_the_session(lab, service, database):
    relay = Relay(lab, service.url, options=["--events", "3"], database=database)
    device = Subscriber(relay, service).enrol()
    replies = [relay.request("POST", api.EVENTS, b"%d" % number) for number in range(4)]
    assert [reply.status for reply in replies] == [200, 200, 200, 429]
    relay.command(*replies[-1].json["detail"].split("`")[1].split()[1:], "--keep", "1")
    relay.publish("Room again")
    assert (device.titles(), device.feed().json["missed"]) == (["2", "Room again"], 2)


def test_text_that_has_expired_or_ended_leaves_the_disk(relay, device):
    for number in range(300):
        relay.publish(f"kept {number}", "x" * (number % 7 * 50))
        relay.publish("ephemeral", "ephemeral " * (number % 11 * 20), ttl=1 + number % 3)
    relay.publish("ephemeral", choices=["ephemeral"], request_id="r", link="https://ephemeral/")
    relay.publish(kind="input_resolved", request_id="r")

    def on_disk(text):
        return any(text in path.read_bytes() for path in relay.data.glob("*.sqlite3*"))

    wait_for(lambda: not on_disk(b"ephemeral"), "the sweep")
    assert on_disk(b"kept 299")


@both_engines
def test_a_refused_event_costs_those_published_with_it_nothing(relay, device):
    guest = relay.add_user("guest", "--session", "other")

    def publish(number):
        token = guest if number % 2 else None
        return relay.request("POST", api.EVENTS, b"%d" % number, token=token, session_id="a").status

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(publish, range(60))) == [200, 403] * 30
    assert sorted(map(int, device.titles())) == list(range(0, 60, 2))


@both_engines
def test_a_private_inbox_gets_only_what_is_published_for_its_user(relay, service, device):
    tokens = {name: relay.add_user(name) for name in ("alice", "bob")}
    alice, bob = (Subscriber(relay, service, token=each).enrol() for each in tokens.values())
    doorbell = relay.add_user("doorbell", "--for", "alice", "--session", "door")
    for name, token in tokens.items():  # same topic and sequence id, but separate inboxes
        relay.request("POST", "/home/same", name.encode(), token=token)
    rang = relay.request("POST", api.EVENTS, b"GIF89a", token=doorbell, title="Ding").json
    relay.command("publish", "By command", "--for", "bob")
    relay.publish("Shared")
    alice.wait_for_hint(rang)
    assert (alice.titles(), bob.titles()) == (["alice", "Ding"], ["bob", "By command"])
    assert device.titles() == ["Shared"] and rang["event_id"] not in bob.hinted() + device.hinted()
    readers = tokens["alice"], tokens["bob"], relay.token, doorbell
    assert [relay.picture(rang["event_id"], each) for each in readers] == [b"GIF89a", *[None] * 3]

    assert "no private inbox" in relay.refusal("user", "add", "x", "--for", "owner")
    assert "--for NAME" in relay.refusal("user", "add", "x", "--only", "publish")
    assert "shared" in relay.refusal("user", "set", "doorbell", "--session", "door", "porch")
    relay.command("user", "revoke", "alice")
    assert relay.request("POST", api.EVENTS, b"x", token=doorbell).status == 403
    relay.command("user", "set", "owner", "--private")
    assert "--for NAME" in relay.refusal("publish", "To nobody")


def test_a_token_that_has_published_is_refused_once_it_is_replaced(relay):
    relay.publish("Hello")
    relay.command("user", "token", "owner")
    assert relay.request("POST", api.EVENTS, b"Again").status == 401
