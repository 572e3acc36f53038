"""Each event reaches the device exactly once, or a card tells the owner that it was lost."""

import time

import pytest

from tools.lab import wait_for
from tools.lab.chain import FEED, HINT

INPUT = {"kind": "input", "request_id": "deploy"}


def test_a_hint_that_ntfy_loses_is_made_up_for(make_chain):
    chain = make_chain(ntfy=True, config='check = "1s"')
    chain.activate()
    chain.deliver("Hinted")
    swallowed = chain.to_ntfy.answer_instead(HINT, 200)
    chain.deliver("Unhinted")
    chain.deliver("Unhinted again")
    assert swallowed


@pytest.mark.parametrize("status", [404, 410, 502])
def test_a_proxy_before_the_relay_cannot_change_the_devices_registration(chain, status):
    enrolled = chain.activate()
    refused = chain.to_relay.answer_instead(FEED, status, times=2)
    chain.deliver("Through")
    # A read that had already passed the proxy may bring the event before any is refused.
    wait_for(lambda: len(refused) == 2, "both refusals")
    chain.agent.wait_until("Active", revision=enrolled["revision"])


def test_a_link_with_quotes_still_opens(chain):
    chain.activate()
    link = 'https://example.invalid/?q="disk"'
    [sent] = chain.deliver("Full", link=link)["links"]
    assert sent["url"] == "https://example.invalid/?q=%22disk%22"


def test_an_alert_that_fires_again_shows_again(chain):
    chain.activate()
    for _ in range(2):
        chain.deliver("Hot", **INPUT)
        chain.relay.publish(kind="input_resolved", request_id="deploy")
        chain.await_summaries()


def test_a_revocation_is_noticed_with_no_hint(make_chain):
    chain = make_chain(ntfy=True, config='check = "1s"')
    chain.relay.command("device", "revoke", chain.activate()["installation_id"])
    assert "revoked" in chain.broker.await_event("Push is not working")["body"]
    assert chain.agent.status()["status"] == "Error"


def test_a_backlog_is_all_readable_with_its_times_and_one_banner(chain):
    chain.activate()
    chain.deliver("Asked", **INPUT)
    chain.agent.kill()
    chain.broker.kill()
    began = int(time.time())
    for number in range(300):
        chain.relay.publish(str(number), "Its text")
    chain.relay.publish(kind="input_resolved", request_id="deploy")
    chain.relay.publish("Last")
    ended = int(time.time())
    wait_for(lambda: time.time() > ended + 3, "a time of arrival that is not that of sending")
    chain.broker.start()
    chain.agent.start()
    chain.broker.await_event("Last", timeout=120)
    events = chain.broker.events() + chain.broker.missed()["events"]
    assert sorted(e["summary"] for e in events) == sorted([*map(str, range(300)), "Last"])
    assert all(began - 2 <= e["timestamp"] <= ended + 2 for e in events)
    assert {e["body"] for e in events} == {"Its text", ""}
    loud = [
        e["summary"] for e in chain.broker.events() if "asked for quiet" not in cue_of(chain, e)
    ]
    assert loud == ["Last"]


def cue_of(chain, event):
    return chain.broker.request("explain", id=event["id"])["cue"]


def test_events_that_expired_unread_give_one_card_that_stays(make_chain):
    chain = make_chain(config="[show]\nturn_done = false")
    chain.activate()
    chain.agent.kill()
    for number in range(3):
        chain.relay.publish(str(number), ttl=1)
    expired = time.time() + 2
    wait_for(lambda: time.time() > expired, "their expiry")
    chain.agent.start()
    chain.broker.await_event("3 notifications expired unread")
    chain.agent.restart()
    chain.deliver("Later")
    assert chain.broker.summaries() == ["Later", "3 notifications expired unread"]


def test_a_relay_that_is_restored_from_a_backup_is_followed_again_with_one_card(lab, chain):
    chain.activate()
    chain.relay.command("backup", backup := lab.root / "backup")
    chain.deliver("Shown")
    chain.agent.kill()
    chain.relay.publish("Lost with the disk")
    chain.relay.kill()
    chain.relay.command("restore", backup)
    chain.relay.command("resume")
    chain.relay.start()
    chain.agent.start()
    chain.deliver("After")
    chain.await_summaries("Shown", "Some notifications may be lost", "After")


def test_an_unread_event_is_back_whole_and_once_after_a_reboot(make_chain):
    chain = make_chain(config='on_tap = ["true"]')
    chain.activate()
    chain.deliver("Approve?", "The details", **INPUT)
    chain.broker.request("read", ids=[chain.deliver("Read")["id"]])
    chain.broker.dismiss(chain.deliver("Dismissed")["id"])
    chain.deliver("Unread")
    chain.reboot()
    chain.deliver("Later")
    assert sorted(chain.broker.summaries()) == ["Approve?", "Later", "Read", "Unread"]
    card = chain.broker.await_event("Approve?")
    assert (card["body"], card["unread"], card["action_available"]) == ("The details", True, True)
    assert chain.broker.missed()["events"] == []
    chain.relay.publish(kind="input_resolved", request_id="deploy")
    chain.await_summaries("Later", "Read", "Unread")


def test_what_expired_or_was_evicted_is_not_sent_again(chain):
    chain.activate()
    chain.deliver_expired("Brief")
    for number in range(66):
        chain.relay.publish(str(number))
    chain.broker.await_event("65")
    chain.reboot()
    chain.deliver("Later")
    summaries = [e["summary"] for e in chain.broker.events() + chain.broker.missed()["events"]]
    assert len(summaries) == len(set(summaries)) == 68
