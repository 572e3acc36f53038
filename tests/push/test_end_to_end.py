"""Push from end to end, with the relay, ntfy, the agent and the broker as real processes."""

import json
import os
from pathlib import Path

import pytest
import pywebpush
import requests

from k230_notifications.push import api, webpush
from k230_notifications.push.agent.state.records import AgentState
from k230_notifications.push.agent.status import describe
from k230_notifications.push.hint import Hint
from tools.lab import wait_for
from tools.lab.chain import FEED, HINT
from tools.lab.ntfy import Ntfy
from tools.lab.proxy import answer, fields_in
from tools.lab.relay import Relay


def test_the_quick_report_for_push_never_set_up_matches_the_full_report(lab):
    printed = lab.run("k230-push-agent", "status", "--json").stdout
    assert json.loads(printed) == describe(AgentState(), fault=None)


def test_off_until_enabled_then_a_generic_banner_and_the_feeds_text(lab, ntfy_chain):
    chain = ntfy_chain
    agent, states = chain.agent, chain.broker.watch(events=False)
    assert agent.run("status").stdout == "Off\n"
    assert chain.to_relay.exchanges == chain.to_ntfy.exchanges == []
    token = lab.write("token", f"\ufeff{chain.relay.token}\r\n")
    assert agent.run("enable", chain.to_relay.url, "--token-file", token).stdout[:6] == "Active"
    assert chain.to_relay.exchanges[0].target == api.CAPABILITIES

    next(states)
    card = chain.deliver("Lab results", "All clear")
    assert (card["source"], card["body"], card["action_available"]) == ("Push", "All clear", False)
    assert next(states)["preview"]["summary"] == "New notification"
    endpoint = agent.stored().enrolment.endpoint
    topic = endpoint.rpartition("/")[2].partition("?")[0]
    on_the_way = json.dumps(chain.ntfy.messages(topic))
    told = "".join([*lab.logs().values(), agent.run("status").stdout, on_the_way])
    assert len(topic) == 14 and "Lab results" not in told and chain.relay.token not in told
    assert topic not in lab.log("agent") + lab.log("relay")
    assert "already enabled" in agent.run("enable", chain.relay.url, input="x", check=False).stderr


def test_a_relay_that_cannot_serve_learns_nothing_of_the_device(chain):
    for token, reason in (("wrong", "token"), (chain.relay.add_user("idle", "--none"), "operator")):
        refused = chain.agent.run("enable", chain.to_relay.url, input=token, check=False)
        assert refused.returncode == 1 and reason in refused.stderr
    assert {each.target for each in chain.to_relay.exchanges} == {api.CAPABILITIES}
    assert chain.agent.status()["status"] == "Off"


def test_only_a_current_hint_counts_and_pywebpush_can_make_one(ntfy_chain):
    chain = ntfy_chain
    chain.activate()
    chain.to_ntfy.answer_instead(HINT, 200)
    stored = chain.agent.stored().enrolment
    keys = {"p256dh": webpush.public_key(stored.private_key), "auth": stored.auth}
    keys = {name: webpush.to_base64url(value) for name, value in keys.items()}
    endpoint = stored.endpoint.replace(chain.to_ntfy.url, chain.ntfy.url)
    pusher = pywebpush.WebPusher({"endpoint": endpoint, "keys": keys})

    def send(**changes):
        fields = {"generation": 1, "registration_nonce": stored.nonce, "expires_at": 2**33}
        hint = Hint("made-up", "message", **fields | changes).encode()
        direct = requests.Session()
        direct.trust_env = False
        pusher.requests_session = direct
        assert pusher.send(hint, ttl=60, timeout=30).status_code == 200
        return hint

    def deliver(title):
        chain.relay.publish(title)
        send()
        chain.broker.await_event(title)
        return len(chain.to_relay.seen(FEED))

    reads = deliver("First")
    for _ in range(4):
        send(generation=2)
        send(registration_nonce="x" * 32)
        plain = send(expires_at=1)
        for junk in (plain.replace(b":1}", b":9999999999}"), os.urandom(86), os.urandom(300)):
            chain.ntfy.publish(endpoint.rpartition("/")[2], junk)
    # The junk caused no read of the feed: one is for "Second", and one may be late from "First".
    assert deliver("Second") - reads <= 2


def test_a_tap_is_revalidated_and_goes_only_to_the_owners_handler(lab, chain):
    opened = lab.write("opened", "")
    handler = ["sh", "-c", f'echo "$K230_PUSH_SESSION_ID $#" >>{opened}']
    chain.agent.reload(f"on_tap = {json.dumps(handler)}")
    chain.activate()
    first, second = (chain.deliver(f"$({name})", session_id=name) for name in ("one", "two"))
    chain.broker.action(first["id"])
    wait_for(opened.read_text, "the handler")
    chain.relay.command("user", "set", "owner", "--session", "one")
    chain.broker.action(second["id"])
    chain.broker.await_event("Could not open that notification")
    assert opened.read_text() == "one 0\n"


def test_an_answer_or_a_preference_takes_cards_back(chain):
    chain.activate()
    chain.deliver("Approve?", kind="input", request_id="1")
    chain.deliver("Done", kind="turn_done")
    chain.relay.publish(kind="input_resolved", request_id="1")
    chain.agent.reload("[show]\nturn_done = false")
    chain.relay.publish("Done again", kind="turn_done")
    chain.deliver("Message")
    wait_for(lambda: chain.broker.summaries() == ["Message"], "the withdrawals")
    chain.agent.wait_until("Active")  # after a reload, it may read the feed before its stream opens


def test_the_relay_passes_do_not_disturb_only_if_the_owner_lets_it(chain):
    chain.activate()
    chain.broker.request("dnd", mode="on")
    assert chain.deliver("Urgent", priority=5)["priority"] == "important"
    assert chain.broker.history()["preview"] is None
    chain.agent.reload('loudest = "critical"')
    card = chain.deliver("Allowed", priority=5)
    assert card["priority"] == "critical"
    assert chain.broker.request("explain", id=card["id"])["show"] == "a private banner"


def test_an_explicit_scope_is_kept_by_the_agent_too(chain):
    def leak(exchange, whole):
        return whole.replace(b'"session_id":"b"', b'"session_id":"z"')

    chain.activate("--session", "a", "--session", "b")
    chain.to_relay.rewrite = leak
    chain.relay.publish("Not asked for", session_id="b")
    chain.deliver("Asked for", session_id="a")
    assert chain.broker.summaries() == ["Asked for"]


def test_disable_is_local_first_and_a_failed_revocation_is_remembered(chain):
    first = chain.activate()["installation_id"]
    chain.deliver("Private")
    chain.to_relay.is_down = True
    assert "not yet revoked" in chain.agent.run("disable").stdout
    assert chain.broker.events() == [] and chain.agent.stored().enrolment is None
    chain.agent.restart()
    chain.to_relay.is_down = False
    assert chain.agent.run("retry").stdout == "Off\n"
    wait_for(lambda: chain.relay.devices() == [], "the revocation")
    again = chain.activate()
    assert again["installation_id"] != first and again["revision"] == 1


def test_disable_erases_the_relays_cards_wherever_they_are_and_no_others(lab, ntfy_chain):
    chain, broker = ntfy_chain, ntfy_chain.broker
    chain.agent.reload(f'[[topic]]\nurl = "{chain.ntfy.url}/plain"')
    chain.activate()
    wait_for(lambda: chain.agent.stored().bookmarks, "the subscription")
    chain.ntfy.publish("plain", "From a topic")
    broker.request("snooze", id=chain.deliver("Snoozed", session_id="a")["id"], seconds=600)
    broker.dismiss(chain.deliver("Dismissed", kind="turn_done")["id"])
    chain.deliver_expired("Missed")
    chain.deliver("In history")
    broker.await_event("From a topic")
    assert "Dismissed" in chain.earlier()
    chain.agent.run("disable")
    chain.reboot()
    assert broker.summaries() == ["From a topic"]
    assert chain.earlier() == broker.history(full=True)["snoozed"] == []


def test_what_the_relay_revoked_stays_revoked(chain):
    chain.relay.command("device", "revoke", chain.activate()["installation_id"])
    chain.agent.retry()
    chain.agent.wait_until("Error", "revoked this installation")
    chain.broker.await_event("Push is not working")
    chain.agent.restart()
    assert chain.agent.run("retry", check=False).returncode == 1
    assert len(chain.to_relay.seen("PUT")) == 1


def test_state_under_another_key_contacts_nothing_and_says_how_to_recover(ntfy_chain):
    chain = ntfy_chain
    chain.activate()
    chain.agent.kill()
    (chain.agent.folder / "push.key").write_bytes(os.urandom(32))
    chain.relay.restart()  # so that no request of the killed agent is counted below
    before = len(chain.to_relay.exchanges), len(chain.to_ntfy.seen("GET"))
    chain.agent.start()
    assert "disable --forget" in chain.broker.await_event("Push is not working")["body"]
    assert chain.agent.run("retry", "--no-wait", check=False).stdout[:5] == "Error"
    chain.agent.run("disable", "--forget")
    assert (len(chain.to_relay.exchanges), len(chain.to_ntfy.seen("GET"))) == before
    chain.activate()
    chain.deliver("Afresh")


def test_damaged_state_is_set_aside_with_one_card_and_the_rest_goes_on(chain):
    chain.activate()
    chain.deliver("Before")
    chain.agent.kill()
    state = chain.agent.folder / "push.state"
    state.write_bytes(broken := state.read_bytes()[:-20])
    chain.agent.start()
    chain.broker.dismiss(chain.broker.await_event("push.state was damaged")["id"])
    chain.deliver("After")
    chain.agent.restart()
    chain.deliver("Last")
    assert sorted(chain.broker.summaries()) == ["After", "Before", "Last"]
    assert state.with_name("push.state.damaged").read_bytes() == broken


def test_a_folder_that_cannot_be_written_stops_no_notification(chain):
    chain.activate()
    chain.agent.folder.chmod(0o500)
    try:
        chain.deliver("Unsaved")
        assert "cannot save" in chain.broker.await_event("Push is not working")["body"]
        chain.deliver("Unsaved too")
    finally:
        chain.agent.folder.chmod(0o700)
    wait_for(lambda: "Push is not working" not in chain.broker.summaries(), "the warning to go")
    chain.deliver("Saved")
    chain.reboot()
    chain.deliver("Later")
    pushed = [e["summary"] for e in chain.broker.events() if e["source"] == "Push"]
    assert sorted(pushed) == ["Later", "Saved", "Unsaved", "Unsaved too"]


def test_a_token_is_replaced_without_enrolling_again(chain):
    enrolled = chain.activate()
    chain.relay.token = chain.relay.command("user", "token", "owner")
    chain.relay.publish("Waiting")
    assert "k230-push-agent token" in chain.broker.await_event("Push is not working")["body"]
    for wrong in ("unknown", chain.relay.add_user("other", "--all")):
        assert chain.agent.run("token", input=wrong, check=False).returncode == 1
    assert chain.agent.run("token", input=chain.relay.token).stdout[:6] == "Active"
    chain.await_summaries("Waiting")
    assert chain.agent.status()["installation_id"] == enrolled["installation_id"]


def test_a_redirect_is_not_followed_with_the_token(ntfy_chain):
    chain = ntfy_chain
    chain.to_relay.rewrite = lambda *_: answer(307, {}, f"Location: {chain.to_ntfy.url}/x")
    refused = chain.agent.run("enable", chain.to_relay.url, input=chain.relay.token, check=False)
    assert "redirects" in refused.stderr and chain.to_ntfy.exchanges == []


def test_an_answer_with_the_wrong_revision_is_not_accepted(chain):
    def lie(exchange, whole):
        if exchange.method != "PUT":
            return whole
        return answer(200, fields_in(whole) | {"registration_revision": 999})

    chain.to_relay.rewrite = lie
    chain.enable()
    chain.agent.wait_until("Error", "breaks the API")
    assert chain.to_relay.seen("POST") == []


@pytest.mark.parametrize("offset", ["-20000d", "+3000d"])
def test_a_wrong_clock_changes_nothing(lab, chain, offset):
    [library] = Path("/usr/lib").glob("*/faketime/libfaketime.so.1")
    chain.agent.kill()
    chain.agent.env = {"LD_PRELOAD": str(library), "FAKETIME": offset, "DONT_FAKE_MONOTONIC": "1"}
    chain.agent.start()
    assert chain.activate()["revision"] == 1
    chain.deliver("On time", ttl=600)


def test_a_protected_ntfy_that_wants_a_subscriber_first(lab, chain):
    ntfy = Ntfy(lab, protected=True, visitor_subscriber_rate_limiting=True)
    token = lab.write("ntfy-token", ntfy.protect())
    relay = Relay(lab, ntfy.url, name="second-relay")
    chain.agent.enable(relay.url, relay.token)
    chain.agent.wait_until("Error", "needs a token")
    chain.agent.reload(f'push_service = "{ntfy.url}"\npush_service_token_file = "{token}"')
    chain.agent.wait_until("Active")
    ntfy.restart()
    relay.publish("After a restart")
    chain.broker.await_event("After a restart")
