"""What the agent accepts from a relay."""

import pytest

from k230_notifications.push.agent.net.trouble import Trouble
from k230_notifications.push.agent.relay import replies
from k230_notifications.push.agent.state.enrolment import Enrolment, RelayLogin

RELAY = "https://relay.example.org"
FROZEN = {
    "schema": 1,
    "enabled": True,
    "registration_fence": 1,
    "transports": ["webpush"],
    "session_scope_modes": ["explicit", "authorized"],
    "vapid_public_key": "B" * 87,
}
ENROLMENT = Enrolment(RelayLogin(RELAY, "token"), None, None, installation_id="device")
EVENT = {"cursor": 6, "event_id": "e", "kind": "input", "expires_at": 1e9, "session_id": "s"}
PAGE = {
    "installation_id": "device",
    "generation": 2,
    "session_scope": "authorized",
    "events": [EVENT],
    "next_cursor": 6,
    "has_more": False,
}


def test_a_relay_with_only_the_frozen_api_is_not_asked_for_messages():
    capabilities = replies.capabilities_in(FROZEN, RELAY, "authorized")
    assert capabilities.kinds == ("turn_done", "turn_error", "input", "input_resolved")
    assert capabilities.push_service is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"schema": 2}, "another version"),
        ({"enabled": False}, "turned off"),
        ({"registration_fence": None}, "registration_fence"),
        ({"transports": ["fcm"]}, "webpush"),
        ({"vapid_public_key": ""}, "vapid_public_key"),
        ({"session_scope_modes": ["explicit"]}, "session_scope authorized"),
    ],
)
def test_an_unfit_relay_is_refused(change, message):
    with pytest.raises(Trouble, match=message):
        replies.capabilities_in(FROZEN | change, RELAY, "authorized")


def test_a_distant_relay_cannot_name_the_devices_loopback():
    answer = FROZEN | {"push_service_url": "http://localhost:2586"}
    assert replies.capabilities_in(answer, RELAY, "explicit").push_service is None
    assert replies.capabilities_in(answer, "http://[::1]:8230", "explicit").push_service


@pytest.mark.parametrize(
    "change",
    [
        {"registration_revision": 4},
        {"registration_nonce": "other"},
        {"status": "active"},
        {"generation": True},
        {"generation": 0},
    ],
)
def test_a_registration_must_be_echoed_exactly(change):
    answer = {
        "status": "pending",
        "registration_nonce": "nonce",
        "registration_revision": 5,
        "generation": 2,
    }
    assert replies.generation_in(answer, "nonce", 5) == 2
    with pytest.raises(ValueError):
        replies.generation_in(answer | change, "nonce", 5)


@pytest.mark.parametrize(("status", "generation"), [("pending", 2), ("active", 3)])
def test_only_active_at_that_generation_confirms(status, generation):
    with pytest.raises(ValueError):
        replies.check_confirmation({"status": status, "generation": generation}, 2)


@pytest.mark.parametrize(
    "change",
    [
        {"installation_id": "other"},
        {"generation": 1},
        {"session_scope": "explicit"},
        {"next_cursor": 5},
        {"events": [], "next_cursor": 5, "has_more": True},
        {"events": None},
        {"events": [EVENT, EVENT]},
        {"events": [EVENT | {"session_id": "$(true)"}]},
        {"events": [EVENT | {"expires_at": float("nan")}]},
        {"events": [EVENT | {"title": ["x"]}]},
    ],
)
def test_a_page_is_bound_to_the_consent_and_moves_forward(change):
    assert replies.page_in(PAGE, ENROLMENT, 2, after=5).events[0].event_id == "e"
    with pytest.raises(ValueError):
        replies.page_in(PAGE | change, ENROLMENT, 2, after=5)
