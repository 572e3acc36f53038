"""The shade closes when its owner leaves, and neither shows nor takes input past a lock screen."""

import pytest

from tools.lab import Sway, wait_for
from tools.lab.shade import BANNER, CARD, Shade, drawn, gone, look
from tools.lab.sway import LOCK, Locker

ON_OLD_AND_NEW = pytest.mark.parametrize("sway", [False, True], ids=["1.10", "1.7"], indirect=True)


@pytest.fixture
def sway(lab, request):
    return Sway(lab, old=getattr(request, "param", False))


def draft(person):
    return next((item.description for item in person.reader.items() if item.role == "entry"), None)


def start_a_reply(broker, shade, person):
    broker.emit("Lunch?", reply=True)
    shade.order("open")
    person.tap("Reply")
    person.aim("Send")
    person.await_keyboard()
    person.type("Yes")
    wait_for(lambda: draft(person) == "Yes", "the draft")


def rearrange_layers(lab, sway):
    """Make Sway rearrange its layers, which gives the keyboard to a layer surface that wants it."""

    def free_height():
        return sway.query("get_workspaces")[0]["rect"]["height"]

    before = free_height()
    lab.spawn("wvkbd-mobintl")
    wait_for(lambda: free_height() < before, "wvkbd")


def is_ringing(broker):
    return any(banner["ringing"] for banner in broker.state()["banners"])


def test_a_password_is_not_sent_as_a_reply_and_the_draft_is_kept(lab, sway, broker, shade, person):
    notices = broker.listen()
    start_a_reply(broker, shade, person)
    locker = Locker(lab)
    rearrange_layers(lab, sway)
    lab.run("wtype", "hunter2", "-k", "Return")
    locker.unlock()
    shade.order("open")
    person.tap("Reply")
    person.tap("Send")
    assert next(notices)["text"] == "Yes"


@pytest.mark.parametrize("opened", ["before the lock", "under the lock"])
def test_no_card_is_dismissed_through_a_lock(lab, sway, broker, shade, person, opened):
    broker.emit("Keep me")
    if opened == "before the lock":
        shade.order("open")
        person.aim("Keep me")
    locker = Locker(lab)
    if opened == "under the lock":
        shade.order("open")
    rearrange_layers(lab, sway)
    person.press("Down", "Delete")
    person.wait_until_gone("Clear all")
    locker.unlock()
    assert broker.summaries() == ["Keep me"]


@pytest.mark.parametrize("cause", ["dark", "away", "away again", "idle"])
def test_it_closes_when_the_owner_leaves_and_keeps_the_draft(
    lab, sway, broker, shade, person, cause
):
    if cause == "away again":
        broker.request("away")
    start_a_reply(broker, shade, person)
    if cause == "dark":
        sway.power("off")
    elif cause.startswith("away"):
        broker.request("away")
    else:
        lab.write("shade.toml", 'idle_after = "1s"')
        shade.reload()
    person.wait_until_gone("Lunch?")
    sway.power("on")
    lab.write("shade.toml", "")
    shade.reload()
    shade.order("open")
    person.tap("Reply")
    wait_for(lambda: draft(person) == "Yes", "the draft")


def test_do_not_disturb_leaves_it_open(broker, shade, person):
    shade.order("open")
    person.find("All caught up")
    broker.request("dnd", mode="on")
    broker.emit("Later")
    person.find("Mail: Later")


@ON_OLD_AND_NEW
def test_nothing_of_ours_lies_above_a_lock(lab, broker, shade, person):
    def only_the_lock_shows():
        screen = look(lab)
        return screen.count(LOCK) == screen.width * screen.height

    broker.emit("Secret", quiet=True)
    shade.order("open")
    drawn(lab, CARD)
    Locker(lab)
    wait_for(only_the_lock_shows, "the lock")
    shade.order("close")
    broker.emit("Public", private=False)
    person.sees_banner("Mail: Public")
    assert only_the_lock_shows()
    for command, name in (("glance", "Swipe up to leave"), ("open", "Clear all")):
        shade.order(command)
        person.find(name)
        assert only_the_lock_shows()


@pytest.mark.parametrize("sway", [True], ids=["1.7"], indirect=True)
@pytest.mark.parametrize("broker_config", ['banner_duration = "2s"'])
def test_nothing_is_read_where_a_lock_cannot_be_told(lab, sway, broker, shade, person):
    if sway.query("get_version")["minor"] >= 8:
        pytest.skip("this system's Sway can tell a lock")
    broker.emit("Public", private=False)
    drawn(lab, BANNER)
    gone(lab, BANNER)
    shade.order("open")
    drawn(lab, CARD)
    # Use a transient event as a delay. It expires after a banner's duration, which is far longer
    # than the shade would need to mark "Public" as read.
    broker.emit("Timer", transient=True)
    wait_for(lambda: broker.summaries() == ["Public"], "the timer to end")
    assert broker.events()[0]["unread"]


@ON_OLD_AND_NEW
def test_a_key_at_the_lock_quiets_a_ring_and_our_own_waking_does_not(
    lab, sway, broker, shade, person
):
    Locker(lab)
    sway.power("off")
    broker.emit("Tea", category="x-k230.reminder", private=False)
    wait_for(lambda: broker.state()["screen"]["wants_input"] and sway.is_lit(), "the waking")
    # This Sway cannot switch a headless output off, so the broker wakes nothing and asks for no
    # glance. Show the glance by command.
    if sway.program == "sway":
        shade.order("glance")
    else:
        wait_for(lambda: "unseen" in broker.state()["away"], "the lock to be noticed")
    assert is_ringing(broker)
    wait_for(lambda: person.press("a") or not is_ringing(broker), "quiet", timeout=15)
    assert broker.events()[0]["unread"]


def test_typing_in_an_app_does_not_quiet_a_ring(lab, sway, broker, shade, person):
    broker.emit("Wake up", category="alarm")
    wait_for(lambda: broker.state()["screen"]["wants_input"], "the broker to ask for input")
    broker.emit("Timer", ttl=3, quiet=True)
    wait_for(lambda: person.press("a") or "Timer" not in broker.summaries(), "some typing")
    assert is_ringing(broker)


def test_opening_the_shade_under_a_lock_does_not_answer_a_ring(lab, sway, broker):
    shade = Shade(lab)
    Locker(lab)
    broker.emit("Wake up", category="alarm", private=False)
    shade.order("open")
    wait_for(lambda: "unseen" in broker.state()["away"], "the shade to give way to the banner")
    assert is_ringing(broker) and broker.events()[0]["unread"]
