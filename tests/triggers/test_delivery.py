"""The triggers' cards in a real broker: their sender, reboots, and the list of missed cards."""

import json
import os
import signal
import sys
from pathlib import Path

import pytest

from k230_notifications.wire.reminders import SOURCE_ID
from tools.lab import Broker, PinnedSender, pin, wait_for
from tools.lab.docs import CHECKOUT
from tools.lab.release import LAUNCHER
from tools.lab.triggers import Triggers

# An alert whose condition is that a file exists.
FULL = """
from datetime import timedelta
from pathlib import Path
from k230_notifications.triggers import Channel, Content, NotificationType, Poll

class Full(NotificationType):
    id = "full"
    trigger = Poll(timedelta(seconds=0.2), stored=False)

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


def seen(broker, card):
    """Mark a card as read and return its id. A card that is closed unread counts as missed."""
    broker.request("read", ids=[card["id"]])
    return card["id"]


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
    """Wait for queued cards to be sent. Return the summaries in history, and those missed."""
    broker.invoke(seen(broker, ring(triggers, broker, "Later")), 1)
    triggers.settle()
    return sorted(broker.summaries()), [e["summary"] for e in broker.request("missed")["events"]]


@pytest.mark.parametrize("read", [False, True])
def test_a_rung_reminder_and_an_alert_are_back_once_after_a_reboot(lab, broker, read):
    triggers, alert = with_alert(lab, broker)
    rung = ring(triggers, broker, "Tea")
    broker.dismiss(seen(broker, ring(triggers, broker, "Dismissed")))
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


@pytest.mark.parametrize("trouble", ["stopped", "frozen", "rebooted"])
def test_a_press_works_while_the_triggers_are_down(lab, broker, trouble):
    triggers = Triggers(lab)
    card = ring(triggers, broker, "Tea")
    triggers.settle()
    triggers.process.send_signal(signal.SIGSTOP) if trouble == "frozen" else triggers.kill()
    broker.invoke(seen(broker, card), 0)
    if trouble == "rebooted":
        broker.reboot()
    for _ in range(2):
        triggers.restart()
        wait_for(lambda: triggers.ask("list-reminders")["pending"], "the snooze")
        assert everything(triggers, broker) == ([], [])
        assert [each["text"] for each in triggers.ask("list-reminders")["reminders"]] == ["Tea"]


def test_a_reminder_that_is_stopped_behind_its_private_banner_can_be_found(lab, broker):
    triggers = Triggers(lab)
    broker.invoke(ring(triggers, broker, "Tea")["id"], 1)
    assert everything(triggers, broker) == ([], ["Tea"])


@pytest.mark.parametrize("persist", [True, False])
def test_a_checks_output_stays_on_disk_only_as_the_broker_is_told(lab, persist):
    config = '[check.secret]\ncommand = ["rev", "note"]\nthrottle = "12h"\nsummary = "Secret"\n'
    note = lab.write("note", "hsifdrows")
    triggers = Triggers(lab, config.replace("note", str(note)))
    triggers.result("secret")  # the check runs before there is a broker, so its card is queued
    broker = Broker(lab, config=f"persist = {json.dumps(persist)}")
    assert broker.await_event("Secret")["body"] == "swordfish"
    triggers.settle()
    files = [each for each in triggers.folder.rglob("*") if each.is_file()]
    holders = [each.name for each in files if b"swordfish" in each.read_bytes()]
    assert bool(holders) == persist and not any("triggers" in name for name in holders)


def install(lab, tree):
    """Run the lab's commands from `tree`. Their paths stay fixed, as the broker trusts by path."""
    programs = {"k230-notifications": "cli", "k230-triggers": "triggers.cli"}
    for program, module in programs.items():
        module = f"k230_notifications.{module}"
        text = LAUNCHER.format(python=sys.executable, module=module, function="main")
        lab.write(f"bin/{program}", text).chmod(0o755)
    lab.env |= {"PATH": f"{lab.root}/bin:{os.environ['PATH']}", "PYTHONPATH": str(tree / "src")}


@pytest.mark.parametrize(
    ("release", "reboots"),
    [("K230_RELEASE", True), ("K230_RELEASE", False), ("K230_FIRST_RELEASE", False)],
)
def test_an_upgrade_keeps_each_reminder_once_rung_or_not(lab, release, reboots):
    install(lab, Path(os.environ[release]))
    broker, triggers = Broker(lab), Triggers(lab, start=False)
    triggers.process = lab.spawn("k230-triggers", "run", log="triggers")
    for after, text in (("1s", "Dismissed"), ("1s", "Rung"), ("3h", "Pending")):
        triggers.run("remind", "--in", after, text)
    broker.dismiss(broker.await_event("Dismissed")["id"])
    broker.await_event("Rung")
    triggers.run("list")
    for part in (triggers, broker):
        part.process.terminate()
        part.process.wait(30)

    install(lab, CHECKOUT)
    broker.reboot() if reboots else broker.start()
    triggers.start()
    assert everything(triggers, broker) == (["Rung"], [])
    broker.invoke(broker.await_event("Rung")["id"], 0)
    wait_for(lambda: triggers.ask("list-reminders")["pending"] == 2, "the snooze")
    assert [each["text"] for each in triggers.remind("--list")] == ["Rung", "Pending"]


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
