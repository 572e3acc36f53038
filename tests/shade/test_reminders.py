"""The shade's reminder pages, against the real reminder service, `k230-triggers`."""

from datetime import date, datetime, timedelta

import pytest

from tools.lab import Broker, wait_for
from tools.lab.shade import gone
from tools.lab.sway import Locker
from tools.lab.triggers import Triggers


@pytest.fixture
def broker(lab, bus):
    """A broker with the default trusted senders, which include `k230-triggers`."""
    return Broker(lab)


def pending(triggers):
    return triggers.ask("list-reminders")["reminders"]


def set_it(person):
    person.tap(next(name for name in person.names() if name.startswith("Set for")))
    person.find("Pause")


@pytest.mark.parametrize("hour", [3, 12, 23])
def test_seven_tomorrow_takes_four_taps_at_any_hour(lab, shade, person):
    triggers = Triggers(lab)
    shade.order("open")
    for name in ("Reminders", "Tomorrow", "07", "Set for Tomorrow 07:00"):
        person.tap(name)
    person.find("Pause")
    assert pending(triggers)[0]["due"].startswith(f"{date.today() + timedelta(days=1)}T07:00")


def test_a_date_next_month_takes_four_taps(lab, shade, person):
    triggers = Triggers(lab)
    day = (date.today().replace(day=1) + timedelta(days=32)).replace(day=14)
    shade.order("open")
    for name in ("Reminders", "Date…", f"{day:%A} 14 {day:%B}"):
        person.tap(name)
    person.find("Today")
    set_it(person)
    assert pending(triggers)[0]["due"].startswith(str(day))


def test_one_is_edited_paused_skipped_and_deleted(lab, shade, person):
    def becomes(**wanted):
        wait_for(lambda: wanted.items() <= pending(triggers)[0].items(), str(wanted))

    triggers, day = Triggers(lab), date.today() + timedelta(days=3)
    [added] = triggers.ask("add-reminder", text="Pill", at=f"{day}T08:00")["reminders"]
    shade.order("open")
    for name in ("Reminders", "Your reminders", "Pill"):
        person.tap(name)
    person.find("Edit reminder")
    person.tap("Pill")
    person.find("Done")
    person.type("s\n")
    for name in ("09", ":30", "Repeat", "Daily", "Show its text on the banner"):
        person.tap(name)
    set_it(person)
    due = added["due"].replace("T08:00", "T09:30")
    becomes(id=added["id"], text="Pills", due=due, repeat="daily", public=True)
    for button, paused in (("Pause", True), ("Resume", False)):
        person.tap(button)
        becomes(paused=paused)
    before = datetime.fromisoformat(pending(triggers)[0]["due"]).date()
    person.tap("Pills")
    person.tap("Skip the next")
    wait_for(lambda: pending(triggers)[0]["due"].startswith(str(before + timedelta(days=1))))
    for name in ("Pills", "Delete", "Undo", "Pills", "Delete"):
        person.tap(name)
    person.find("No reminders are set")
    assert len(pending(triggers)) == 1
    shade.order("close")
    wait_for(lambda: not pending(triggers), "the deletion")


@pytest.mark.parametrize("cause", ["away", "lock"])
def test_edited_text_is_kept_when_the_shade_closes_by_itself(lab, broker, shade, person, cause):
    def open_the_form():
        shade.order("open")
        for name in ("Reminders", "Your reminders", "Pill"):
            person.tap(name)
        person.find("Edit reminder")

    triggers = Triggers(lab)
    triggers.ask("add-reminder", text="Pill", seconds=3600)
    open_the_form()
    person.tap("Pill")
    person.aim("Done")
    person.type("s")
    wait_for(lambda: any(each.description == "Pills" for each in person.reader.items()), "the s")
    if cause == "lock":
        locker = Locker(lab)
        person.wait_until_gone("Done")
        locker.unlock()
    else:
        broker.request("away")
        person.wait_until_gone("Done")
    assert pending(triggers)[0]["text"] == "Pill"
    open_the_form()
    assert "Pills" in person.names()
    person.tap("Save")
    wait_for(lambda: pending(triggers)[0]["text"] == "Pills", "the edit to be saved")


def test_a_timer_takes_two_taps_and_a_stopped_manager_is_named(lab, shade, person):
    shade.order("open")
    person.tap("Reminders")
    person.tap("10 min")
    person.find("The reminder service is not running")
    triggers = Triggers(lab)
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
