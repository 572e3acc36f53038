"""Delivery, against a push service that checks VAPID and fails on request."""

import ssl

import pytest

from k230_notifications.push import api
from k230_notifications.push.relay.delivery.pacing import Hosts
from k230_notifications.push.relay.delivery.sender import judge
from tools.lab import wait_for
from tools.lab.ntfy import direct
from tools.lab.push_service import SILENCE, PushService, check_vapid
from tools.lab.relay import Relay
from tools.lab.subscriber import Subscriber
from tools.lab.tls import self_signed

both_engines = pytest.mark.parametrize("engine", ["sqlite", "postgresql"])


def tries(device, count):
    """Wait for `count` pushes to the device, not counting its challenge, and return them all."""
    return wait_for(lambda: len(got := device.attempts()[1:]) >= count and got, "attempts", 60)


def has_nothing_to_send(relay):
    with direct.open(f"{relay.url}/metrics", timeout=60) as reply:
        return b"k230_push_relay_queue_depth 0.0\n" in reply.read()


@pytest.mark.parametrize("status", [400, 404, 410, 408, 500, 507])
def test_a_passing_failure_is_retried_without_revoking(relay, service, device, status):
    service.answer(device.mailbox, status, 201)
    device.wait_for_hint(relay.publish("Hello"))
    assert [push.status for push in tries(device, 2)] == [status, 201]
    wait_for(lambda: device.feed().json["endpoint_status"] == "working", "the relay to notice")


@both_engines
def test_a_device_is_told_that_its_endpoint_is_dead_and_can_bring_another(relay, service, device):
    service.answer(device.mailbox, 410)
    event = relay.publish("Hello")
    wait_for(lambda: device.feed().json["endpoint_status"] == "dead", "the verdict")
    assert len(tries(device, 1)) >= api.DEAD_REFUSALS
    assert [(each["status"], each["endpoint"]) for each in relay.devices()] == [("active", "dead")]
    device.mailbox = "renewed"
    device.enrol().wait_for_hint(event)
    assert (device.titles(), device.feed().json["endpoint_status"]) == (["Hello"], "working")


def test_a_device_whose_challenge_is_refused_is_told(relay, service):
    device = Subscriber(relay, service)
    service.answer(device.mailbox, 404)
    device.put()
    wait_for(lambda: device.feed().json["endpoint_status"] == "failing", "the refusal")


@both_engines
def test_a_backlog_is_one_hint(relay, service, device):
    relay.command("pause")
    events = [relay.publish(str(number), priority=5 if number == 3 else 3) for number in range(20)]
    relay.command("resume")
    device.wait_for_hint(events[-1])
    assert [push.headers["Urgency"] for push in tries(device, 1)] == ["high"]
    assert len(device.titles()) == 20


def test_retries_go_on_past_five_and_end_at_expiry(relay, service, device):
    service.answer(device.mailbox, *[507] * 8, 201)
    event = relay.publish("Hello")
    # Each `feed()` shows the relay that the device is online, so the relay retries at once.
    wait_for(lambda: device.feed() and event["event_id"] in device.hinted(), "the ninth try")
    assert "new endpoint" not in relay.lab.log("relay")

    service.answer(device.mailbox, 507)
    brief = relay.publish("Brief", ttl=2)
    wait_for(lambda: device.feed().json["missed"], "the expiry")
    # A try that began just before the expiry may still be on its way.
    wait_for(lambda: device.feed() and has_nothing_to_send(relay), "the last try")
    service.answer(device.mailbox, 201)
    device.wait_for_hint(relay.publish("Next"))
    assert brief["event_id"] not in device.hinted()


def test_a_429_holds_back_only_that_device(relay, service, device):
    neighbour = Subscriber(relay, service).enrol(session_ids=["b"])
    service.answer(device.mailbox, 429, Retry_After="3600")
    relay.publish("First", session_id="a")
    wait_for(lambda: "429" in relay.lab.log("relay"), "the relay to notice")
    for number in range(3):
        neighbour.wait_for_hint(relay.publish(str(number), session_id="b"))
    assert len(tries(device, 1)) == 1


def test_a_429_slows_retries_to_its_host_and_a_503_holds_back_everything():
    hosts, origin = Hosts(), "https://push.example"

    def admitted():
        return [hosts.admits(origin, retries=retries, now=0.1) for retries in (False, True)]

    hosts.note(origin, judge(429, None), 0)
    assert admitted() == [True, False]
    hosts.note(origin, judge(503, "60"), 0)
    assert admitted() == [False, False]
    hosts.note(origin, judge(429, None), 0)
    assert admitted() == [False, False]


def test_a_redirect_is_not_followed(relay, service, device):
    service.answer(device.mailbox, 307, Location=service.endpoint("elsewhere"))
    relay.publish("Hello")
    tries(device, 2)
    assert service.attempts("elsewhere") == []


def test_a_dead_host_and_a_stuck_endpoint_delay_no_other(lab, service):
    with PushService() as other:
        relay = Relay(lab, service.url, allow=[other.url])
        elsewhere = Subscriber(relay, other).enrol()
        check_vapid(elsewhere.attempts()[0].headers["Authorization"], other.url)
    stuck, healthy = (Subscriber(relay, service).enrol() for _ in range(2))
    service.answer(stuck.mailbox, SILENCE)
    for number in range(20):
        healthy.wait_for_hint(relay.publish(str(number)))
    assert len(tries(stuck, 1)) < 20


@both_engines
def test_more_hanging_devices_than_a_batch_hold_up_no_live_one(relay, service, device):
    hanging = [Subscriber(relay, service).enrol() for _ in range(70)]
    for each in hanging:
        service.answer(each.mailbox, SILENCE)
    for number in range(5):
        device.wait_for_hint(relay.publish(str(number)))
    # The relay tries every hanging device, but not once for each of the five events.
    assert all(1 <= len(tries(each, 1)) < 5 for each in hanging)


def test_the_outbox_survives_a_kill(relay, service, device):
    service.answer(device.mailbox, SILENCE)
    relay.publish("Hello")
    tries(device, 1)
    relay.kill()
    offline = {"event_id": relay.command("publish", "With no server")}
    service.answer(device.mailbox, 201)
    relay.start()
    device.wait_for_hint(offline)
    assert device.titles() == ["Hello", "With no server"]


@both_engines
@pytest.mark.parametrize("how", ["delete", "grant"])
def test_nothing_is_sent_once_consent_or_policy_has_ended(relay, service, how):
    guest = Subscriber(relay, service, token=relay.add_user("guest", "--all")).enrol()
    witness = Subscriber(relay, service).enrol()
    service.answer(guest.mailbox, 507)
    relay.publish("Hello")
    tries(guest, 1)
    guest.delete() if how == "delete" else relay.command("user", "set", "guest", "--none")
    service.answer(guest.mailbox, 201)
    relay.restart()
    witness.wait_for_hint(relay.publish("Later"))
    assert guest.hints() == []


def test_https_needs_a_certificate_for_that_name(lab):
    certificate, key = self_signed(lab)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    lab.env["SSL_CERT_FILE"] = str(certificate)
    with PushService(host="localhost", tls=tls) as named, PushService(tls=tls) as misnamed:
        relay = Relay(lab, named.url, allow=[misnamed.url])
        Subscriber(relay, named).enrol().wait_for_hint(relay.publish("Hello"))
        Subscriber(relay, misnamed).put()
        wait_for(lambda: "certificate is not valid" in lab.log("relay"), "the refusal")
        assert misnamed.pushes == []
