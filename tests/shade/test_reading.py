"""What the shade tells the broker of reading and presence."""

import pytest

from tools.lab import Sway, wait_for
from tools.lab.pointer import Pointer
from tools.lab.shade import Shade, drawn, gone
from tools.lab.sway import Locker

BRIEF_BANNERS = pytest.mark.parametrize("broker_config", ['banner_duration = "3s"'])


def unread(broker):
    return {event["summary"] for event in broker.events() if event["unread"]}


def show_and_hold(broker, summary):
    """The shade times a banner from when it draws it, so a late shade needs it to last longer."""
    event_id = broker.emit(summary, private=False)
    broker.request("hold", id=event_id, held=True)
    return event_id


def let_a_banner_be_read(broker):
    show_and_hold(broker, "Public")
    wait_for(lambda: "Public" not in unread(broker), "the banner to be read")


@BRIEF_BANNERS
def test_a_public_banner_reads_and_a_private_one_does_not(lab, broker, shade):
    broker.emit("Private")
    drawn(lab)
    gone(lab)
    let_a_banner_be_read(broker)
    assert unread(broker) == {"Private"}


@BRIEF_BANNERS
def test_a_banner_behind_another_is_not_read(broker, shade):
    broker.emit("Covered", private=False)
    let_a_banner_be_read(broker)
    assert unread(broker) == {"Covered"}


def test_only_cards_that_were_in_view_are_read(broker, shade, person):
    for number in range(20):
        broker.emit(f"Card {number}", group=str(number))
    shade.order("open")
    wait_for(lambda: "Card 19" not in unread(broker), "the reading")
    assert {f"Card {number}" for number in range(13)} <= unread(broker)
    person.find("Unread")
    person.pointer.move(284, 600)
    person.pointer.wheel(100)
    wait_for(lambda: "Card 0" not in unread(broker), "the reading")
    assert "Card 10" in unread(broker)
    shade.order("close")
    person.wait_until_gone("Clear all")
    shade.order("open")
    bottom = sum(person.find("Card 19").box[1::2])
    assert all(item.box[1] > bottom for item in person.reader.items() if item.name == "Unread")


@pytest.mark.parametrize("old", [False, True], ids=["ext-idle-notify", "KDE's idle"])
def test_an_idle_session_is_away_until_input_and_not_past_the_shade(lab, broker, old):
    pointer, shade = Pointer(Sway(lab, old=old)), Shade(lab, config='idle_after = "2s"')

    def is_idle():
        return "idle" in broker.state()["away"]

    wait_for(is_idle, "idleness")
    broker.restart()
    wait_for(is_idle, "idleness to be reported again")
    with_input = iter(range(10**6))
    wait_for(lambda: pointer.move(next(with_input) % 500, 600) or not is_idle(), "a return")
    wait_for(is_idle, "idleness")
    shade.process.terminate()
    shade.process.wait()
    wait_for(lambda: not is_idle(), "the report to end")


@BRIEF_BANNERS
def test_nothing_is_read_under_a_lock_and_unlocking_shows_a_count(lab, broker, shade, person):
    locker = Locker(lab)
    unseen = show_and_hold(broker, "Unseen")
    wait_for(lambda: "unseen" in broker.state()["away"], "the report")
    broker.request("hold", id=unseen, held=False)
    for summary in ("Second", "Third"):
        broker.emit(summary, private=False)
    wait_for(lambda: not broker.state()["banners"], "the banners to end")
    locker.unlock()
    wait_for(lambda: (person.banner() or "").startswith("While you were away"), "the count")
    assert unread(broker) == {"Unseen", "Second", "Third"} and not broker.state()["away"]
