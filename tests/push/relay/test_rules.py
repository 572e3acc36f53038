"""Retries, recurrences, expiry, quotas and answers, on both SQLite and PostgreSQL."""

import json

import pytest

from k230_notifications.push.relay import limits
from k230_notifications.push.relay.errors import Conflict, Malformed, Refusal
from k230_notifications.push.relay.formats import alerts, devices, drafts, ntfy
from k230_notifications.push.relay.formats.posts import Post
from k230_notifications.push.relay.model import HIGH, LOW
from k230_notifications.push.relay.rules import publishing, reading, registrations
from tools.lab.relay_rules import Screen

pytestmark = pytest.mark.parametrize("engine", ["sqlite", "postgresql"])

HOUR, DAY = 3600, 86400
FIRING = {"kind": "input", "request_id": "h"}
RESOLVED = {"kind": "input_resolved", "request_id": "h"}


@pytest.fixture
def screen(rules):
    return Screen(rules)


def test_an_alert_that_fires_again_shows_again_and_a_retry_does_not(rules, screen):
    for _ in range(3):
        assert rules.publish("Disk", **FIRING) == rules.publish("Disk", **FIRING)
        assert screen.titles() == ["Disk"]
        rules.publish(**RESOLVED)
        rules.publish(**RESOLVED)
        assert screen.titles() == []
    assert screen.shown == ["Disk"] * 3


def test_a_check_that_keeps_saying_all_is_well_does_not_swallow_its_first_alert(rules, screen):
    for _ in range(2):
        rules.publish(**RESOLVED)
        rules.now += 30
    rules.publish("Disk", **FIRING)
    assert screen.titles() == ["Disk"]


def test_an_end_that_just_overtook_its_input_cancels_it(rules, screen):
    rules.publish(**RESOLVED)
    rules.publish("Late", **FIRING)
    rules.publish("Done", kind="turn_done", turn_id="t")
    rules.publish("Late too", kind="input", turn_id="t")
    rules.publish(kind="input_resolved", request_id="old")
    rules.now += HOUR
    rules.publish("New", kind="input", request_id="old")
    assert screen.titles() == ["Done", "New"]


def test_the_end_of_a_turn_takes_back_its_inputs_even_if_it_expires_unread(rules, screen):
    rules.publish("Mine", kind="input", turn_id="t")
    rules.publish("Other turn", kind="input", turn_id="u")
    rules.publish("Other session", kind="input", turn_id="t", session_id="b")
    assert len(screen.titles()) == 3
    rules.publish("Done", kind="turn_done", turn_id="t", ttl=1)
    rules.now += HOUR
    assert screen.titles() == ["Other turn", "Other session"]


def test_a_device_that_missed_the_updates_still_loses_the_first_card(rules, screen):
    rules.publish("90%", **FIRING)
    assert screen.titles() == ["90%"]
    rules.publish("95%", **FIRING)
    rules.publish("99%", **FIRING)
    assert screen.titles() == ["99%"]
    rules.publish("100%", **FIRING)
    rules.publish(**RESOLVED, ttl=1)
    rules.now += HOUR
    assert screen.titles() == []


def test_a_key_holds_back_a_retry_but_not_the_next_hours_run(rules, screen):
    first = rules.publish("Backup", key="k")
    rules.now += 600
    assert rules.publish("Backup", key="k") == first
    rules.now += HOUR
    assert rules.publish("Backup", key="k") == rules.publish("Backup", key="k") != first
    assert screen.titles() == ["Backup", "Backup"]


def test_an_event_outlives_a_night_and_one_that_expires_is_counted_once(rules):
    device = rules.enrol()
    rules.publish("Overnight")
    rules.publish("Brief", ttl=60)
    rules.now += 12 * HOUR
    rules.sweep()
    page = rules.page(device)
    assert ([e.content.title for e in page.events], page.missed, page.gap) == (["Overnight"], 1, 0)
    assert rules.page(device, page.next_cursor).missed == 0


def test_what_is_forgotten_unread_is_a_gap_once_and_only_for_its_readers(rules):
    device, other = rules.enrol(), rules.enrol(rules.add_user("other", ["b"]))
    rules.publish("Long ago")
    rules.now += 40 * DAY
    rules.sweep()
    page = rules.page(device)
    assert (page.events, page.missed, page.gap) == ([], 0, True)
    assert not rules.page(device, page.next_cursor).gap and not rules.page(other).gap


def test_a_new_installation_can_resume_an_old_ones_feed(rules):
    read = rules.publish("Read")
    rules.publish("Unread")
    assert [e.content.title for e in rules.page(rules.enrol(after=read.cursor)).events] == [
        "Unread"
    ]
    ahead = rules.enrol(after=2**52)
    assert rules.page(rules.enrol()).events == []
    assert [rules.publish("Next")] == rules.page(ahead).events


def test_a_device_has_one_hint_as_urgent_and_lasting_as_any_that_it_stands_for(rules):
    device = rules.enrol()
    rules.publish("Quiet", priority=1)
    assert rules.entry(device).urgency == LOW
    urgent = rules.publish("Urgent", priority=5)
    last = rules.publish("Last", ttl=5)
    entry = rules.entry(device)
    assert (entry.event_id, entry.urgency) == (last.event_id, HIGH)
    assert entry.expires_at == urgent.expires_at


def test_a_challenge_expires(rules):
    device, answer = rules.register()
    with pytest.raises(Conflict, match="expired"):
        rules.apply(registrations.confirm, rules.owner, device, 1, answer, rules.now + 301)


def test_a_full_session_refuses_only_its_own_events_and_can_still_resolve(rules, screen):
    rules.apply(lambda tx: tx.change_settings(session_events=2))
    rules.publish("Alert", session_id="noisy", **FIRING)
    rules.publish("Noise", session_id="noisy", ttl=60)
    with pytest.raises(Refusal, match="relieve --user owner --session noisy"):
        rules.publish("More", session_id="noisy")
    rules.publish("Calm")
    rules.publish(session_id="noisy", **RESOLVED)
    assert screen.titles() == ["Noise", "Calm"]


def test_a_publisher_that_invents_sessions_blocks_nobody_and_is_still_bounded(rules):
    rules.apply(lambda tx: tx.change_settings(session_events=2))
    device, most = rules.enrol(), 2 * limits.FULL_SESSIONS
    for number in range(most + 3):
        rules.publish(str(number), session_id=str(number))
        rules.now += 1
    page = rules.page(device)
    assert (len(page.events), page.missed, page.events[0].content.title) == (most, 3, "3")


def test_only_the_first_answer_counts_and_it_clears_every_screen(rules, screen):
    other = Screen(rules, rules.add_user("ana"))
    question = rules.publish("Deploy?", choices=["Yes", "No"])
    assert screen.titles() == other.titles() == ["Deploy?"]
    assert rules.outcome(question) == {"status": "open"}
    for wrong in ({"choice": "Maybe"}, {"text": "Yes"}):
        with pytest.raises(Malformed):
            rules.answer(other.device, question, **wrong)
    assert [rules.answer(other.device, question, choice="No") for _ in "12"] == ["accepted"] * 2
    assert rules.answer(other.device, question, choice="Yes") == "late"
    assert rules.answer(screen.device, question, choice="No") == "late"
    assert screen.titles() == other.titles() == []
    expected = {"status": "answered", "choice": "No", "user": "ana", "answered_at": int(rules.now)}
    assert rules.outcome(question) == expected


def test_a_question_asked_again_does_not_inherit_the_last_answer(rules, screen):
    first = rules.publish("Deploy?", choices=["Yes"], request_id="deploy")
    rules.answer(screen.device, first, choice="Yes")
    second = rules.publish("Deploy?", choices=["Yes"], request_id="deploy")
    assert rules.outcome(second) == {"status": "open"}


def test_a_question_that_has_ended_or_is_not_theirs_takes_no_answer(rules, screen):
    outsider = rules.add_user("outsider", ["b"])
    brief = rules.publish("Brief?", text=True, ttl=5, request_id="brief")
    withdrawn = rules.publish("Still?", text=True, request_id="h")
    assert rules.answer(rules.enrol(outsider), brief, text="x") == "gone"
    with pytest.raises(Refusal, match="no such question"):
        rules.outcome(brief, outsider)
    rules.now += 10
    rules.publish(**RESOLVED)
    rules.publish(kind="input_resolved", request_id="brief")
    assert [rules.answer(screen.device, q, text="x") for q in (brief, withdrawn)] == ["gone"] * 2
    assert [rules.outcome(q)["status"] for q in (brief, withdrawn)] == ["expired", "withdrawn"]


def test_an_answer_in_the_last_second_can_be_collected_and_then_expires(rules, screen):
    question = rules.publish("Name?", text=True, ttl=5)
    rules.answer(screen.device, question, text="Olá")
    rules.now += 600
    rules.sweep()
    assert rules.outcome(question)["text"] == "Olá"
    rules.now += HOUR
    rules.sweep()
    with pytest.raises(Refusal, match="expired"):
        rules.outcome(question)
    assert rules.answer(screen.device, question, text="Olá") == "accepted"


def test_a_dismissal_clears_that_users_screens_and_the_last_one_ends_the_question(rules, screen):
    second, asleep, anas = Screen(rules), Screen(rules), Screen(rules, rules.add_user("ana"))
    message, question = rules.publish("News"), rules.publish("Deploy?", choices=["Yes"])
    assert second.titles() == anas.titles() == ["News", "Deploy?"]
    rules.dismiss(screen.device, message, question)
    assert second.titles() == asleep.titles() == asleep.shown == []
    assert (anas.titles(), rules.outcome(question)["status"]) == (["News", "Deploy?"], "open")
    rules.dismiss(screen.device, message, question)
    assert rules.page(second.device, second.cursor).events == []
    rules.dismiss(anas.device, question)
    assert rules.outcome(question)["status"] == "dismissed"


def test_a_key_belongs_to_its_publisher(rules, screen):
    other = rules.add_user("other")
    for _ in range(2):
        rules.publish("Mine", key="nightly")
        rules.publish("Theirs", key="nightly", user=other)
    assert screen.titles() == ["Mine", "Theirs"]


def test_an_update_keeps_its_card_and_a_question_gets_a_new_one(rules, screen):
    first = rules.publish("10%", sequence_id="copy")
    rules.publish("Between")
    assert screen.titles() == ["10%", "Between"]
    updates = [rules.publish(title, sequence_id="copy") for title in ("50%", "90%")]
    assert {each.card_id for each in updates} == {first.event_id}
    assert screen.titles() == ["90%", "Between"]
    rules.publish("100%", sequence_id="copy")
    rules.publish_draft(ntfy.withdrawal("default", "copy"))
    assert screen.titles() == ["Between"]

    rules.publish("Deploy A?", choices=["Yes"], request_id="q")
    assert rules.publish("Delete B?", choices=["Yes"], request_id="q").card_id is None


def test_a_sequence_that_repeats_itself_shows_again_only_after_a_dismissal(rules, screen):
    first = rules.publish("Door open", sequence_id="door")
    assert rules.publish("Door open", sequence_id="door") == first
    assert screen.titles() == ["Door open"]
    rules.dismiss(screen.device, first)
    rules.publish("Door open", sequence_id="door")
    screen.titles()
    assert screen.shown == ["Door open"] * 2


def test_a_message_that_one_user_dismissed_is_still_found_by_its_id(rules, screen):
    other = rules.add_user("other")
    phone, _tablet = rules.enrol(other), rules.enrol(other)
    changed, deleted = rules.publish("Old"), rules.publish("Mistake")
    assert screen.titles() == ["Old", "Mistake"]
    rules.dismiss(phone, changed, deleted)
    rules.publish("New", sequence_id=changed.event_id)
    rules.publish_draft(ntfy.withdrawal("default", deleted.event_id))
    assert screen.titles() == ["New"]


def test_drafts_in_one_batch_see_each_other(rules, screen):
    rules.apply(lambda tx: tx.change_settings(session_events=4))
    given = [{"key": "k"}, {"key": "k"}, {"sequence_id": "s"}, {"sequence_id": "s"}, {}, {}]
    batch = [(rules.owner, drafts.draft({"title": str(n), **each})) for n, each in enumerate(given)]
    *published, refused = rules.apply(publishing.publish_all, batch, rules.now)
    assert [each.is_duplicate for each in published] == [False, True, False, False, False]
    assert (refused.code, screen.titles()) == ("full", ["0", "3", "4"])
    assert rules.entry(screen.device).event_id == published[-1].event.event_id


def report(rules, status="firing", description="92%", start="1"):
    alert = {"status": status, "labels": {"alertname": "Disk"}, "startsAt": start}
    posted = {"alerts": [alert | {"annotations": {"description": description}}]}
    [draft] = alerts.drafts(Post(json.dumps(posted).encode()))
    return rules.publish_draft(draft)


def test_a_firing_alert_follows_its_text_and_shows_again_once_dismissed(rules, screen):
    first = report(rules).event
    rules.now += 4 * HOUR
    assert report(rules).is_duplicate
    worse = report(rules, description="99%").event
    assert (worse.card_id, worse.content.body) == (first.event_id, "99%")
    rules.dismiss(screen.device, worse)
    assert screen.titles() == []
    assert [report(rules, description="99%").is_duplicate for _ in "12"] == [False, True]
    assert screen.titles() == ["Disk"]
    assert report(rules, start="2").event.card_id is None


def test_a_resolution_has_the_alerts_text_for_whoever_did_not_dismiss_it(rules):
    asleep, awake = rules.enrol(), rules.enrol(rules.add_user("ana"))
    alert = report(rules).event
    rules.dismiss(awake, alert)
    report(rules, "resolved")
    [shown] = map(devices.shown, rules.page(asleep).events)
    assert (shown["resolved"], shown["title"], shown["body"]) == (True, "Disk", "92%")
    assert (shown["card_id"], shown["withdraws"]) == (alert.event_id, (alert.event_id,))
    assert rules.page(awake).events == []


def publish_picture(rules, size=10, user=None, **fields):
    picture = b"GIF89a".ljust(size)
    return rules.publish_draft(
        drafts.draft({"title": "Door", **fields}, files=[picture]), user
    ).event


def stored_pictures(rules):
    rows = rules.apply(lambda tx: tx.sql.run("SELECT cursor FROM pictures ORDER BY cursor"))
    return [row["cursor"] for row in rows]


def test_a_picture_goes_when_its_event_ends_or_expires(rules):
    publish_picture(rules, sequence_id="door")
    brief, kept = publish_picture(rules, ttl=60), publish_picture(rules, sequence_id="door")
    assert stored_pictures(rules) == [brief.cursor, kept.cursor]
    rules.now += 61
    with pytest.raises(Refusal, match="no such picture"):
        rules.apply(reading.picture, rules.owner, brief.event_id, rules.now)
    with pytest.raises(Refusal, match="no such picture"):
        rules.apply(reading.picture, rules.add_user("other", ["b"]), kept.event_id, rules.now)
    rules.sweep()
    assert stored_pictures(rules) == [kept.cursor]


def test_past_the_quota_a_users_oldest_pictures_go_and_their_text_stays(rules):
    rules.apply(lambda tx: tx.change_settings(picture_megabytes=1))
    device, size = rules.enrol(), 400_000
    events = [publish_picture(rules, size, rules.add_user("other"))]
    events += [publish_picture(rules, size) for _ in range(3)]
    has_picture = [bool(event.picture) for event in rules.page(device).events]
    assert has_picture == [True, False, True, True]
    assert stored_pictures(rules) == [events[n].cursor for n in (0, 2, 3)]
