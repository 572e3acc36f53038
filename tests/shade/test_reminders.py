"""Reminders, through the real trigger manager."""

from datetime import datetime, timedelta

import pytest

from tools.lab import Broker, wait_for
from tools.lab.shade import gone
from tools.lab.triggers import Triggers


@pytest.fixture
def broker(lab, bus):
    """With its usual pins, which include the trigger manager."""
    return Broker(lab)


def pending(triggers):
    return triggers.ask("list-reminders")["reminders"]


def test_one_is_set_listed_and_cancelled(lab, shade, person):
    triggers = Triggers(lab)
    shade.order("open")
    person.tap("Reminders")
    person.find("No reminders are set")
    person.tap("New reminder")
    person.tap("What is it about?")
    person.find("Done")
    person.type("Pills\n")
    for name in ("Minutes later", "Daily"):
        person.tap(name)
    label = next(name for name in person.names() if name.startswith("Set for"))
    person.tap(label)
    person.find("Cancel")
    [reminder] = pending(triggers)
    assert (reminder["text"], reminder["repeats"]) == ("Pills", "every day")
    assert reminder["due"][11:16] == label[-5:] and label.endswith(":05")
    person.tap("Cancel")
    person.tap("Undo")
    person.tap("Cancel")
    person.find("No reminders are set")
    assert pending(triggers) == [reminder]
    shade.order("close")
    wait_for(lambda: not pending(triggers), "the cancellation")


def test_a_timer_takes_three_taps_and_a_stopped_manager_is_named(lab, shade, person):
    shade.order("open")
    person.tap("Reminders")
    person.find("The reminder service is not running")
    triggers = Triggers(lab)
    person.tap("New reminder")
    person.tap("10 min")
    person.find("Timer")
    left = datetime.fromisoformat(pending(triggers)[0]["due"]) - datetime.now().astimezone()
    assert timedelta(minutes=8) < left <= timedelta(minutes=10, seconds=1)


def test_one_that_rings_is_snoozed_from_its_private_banner(lab, broker, shade, person):
    triggers = Triggers(lab)
    triggers.ask("add-reminder", text="Secret", seconds=1)
    person.find("Stop")
    assert "Secret" not in str(person.reader.items())
    person.tap(next(name for name in person.names() if name.startswith("Snooze")))
    wait_for(lambda: pending(triggers), "the snooze")
    gone(lab)
