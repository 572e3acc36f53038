"""The glance (the clock screen) on a real Sway, over an app that records the input it gets."""

import pytest

from tools.lab import wait_for
from tools.lab.shade import CARD, drawn, look
from tools.lab.sway import APP, Locker
from tools.lab.triggers import Triggers

HINT = "Swipe up to leave"
REMINDER = {"category": "x-k230.reminder", "actions": ["Stop", "Snooze"], "public_actions": True}


@pytest.fixture
def heard(lab, sway):
    heard = sway.open_recorder()
    drawn(lab, APP)
    return heard


def wake(sway, broker, person, send):
    sway.power("off")
    wait_for(lambda: broker.state()["screen"]["dark"], "the broker to notice")
    send()
    wait_for(sway.is_lit, "the screen to light")
    person.find(HINT)


def slide(person, label, share=1.0, stray=0):
    x, y, width, height = person.find(label).box
    person.pointer.swipe(x + height / 2, y + height / 2, share * (width - height), stray)


def is_ringing(broker):
    return any(banner["ringing"] for banner in broker.state()["banners"])


@pytest.mark.parametrize("shade_config", ["", "banners = false\nedge = false"])
def test_a_cue_lights_the_glance_and_not_the_open_shade(lab, sway, heard, broker, shade, person):
    broker.emit("Your code is 4711")
    shade.order("open")
    drawn(lab, CARD)
    wait_for(lambda: not broker.state()["unread"], "the card to be read")
    sway.power("off")
    broker.emit("Take the pill", **REMINDER)
    wait_for(sway.is_lit, "the screen to light")
    screen = look(lab)
    # Antialiased letters can have a few pixels of a card's colour.
    assert screen.count(APP) == 0 and screen.count(CARD) < 100
    person.find("Snooze")
    assert {"Reminder", "1 unread", "Stop"} <= set(person.names())
    assert not any("pill" in name or "4711" in name for name in person.names())


def test_only_a_whole_slide_stops_an_alarm_and_no_touch_reaches_the_app(
    lab, sway, heard, broker, shade, person
):
    notices = broker.listen()
    wake(sway, broker, person, lambda: broker.emit("Tea", **REMINDER))
    x, y = person.find("Stop").centre
    person.pointer.click(x, y)
    person.pointer.swipe(x, y, 250, 0)  # not from the knob
    slide(person, "Stop", share=0.7)
    slide(person, "Stop", stray=-150)
    person.pointer.swipe(284, 8, 0, 700)  # a pull from the top edge, which would open the shade
    person.pointer.swipe(284, 900, 0, -100)
    assert is_ringing(broker) and HINT in person.names()
    slide(person, "Snooze")
    assert next(notices)["index"] == 1
    person.wait_until_gone("Snooze")
    assert look(lab).count(APP) == 0 and heard.read_text() == ""
    person.pointer.swipe(284, 1100, 0, -400)
    drawn(lab, APP)
    wait_for(lambda: broker.state()["away"] == [], "the owner to count as present")


def test_a_key_leaves_it_and_is_not_typed(lab, sway, heard, broker, shade, person):
    wake(sway, broker, person, lambda: broker.emit("Hot", priority="critical"))
    wait_for(lambda: sway.query("get_seats")[0]["focus"] == 0, "it to take the keyboard")
    wait_for(lambda: person.press("Shift_L") or not broker.state()["screen"]["woken"], "a key")
    drawn(lab, APP)
    person.type("hello")
    wait_for(lambda: heard.read_text() == "hello", "the app to have the keyboard again")


def test_an_apps_call_is_answered_from_it(lab, sway, heard, broker, shade, person):
    call = "notify-send", "-c", "call.incoming", "-A", "yes=Answer", "-A", "no=Decline", "Ana"
    wake(sway, broker, person, lambda: lab.spawn(*call))
    person.find("Incoming call")
    slide(person, "Answer")
    wait_for(lambda: lab.log("notify-send") == "yes\n", "the answer")
    drawn(lab, APP)


def test_an_alarm_with_no_buttons_gets_a_stop(sway, broker, shade, person):
    wake(sway, broker, person, lambda: broker.emit("Eggs", category="alarm"))
    slide(person, "Stop")
    wait_for(lambda: not is_ringing(broker), "quiet")


@pytest.mark.parametrize("broker_config", ["show_previews = true"])
def test_it_shows_only_text_that_its_sender_made_public(sway, broker, shade, person):
    shade.order("glance")
    broker.emit("For banners only", category="alarm", tag="t")
    person.find("Alarm")
    assert "For banners only" not in person.names()
    broker.emit("For anyone", "Really", category="alarm", tag="t", private=False)
    person.find("For anyone")
    person.find("Really")


def test_it_stays_through_the_dark_a_rotation_and_a_restart(
    lab, sway, heard, broker, shade, person
):
    wake(sway, broker, person, lambda: broker.emit("Wake up", category="alarm"))
    shade.restart()
    person.find("Alarm")
    sway.power("off")
    wait_for(lambda: broker.state()["screen"]["dark"], "the broker to notice")
    sway.power("on")
    before = person.find(HINT).box
    sway.command("output * transform 90")
    wait_for(lambda: person.find(HINT).box != before, "the new layout")
    assert look(lab).count(APP) == 0 and "glance" in broker.state()["away"]


def test_it_covers_every_output_on_demand(lab, sway, heard, broker, shade):
    sway.command("create_output")
    lab.write("shade.toml", 'output = "HEADLESS-2"')
    shade.reload()
    shade.order("glance")
    assert look(lab).count(APP) == 0
    shade.order("close")
    drawn(lab, APP)


def test_it_gives_the_next_reminders_time_and_not_its_text(lab, broker, shade, person):
    Triggers(lab)
    lab.run("k230-triggers", "remind", "--at", "tomorrow 07:00", "Dentist")
    shade.order("glance")
    person.find("Next reminder: Tomorrow 07:00")
    assert not any("Dentist" in name for name in person.names())


def test_it_keeps_the_app_covered_when_the_screen_goes_off_and_on_after_a_lock(
    lab, sway, heard, broker, shade, person
):
    locker = Locker(lab)
    shade.order("glance")
    locker.unlock()
    wait_for(lambda: sway.query("get_seats")[0]["focus"] == 0, "it to take the keyboard")
    wake(sway, broker, person, lambda: broker.emit("Wake up", category="alarm"))
    wait_for(lambda: broker.state()["screen"]["wants_input"], "the waking to be over")
    assert "glance" in broker.state()["away"]
    wait_for(lambda: person.press("Shift_L") or HINT not in person.names(), "a key to leave it")


def test_input_on_the_glance_that_is_no_gesture_is_not_the_owner(sway, broker, shade, person):
    wake(sway, broker, person, lambda: broker.emit("Hot", priority="critical"))
    wait_for(lambda: broker.state()["screen"]["wants_input"], "the broker to ask for input")
    person.pointer.down(284, 300)
    broker.emit("Timer", ttl=3, quiet=True)
    wait_for(lambda: "Timer" not in broker.summaries(), "a long press")
    person.pointer.up()
    broker.emit("Timer", ttl=3, quiet=True)
    wait_for(lambda: "Timer" not in broker.summaries(), "the shade's verdict")
    assert broker.state()["screen"]["woken"] and HINT in person.names()


@pytest.mark.parametrize("change", ["fullscreen", "output", "keyboard"])
def test_it_stays_when_something_other_than_a_lock_takes_the_keyboard(
    lab, sway, heard, broker, shade, change
):
    keyboard = lab.spawn("wtype", "-k", "Shift_L", "-s", "2000000")
    wait_for(lambda: sway.query("get_inputs"), "the keyboard")
    shade.order("glance")
    wait_for(lambda: sway.query("get_seats")[0]["focus"] == 0, "it to take the keyboard")
    if change == "fullscreen":
        sway.command("[app_id=.*] focus, fullscreen enable")
    elif change == "output":
        sway.command("create_output")
    else:
        keyboard.terminate()
    broker.emit("Timer", ttl=2, quiet=True)
    wait_for(lambda: not broker.summaries(), "the shade to have had its time")
    assert "glance" in broker.state()["away"] and look(lab).count(APP) == 0
