"""The rules by which a device enrols with a relay, tested with no process or clock."""

from dataclasses import replace

import pytest

from k230_notifications.push.agent.state.enrolment import NEW, Enrolment, QueuedAnswer, RelayLogin
from k230_notifications.push.agent.state.records import AgentState
from k230_notifications.push.hint import Hint

NOW = 1_800_000_000
CHALLENGE = "c" * 43


def registering(sessions=None):
    enrolment = Enrolment(RelayLogin("https://relay.example.org", "secret-token"), sessions, None)
    enrolment.use_endpoint("https://ntfy.example.org/up1")
    enrolment.begin_attempt(NOW)
    return enrolment


def waiting():
    enrolment = registering()
    enrolment.registered(enrolment.nonce, 3)
    return enrolment


def confirming():
    enrolment = waiting()
    enrolment.begin_confirming()
    return enrolment


def active():
    enrolment = confirming()
    enrolment.confirmed(enrolment.nonce)
    return enrolment


def challenge(enrolment, **changes):
    return replace(Hint("e", "challenge", 3, enrolment.nonce, NOW + 300, CHALLENGE), **changes)


def news(enrolment, **changes):
    return replace(Hint("e", "message", 3, enrolment.nonce, NOW + 60), **changes)


@pytest.mark.parametrize("interrupted", [registering, confirming])
def test_a_journalled_request_is_never_repeated_but_replaced(interrupted):
    enrolment = interrupted()
    nonce, installation_id = enrolment.nonce, enrolment.installation_id
    assert enrolment.needs_attempt(NOW)
    enrolment.begin_attempt(NOW)
    assert enrolment.nonce != nonce
    assert (enrolment.revision, enrolment.generation) == (2, 0)
    assert enrolment.installation_id == installation_id


@pytest.mark.parametrize(
    ("elapsed", "renews"), [(0, False), (299, False), (300, True), (-60, True)]
)
def test_the_wait_for_a_proof_lasts_five_minutes(elapsed, renews):
    assert waiting().needs_attempt(NOW + elapsed) == renews


def test_an_expired_proof_renews_before_the_ceiling():
    enrolment = waiting()
    enrolment.offer_proof(challenge(enrolment, expires_at=NOW + 10))
    assert not enrolment.needs_attempt(NOW + 9)
    assert enrolment.needs_attempt(NOW + 10)


def test_a_proof_may_overtake_the_answer_and_only_its_generation_counts():
    enrolment = registering()
    assert enrolment.offer_proof(challenge(enrolment))
    assert enrolment.offer_proof(challenge(enrolment, generation=2, challenge="x" * 43))
    assert enrolment.proof() is None
    enrolment.registered(enrolment.nonce, 3)
    assert enrolment.proof().challenge == CHALLENGE


@pytest.mark.parametrize("wrong", [{"generation": 2}, {"registration_nonce": "n" * 32}])
def test_a_proof_for_another_attempt_is_dropped(wrong):
    enrolment = waiting()
    assert not enrolment.offer_proof(challenge(enrolment, **wrong))
    assert enrolment.proof() is None


@pytest.mark.parametrize("unconfirmed", [registering, waiting, confirming])
def test_news_does_not_count_before_confirmation(unconfirmed):
    enrolment = unconfirmed()
    assert not enrolment.is_news(news(enrolment), NOW)


@pytest.mark.parametrize(
    "wrong", [{"generation": 2}, {"registration_nonce": "n" * 32}, {"expires_at": NOW}]
)
def test_only_a_current_unexpired_hint_is_news(wrong):
    enrolment = active()
    assert enrolment.is_news(news(enrolment), NOW)
    assert not enrolment.is_news(news(enrolment, **wrong), NOW)


def test_a_new_endpoint_ends_all_authority_and_the_same_one_changes_nothing():
    enrolment = active()
    hint = news(enrolment)
    enrolment.use_endpoint(enrolment.endpoint)
    assert enrolment.is_news(hint, NOW)
    enrolment.use_endpoint("https://ntfy.example.org/up2")
    assert not enrolment.is_news(hint, NOW)
    assert enrolment.needs_attempt(NOW)


def test_answers_to_an_overtaken_attempt_change_nothing():
    enrolment = registering()
    nonce = enrolment.nonce
    enrolment.use_endpoint("https://ntfy.example.org/up2")
    enrolment.registered(nonce, 3)
    enrolment.confirmed(nonce)
    assert (enrolment.phase, enrolment.generation) == (NEW, 0)


def test_revocation_is_terminal():
    enrolment = active()
    enrolment.revoke()
    enrolment.use_endpoint("https://ntfy.example.org/up2")
    assert not enrolment.needs_attempt(NOW + 1000)


def test_disabling_keeps_only_what_the_revocation_needs():
    enrolment = active()
    hint = news(enrolment)
    stored = AgentState(enrolment)
    stored.disable()
    assert stored.enrolment is None
    assert not enrolment.is_news(hint, NOW)
    (owed,) = stored.revocations
    assert (owed.account, owed.installation_id) == (enrolment.account, enrolment.installation_id)
    assert "secret-token" not in repr(stored)


def test_an_explicit_scope_stays_explicit():
    enrolment = registering(["builds"])
    assert enrolment.covers("builds")
    assert not enrolment.covers("mail")


def test_an_endpoint_that_is_given_up_leaves_the_feed_readable_until_the_next():
    enrolment = active()
    token = enrolment.transport_token
    enrolment.give_up_endpoint()
    assert enrolment.is_active_with(enrolment.nonce) and enrolment.transport_token != token
    enrolment.use_endpoint("https://ntfy.example.org/up2")
    assert enrolment.needs_attempt(NOW)


def test_only_the_first_answer_is_kept_and_none_outlives_consent():
    stored = AgentState(active())
    stored.queue(QueuedAnswer("e", choice="Yes"))
    stored.queue(QueuedAnswer("e", choice="No"))
    stored.queue(QueuedAnswer("e"))
    assert list(stored.answers.values()) == [QueuedAnswer("e", choice="Yes")]
    stored.disable()
    assert stored.answers == {}
