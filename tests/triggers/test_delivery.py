"""What becomes of cards in the real broker: sources, reboots and the missed list."""

import json
import signal

import pytest

from k230_notifications.wire.reminders import SOURCE_ID
from tools.lab import Broker, PinnedSender, pin, wait_for
from tools.lab.triggers import Triggers

# A standing alert, whose condition is that a file exists.
FULL = """
from datetime import timedelta
from pathlib import Path
from k230_notifications.triggers import Channel, Content, NotificationType, Poll

class Full(NotificationType):
    id = "full"
    trigger = Poll(timedelta(seconds=0.2), stored=False)
    standing = True

    def should_fire(self, context):
        was, context.memory["full"] = context.memory.get("full"), (Path.home() / "full").exists()
        if was and not context.memory["full"]:
            context.resolve()
        return context.memory["full"] and not was

    def content(self, context):
        return Content("Full", "Make room")
"""


def ring(triggers, broker, text):
    triggers.ask("add-reminder", text=text, seconds=0.01)
    return broker.await_event(text)


def with_alert(lab, broker):
    triggers = Triggers(lab, start=False)
    triggers.plugin("full", FULL)
    lab.write("full", "")
    triggers.start()
    return triggers, broker.await_event("Full")


def reboot(triggers, broker):
    triggers.kill()
    broker.reboot()
    triggers.start()


def everything(triggers, broker):
    """The summaries in history and in the missed list, once all that was held has been sent."""
    broker.invoke(ring(triggers, broker, "Later")["id"], 1)  # a press needs its connection up
    wait_for(lambda: "Later" not in broker.summaries(), "the manager to hear the press")
    triggers.settle()
    return sorted(broker.summaries()), [e["summary"] for e in broker.request("missed")["events"]]


@pytest.mark.parametrize("read", [False, True])
def test_a_rung_reminder_and_a_standing_alert_are_back_once_after_a_reboot(lab, broker, read):
    triggers, alert = with_alert(lab, broker)
    rung = ring(triggers, broker, "Tea")
    broker.dismiss(ring(triggers, broker, "Dismissed")["id"])
    if read:
        broker.request("read", ids=[alert["id"], rung["id"]])
    for _ in range(2):
        reboot(triggers, broker)
        assert everything(triggers, broker) == (["Full", "Tea"], [])
    back = broker.await_event("Tea")
    assert (back["actions"], back["unread"]) == (["Snooze", "Stop"], not read)
    assert back["timestamp"] == pytest.approx(rung["timestamp"], abs=2)
    assert broker.await_event("Full")["body"] == "Make room"
    broker.invoke(back["id"], 0)
    assert wait_for(lambda: triggers.ask("list-reminders")["reminders"])[0]["text"] == "Tea"


def test_an_alert_whose_condition_has_passed_is_not(lab, broker):
    triggers, _ = with_alert(lab, broker)
    triggers.kill()
    (lab.root / "full").unlink()
    reboot(triggers, broker)
    assert everything(triggers, broker) == ([], [])


@pytest.mark.parametrize("hears", [True, False])
@pytest.mark.parametrize("reason", ["expired", "evicted"])
def test_a_card_that_went_to_the_missed_list_gets_no_second_copy(lab, reason, hears):
    pager = PinnedSender(lab)
    lab.write(".config/k230-notifications/trusted.json", json.dumps({pager.path: pin("Pager")}))
    broker = Broker(lab)
    config = '[check.backup]\ncommand = ["true"]\nthrottle = "12h"\nsummary = "Backup"\n'
    triggers = Triggers(lab, config + ('ttl = "3s"' if reason == "expired" else ""))
    triggers.settle()
    if not hears:
        triggers.kill()
    for _ in range(64 if reason == "evicted" else 0):
        pager.emit("Page", priority="important")
    wait_for(lambda: "Backup" not in broker.summaries(), "it to leave history")
    broker.dismiss_all()
    reboot(triggers, broker)
    history, missed = everything(triggers, broker)
    assert (history, missed.count("Backup")) == ([], 1)


def test_a_snooze_that_the_manager_could_not_hear_can_be_pressed_again(lab, broker):
    triggers = Triggers(lab)
    card = ring(triggers, broker, "Tea")
    triggers.process.send_signal(signal.SIGSTOP)
    broker.invoke(card["id"], 0)
    triggers.restart()
    assert everything(triggers, broker) == (["Tea"], [])
    broker.invoke(card["id"], 0)
    assert len(wait_for(lambda: triggers.ask("list-reminders")["reminders"])) == 1


@pytest.mark.parametrize(
    ("muted", "banners"), [("triggers/reminder", ["Low battery"]), ("triggers", [])]
)
def test_a_mute_covers_one_type_or_all(lab, broker, muted, banners):
    triggers = Triggers(lab)
    broker.request("mute", source_id=muted)
    card = ring(triggers, broker, "Tea")
    assert (card["source"], card["source_id"]) == ("Reminder", SOURCE_ID)
    triggers.ask("test", id="battery-low")
    assert [each["name"] for each in broker.history(full=True)["banners"]] == banners


def test_a_rule_for_the_triggers_covers_each_type(lab):
    broker = Broker(lab, config='[[rule]]\nsource = "triggers"\npriority = "ordinary"')
    assert ring(Triggers(lab), broker, "Tea")["priority"] == "ordinary"
