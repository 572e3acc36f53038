"""Sources, privacy, pictures, links and updates, from a sender to the broker."""

import os
from pathlib import Path

from k230_notifications.push import api
from tools.lab import wait_for
from tools.lab.shade import png

PICTURE = "GET .*/picture"
DOORBELL = png(8, 8, lambda y: b"\x10\x80\xf0" * 8)


def banner(chain, title, **fields):
    """Publish an event, and return what its banner says."""
    states = chain.broker.watch(events=False)
    next(states)
    chain.relay.publish(title, **fields)
    card = chain.broker.await_event(title)
    shown = next(each for state in states for each in state["banners"] if each["id"] == card["id"])
    chain.broker.dismiss(card["id"])
    states.close()
    return shown["summary"]


def send_picture(lab, chain, title, content=DOORBELL):
    file = lab.root / "door.png"
    file.write_bytes(content)
    options = "--token", chain.relay.token, "--file", file, "--title", title, "--message", "Ring"
    lab.run("ntfy", "publish", *options, f"{chain.relay.url}/door")


def picture_of(chain, title):
    return Path(wait_for(lambda: chain.broker.await_event(title)["image"], "the picture"))


def on_disk(chain):
    return b"".join(file.read_bytes() for file in chain.agent.folder.iterdir() if file.is_file())


def test_each_session_is_a_source_with_its_own_mute_and_share_of_history(chain):
    chain.activate()
    bill = chain.deliver("Bill due", session_id="home")
    assert (bill["source"], bill["source_id"], bill["verified"]) == ("home", "push/home", True)
    assert chain.deliver("No session")["source"] == "Push"
    chain.broker.request("mute", source_id="push/builds")
    for number in range(150):
        chain.relay.publish(f"Build {number}", session_id="builds")
    build = chain.broker.await_event("Build 149", timeout=120)
    assert "muted" in chain.broker.request("explain", id=build["id"])["show"]
    assert {"Bill due", "No session"} <= set(chain.broker.summaries())
    assert banner(chain, "Not muted", session_id="home")


def test_a_muted_source_does_not_take_the_alert_of_a_backlog(chain):
    chain.activate()
    chain.broker.request("mute", source_id="push/builds")
    chain.agent.stop()
    chain.relay.publish("Bill due", session_id="home")
    chain.relay.publish("Build passed", session_id="builds")
    chain.agent.start()
    bill = chain.broker.await_event("Bill due")
    assert "no banner" not in chain.broker.request("explain", id=bill["id"])["show"]


def test_a_banner_has_text_only_for_a_named_source_and_never_if_private(make_chain):
    chain = make_chain(broker_config="show_previews = true")
    chain.activate()
    assert banner(chain, "General", session_id="home") == "New notification"
    chain.broker.request("previews", source_id="push/home", level="text")
    assert banner(chain, "Named", session_id="home") == "Named"
    assert banner(chain, "Another", session_id="work") == "New notification"
    chain.broker.request("previews", source_id="push", level="text")
    assert banner(chain, "All of Push", session_id="work") == "All of Push"
    assert banner(chain, "Code 1234", session_id="home", private=True) == "New notification"


def test_with_persist_off_no_pushed_text_is_on_any_disk(make_chain):
    chain = make_chain(broker_config="persist = false")
    chain.activate()
    chain.deliver("Pay the rent", kind="input", choices=["Yes"])
    chain.deliver("Saved by now")
    chain.agent.stop()
    chain.broker.stop()
    assert b"the rent" not in on_disk(chain) and "the rent" not in str(
        [*chain.agent.stored().records()]
    )


def test_a_private_event_reaches_no_disk_and_the_agent_keeps_no_text(chain):
    chain.activate()
    chain.deliver("Secret question", private=True, kind="input", choices=["Yes"])
    chain.deliver("Ordinary")
    chain.agent.stop()
    chain.broker.stop()
    assert b"Ordinary" in on_disk(chain) and b"Secret question" not in on_disk(chain)
    assert chain.agent.stored().outbox == []


def test_a_picture_follows_its_text_through_an_outage_and_a_restart(lab, chain):
    chain.activate()
    refused = chain.to_relay.answer_instead(PICTURE, 502)
    send_picture(lab, chain, "Doorbell", large := DOORBELL + os.urandom(1_400_000))
    assert chain.broker.await_event("Doorbell")["body"] == "Ring"
    wait_for(lambda: refused, "the first try")
    chain.deliver("Not held up")
    chain.agent.kill()
    chain.to_relay.intercept = None
    chain.agent.start()
    assert picture_of(chain, "Doorbell").read_bytes() == large
    wait_for(lambda: not chain.agent.stored().enrolment.wanted_pictures, "nothing to be wanted")


def test_a_late_picture_does_not_bring_back_a_dismissed_card(lab, chain):
    chain.activate()
    hold = chain.to_relay.hold(PICTURE, after_commit=True)
    send_picture(lab, chain, "Dismissed")
    hold.reached()
    chain.broker.dismiss(chain.broker.await_event("Dismissed")["id"])
    hold.release()
    send_picture(lab, chain, "Kept")
    assert picture_of(chain, "Kept").read_bytes() == DOORBELL
    assert chain.broker.summaries() == ["Kept"]


def test_a_senders_addresses_become_links_and_are_never_fetched(chain):
    chain.activate()
    actions = "; ".join(f"view, Room {n}, https://example.invalid/{n}" for n in (1, 2))
    headers = {"Title": "Links", "Actions": actions, "Attach": f"{chain.to_relay.url}/bait.png"}
    chain.relay.request("POST", "/home", b"See", headers=headers)
    card = chain.broker.await_event("Links")
    labels = {link["url"]: link["label"] for link in card["links"]}
    assert labels["https://example.invalid/2"] == "Room 2" and headers["Attach"] in labels
    chain.deliver("Later")
    assert card["image"] is None and not chain.to_relay.seen("bait")


def test_an_update_changes_its_card_in_place_and_alerts_only_if_it_is_louder(chain):
    def update(text, priority):
        chain.relay.request("POST", "/home/copy", text.encode(), headers={"Priority": priority})
        return chain.broker.await_event(text)

    chain.activate()
    first = update("Copying", "3")
    chain.broker.request("read", ids=[first["id"]])
    second = update("Half way", "3")
    assert (second["id"], second["unread"]) == (first["id"], False)
    assert update("Stuck", "4")["unread"] and chain.broker.summaries() == ["Stuck"]
    chain.relay.request("DELETE", "/home/copy")
    chain.await_summaries()
    assert "Stuck" in chain.earlier() and chain.broker.missed()["events"] == []


def alert(chain, status, description, name="Disk"):
    one = {
        "status": status,
        "fingerprint": name,
        "startsAt": "2026-01-01T00:00:00Z",
        "labels": {"alertname": name},
        "annotations": {"summary": name, "description": description},
    }
    reply = chain.relay.request("POST", f"{api.BASE}/alerts", {"version": "4", "alerts": [one]})
    assert reply.status == 200, reply.json


def test_an_alert_follows_its_text_and_leaves_resolved_in_earlier(chain):
    def bodies():
        return [each["body"].partition("\n")[0] for each in chain.broker.events()]

    chain.activate()
    for text in ("92% full", "99% full"):
        alert(chain, "firing", text)
        wait_for(lambda text=text: bodies() == [text], "the alert")
    chain.broker.dismiss(chain.broker.await_event("Disk")["id"])
    wait_for(lambda: [each.status for each in chain.to_relay.seen("dismissals")] == [200])
    alert(chain, "firing", "99% full")
    assert chain.broker.await_event("Disk")["unread"]
    alert(chain, "resolved", "99% full")
    chain.await_summaries()
    chain.agent.kill()
    for status in ("firing", "resolved"):
        alert(chain, status, "Too hot", "Heat")
    chain.agent.start()
    chain.deliver("Awake")
    missed = sorted(each["summary"] for each in chain.broker.missed()["events"])
    assert missed == ["Resolved: Disk", "Resolved: Heat"]


def test_the_first_urgent_event_that_is_held_back_says_how_to_let_it_through(chain):
    chain.activate()
    assert chain.deliver("Important", priority=4)["hint"] is None
    assert 'loudest = "critical"' in chain.deliver("First", priority=5)["hint"]
    chain.deliver("Saved by now")
    chain.agent.restart()
    assert chain.deliver("Second", priority=5)["hint"] is None
