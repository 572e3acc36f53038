"""Direct delivery: pushes over an HTTP response that the device holds open to the relay."""

import pytest

from k230_notifications.push import api
from tools.lab import wait_for
from tools.lab.relay import Relay
from tools.lab.subscriber import DirectSubscriber, Subscriber

on_postgresql = pytest.mark.parametrize("engine", ["postgresql"])


@pytest.fixture
def relay(lab, database):
    yield Relay(lab, database=database)
    assert not [name for name, log in lab.logs().items() if "Traceback" in log]


def test_a_relay_alone_enrols_a_device_and_hints_it(relay):
    offered = relay.request("GET", api.CAPABILITIES).json
    assert (api.DIRECT in offered["transports"], offered["push_service_url"]) == (True, None)
    with DirectSubscriber(relay) as device:
        device.enrol().wait_for_hint(relay.publish("Secret"))
        device.wait_for_hint({"event_id": relay.command("publish", "By command")})
        assert (device.lines[0], device.titles()) == ({"event": "open"}, ["Secret", "By command"])
        assert [each["push_service"] for each in relay.devices()] == ["direct"]
        relay.process.terminate()
        device.wait_for_end()
        assert relay.process.wait(60) == 0


def test_a_challenge_waits_for_a_device_that_was_not_connected(relay):
    device = DirectSubscriber(relay)
    device.put()
    relay.publish("While pending")
    with device:
        assert device.confirm().status == 200
        assert device.titles() == ["While pending"]


def test_a_stream_is_its_users_alone_and_ends_with_their_authority(relay):
    token = relay.add_user("ana", "--all")
    with DirectSubscriber(relay, token=token) as device:
        stranger = DirectSubscriber(relay)
        stranger.id = device.id
        with stranger:  # allowed, since no user has registered this id yet
            device.enrol().wait_for_hint(relay.publish("Hello"))
            assert stranger.lines == [{"event": "open"}]
        assert stranger.request("GET", api.STREAM).status == 404

        token = relay.command("user", "token", "ana")
        device.wait_for_end()
        assert device.request("GET", api.STREAM).status == 401
        device.token = token
        device.connect()
        relay.command("device", "revoke", device.id)
        device.wait_for_end()
        assert device.request("GET", api.STREAM).json["status"] == "revoked"


def test_a_user_has_no_more_streams_than_devices(lab):
    relay = Relay(lab, options=["--devices", "1"])
    with DirectSubscriber(relay) as first:
        assert DirectSubscriber(relay).request("GET", api.STREAM).status == 429
        assert first.connect().status == 200


def test_a_device_changes_transport_and_keeps_its_place(lab, service):
    relay = Relay(lab, service.url)
    before = Subscriber(relay, service).enrol()
    relay.publish("Unread")
    after = DirectSubscriber(relay)
    after.id, after.revision = before.id, before.revision
    with after:
        after.enrol().wait_for_hint(event := relay.publish("Direct"))
        assert after.titles() == ["Unread", "Direct"] and event["event_id"] not in before.hinted()


@on_postgresql
def test_a_hint_finds_the_replica_that_holds_the_stream(relay, postgres, database):
    other = relay.replica()
    # A server ends its streams when it begins to listen to the database, just after it starts.
    # From then on it checks that connection with `SELECT 1`.
    listeners = """SELECT count(*) FROM pg_stat_activity
        WHERE datname = current_database() AND query = 'SELECT 1'"""
    wait_for(lambda: int(postgres.sql(database, listeners)) >= 2, "both servers to listen")
    with DirectSubscriber(other) as device:
        device.relay = relay
        device.enrol().wait_for_hint(relay.publish("Across"))

        # The device changes network and reconnects, while its old stream still looks open.
        moved = DirectSubscriber(relay)
        moved.id, moved.private_key, moved.auth = device.id, device.private_key, device.auth
        with moved:
            device.wait_for_end()
            moved.wait_for_hint(other.publish("Back again"))

            # A server cut off from the database may miss a push, so it ends its devices' streams.
            postgres.sql(
                database,
                """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                WHERE datname = current_database() AND application_name = 'k230-push-relay'""",
            )
            moved.wait_for_end()
            wait_for(lambda: moved.connect().status == 200, "the relay")
