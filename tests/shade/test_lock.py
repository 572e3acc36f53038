"""Nothing that is typed at a lock screen reaches the shade."""

import signal

import pytest

from tools.lab import wait_for
from tools.lab.shade import drawn, gone

LOCK = (0x10, 0x20, 0x30)


def lock(lab):
    locker = lab.spawn("swaylock", "--color", "102030", "--no-unlock-indicator")
    drawn(lab, LOCK)
    return locker


def unlock(lab, locker):
    assert locker.poll() is None
    locker.send_signal(signal.SIGUSR1)
    gone(lab, LOCK)


def draft(person):
    return next((item.description for item in person.reader.items() if item.role == "entry"), None)


def rearrange_layers(lab, sway):
    """A new layer surface makes Sway hand the keyboard to any other that asks for it."""

    def free_height():
        return sway.query("get_workspaces")[0]["rect"]["height"]

    before = free_height()
    lab.spawn("wvkbd-mobintl")
    wait_for(lambda: free_height() < before, "wvkbd")


def test_a_password_is_not_sent_as_a_reply_and_the_draft_is_kept(lab, sway, broker, shade, person):
    notices = broker.listen()
    broker.emit("Lunch?", reply=True)
    shade.order("open")
    person.tap("Reply")
    # This keyboard stays: swaylock aborts if a keyboard comes after the last to type has gone.
    person.aim("Send")
    lab.spawn("wtype", "Yes", "-s", "2000000")
    wait_for(lambda: draft(person) == "Yes", "the draft")
    locker = lock(lab)
    rearrange_layers(lab, sway)
    lab.run("wtype", "hunter2", "-k", "Return")
    unlock(lab, locker)
    shade.order("open")
    person.tap("Reply")
    person.press("Return")
    assert next(notices)["text"] == "Yes"


@pytest.mark.parametrize("opened", ["before the lock", "under the lock"])
def test_no_card_is_dismissed_through_a_lock(lab, sway, broker, shade, person, opened):
    broker.emit("Keep me")
    if opened == "before the lock":
        shade.order("open")
        person.aim("Keep me")
    locker = lock(lab)
    if opened == "under the lock":
        shade.order("open")
    rearrange_layers(lab, sway)
    person.press("Down", "Delete")
    person.wait_until_gone("Clear all")
    unlock(lab, locker)
    assert [event["summary"] for event in broker.events()] == ["Keep me"]
