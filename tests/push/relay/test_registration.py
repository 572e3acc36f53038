"""The registration API that existing clients rely on, step by step, against the real relay."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from k230_notifications.push import api
from k230_notifications.push.hint import FROZEN_KINDS
from tools.lab.push_service import PushService
from tools.lab.relay import Relay
from tools.lab.subscriber import Subscriber

both_engines = pytest.mark.parametrize("engine", ["sqlite", "postgresql"])


@pytest.fixture
def new(relay, service):
    return Subscriber(relay, service)


def test_capabilities(relay, service):
    offered = relay.request("GET", api.CAPABILITIES).json
    frozen = {
        "schema": 1,
        "registration_fence": 1,
        "enabled": True,
        "transports": ["webpush", "direct"],
    }
    assert frozen.items() <= offered.items()
    assert offered["session_scope_modes"] == ["explicit", "authorized"]
    assert (len(offered["vapid_public_key"]), offered["push_service_url"]) == (87, service.url)
    relay.restart()
    assert relay.request("GET", api.CAPABILITIES).json == offered

    for token, query in ((relay.add_user("idle", "--none"), {}), (None, {"profile": "other"})):
        reply = relay.request("GET", api.CAPABILITIES, token=token, **query)
        assert (reply.status, reply.json["enabled"], reply.json["vapid_public_key"]) == (
            200,
            False,
            "",
        )


def test_every_route_needs_a_token(new):
    new.token = "wrong"
    replies = [new.put(), new.confirm("x" * 20, 1), new.delete(), new.feed(generation=1)]
    replies += [new.request("GET", api.CAPABILITIES), new.request("POST", api.EVENTS, b"hi")]
    assert [reply.status for reply in replies] == [401] * 6


def test_pending_is_not_active_and_a_challenge_works_once(new):
    body = new.registration()
    assert new.put(body).json == {
        "generation": 1,
        "status": "pending",
        "registration_nonce": body["registration_nonce"],
        "registration_revision": 1,
    }
    assert new.feed().status == new.confirm("x" * 43).status == 409
    assert new.confirm().json == {"generation": 1, "status": "active"}
    assert new.confirm().status == 409
    assert new.feed().status == 200


def test_a_challenge_is_not_in_the_database(relay, new):
    new.put()
    answer = new.challenge().challenge
    assert not any(answer.encode() in path.read_bytes() for path in relay.data.glob("*.sqlite3*"))


@both_engines
def test_the_fence_refuses_a_replay_an_old_revision_and_a_used_nonce(new):
    first, second = new.registration(), new.registration()
    assert new.put(second).status == 200
    old_answer = new.challenge().challenge
    reused = new.registration(registration_nonce=second["registration_nonce"])
    assert [new.put(body).status for body in (second, first, reused)] == [409] * 3
    assert new.put().json["generation"] == 2
    assert new.confirm(old_answer, 1).status == new.confirm(old_answer, 2).status == 409


@both_engines
def test_of_racing_registrations_the_highest_revision_stands(relay, new):
    bodies = [new.registration() for _ in range(16)]
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda b: new.request("PUT", api.REGISTRATION, b), bodies[::-1]))
    new.generation = replies[0].json["generation"]
    assert relay.devices()[0]["generation"] == new.generation
    assert new.challenge().registration_nonce == bodies[-1]["registration_nonce"]


def test_a_handler_held_before_its_commit_cannot_undo_a_later_registration(relay, new):
    old = json.dumps(new.registration()).encode()
    head = f"PUT {api.REGISTRATION.format(installation_id=new.id)} HTTP/1.1\r\nHost: relay\r\n"
    head += f"Authorization: Bearer {relay.token}\r\nContent-Length: {len(old)}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", relay.port)) as held:
        held.sendall(head.encode() + old[:-1])
        new.enrol()
        held.sendall(old[-1:])
        assert held.recv(4096).startswith(b"HTTP/1.1 409")
    assert new.feed().status == 200


@both_engines
def test_revocation_is_terminal_even_for_an_id_it_never_saw(relay, service, device, new):
    assert device.delete().json == device.delete().json == {"generation": 2, "status": "revoked"}
    assert new.delete().status == 200
    relay.restart()
    for reply in (device.feed(), device.put(), new.put()):
        assert (reply.status, reply.json["status"]) == (409, "revoked")


def test_another_users_installation_is_not_found(relay, device):
    device.token = relay.add_user("other", "--all")
    replies = [device.put(), device.confirm(), device.feed(), device.delete()]
    assert [reply.status for reply in replies] == [404] * 4


def test_strict_input(new):
    keys = new.registration()["keys"]
    mistakes = [
        {"extra": 1},
        {"endpoint": ...},
        {"endpoint": 5},
        {"registration_revision": True},
        {"registration_revision": "1"},
        {"registration_revision": 0},
        {"registration_revision": 2**53},
        {"registration_nonce": "short"},
        {"event_kinds": []},
        {"event_kinds": ["input", "input"]},
        {"event_kinds": ["challenge"]},
        {"session_scope": "authorized", "session_ids": None},
        {"session_scope": ...},
        {"session_ids": ["é"]},
        {"session_ids": ["a" * 201]},
        {"session_ids": [str(n) for n in range(129)]},
        {"keys": keys | {"auth": "AAAA"}},
        {"keys": keys | {"p256dh": "B" + "A" * 86}},
    ]
    for mistake in mistakes:
        assert new.put(**mistake).status == 422, mistake
    for content, status in ((b"{", 422), (b"[" * 30000, 422), (b" " * 40000, 413)):
        assert new.put(content).status == status
    assert new.put(session_ids=[f"{n:200}".replace(" ", "a") for n in range(128)]).status == 200


def test_an_endpoint_that_the_operator_did_not_allow_gets_nothing(new):
    with PushService() as other:
        for endpoint in (other.endpoint("a"), f"https://127.0.0.1:{other.port}/a"):
            assert new.put(endpoint=endpoint).json["error"] == "unsafe-endpoint"
        assert other.pushes == []


@both_engines
def test_a_paused_relay_refuses_all_but_revocation_and_keeps_events(relay, service, device):
    leaving = Subscriber(relay, service).enrol()
    relay.command("pause")
    event = relay.publish("Waiting")
    assert relay.request("GET", api.CAPABILITIES).json["enabled"] is False
    assert (leaving.put().status, leaving.feed().status, leaving.delete().status) == (503, 503, 200)
    relay.command("resume")
    device.wait_for_hint(event)


def test_limits_are_refused_clearly_and_a_revoked_device_frees_its_place(lab, service):
    relay = Relay(lab, service.url, options=["--devices", "1", "--rate", "1"])
    first, second = Subscriber(relay, service).enrol(), Subscriber(relay, service)
    assert (second.put().status, second.put().json["error"]) == (429, "full")
    first.delete()
    second.enrol()
    refused = next(
        r for _ in range(500) if (r := second.request("POST", api.EVENTS, b"x")).status != 200
    )
    assert (refused.status, refused.json["error"]) == (429, "rate-limited")
    assert int(refused.headers["Retry-After"]) > 0 and second.feed().status == 200


def test_a_client_of_the_frozen_api_never_sees_our_additions_as_kinds(relay, new):
    new.enrol(event_kinds=list(FROZEN_KINDS))
    relay.publish("A message")
    new.wait_for_hint(done := relay.publish("Done", kind="turn_done"))
    assert new.hinted() == [done["event_id"]]
    for page in (new.feed().json, relay.request("GET", api.EVENTS).json):
        assert [event["kind"] for event in page["events"]] == ["turn_done"]
