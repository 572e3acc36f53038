"""The real feedbackd, with PulseAudio for its sound and umockdev for its LED."""

import pytest

from tools.lab import wait_for

NAME = "org.sigxcpu.Feedback"
OUR_LED = '[cues]\nled = "k230::kbd_backlight"\n'


def players(lab):
    log = lab.log("pulseaudio")
    return {name for name in ("feedbackd", "pacat") if f'process.binary = "{name}"' in log}


def test_it_sounds_and_blinks_in_place_of_our_player_and_led(lab, feedbackd, speaker, leds, start):
    broker = start(OUR_LED)
    event = broker.emit("Hello")
    assert speaker.await_sounds(1) == ["message-new-instant"]
    feedbackd.await_blinking()
    assert all(broker.report()[cue][0] for cue in ("sound", "vibration", "led"))
    assert players(lab) == {"feedbackd"}
    assert (leds / "k230::kbd_backlight/brightness").read_text().strip() == "0"

    brightness = leds / "blue:status/brightness"
    brightness.write_text("1")  # light the LED, as the kernel's blinking would
    broker.request("read", ids=[event])
    wait_for(lambda: brightness.read_text().strip() == "0", "the LED to go out")


@pytest.mark.parametrize("end", ["silence", "kill"])
def test_it_rings_until_answered_and_never_outlives_the_broker(feedbackd, speaker, start, end):
    broker = start()
    broker.emit("Mum", category="call.incoming")
    assert speaker.await_sounds(2)[:2] == ["phone-incoming-call"] * 2
    if end == "kill":
        broker.kill()
    else:
        broker.request("silence")
    wait_for(
        lambda: "Ending event phone-incoming-call" in feedbackd.lab.log("feedbackd"), "the end"
    )
    speaker.await_quiet()


def test_its_silent_profile_holds(feedbackd, speaker, start):
    feedbackd.set_profile("silent")
    broker = start()
    broker.emit("Wake up", category="alarm")
    feedbackd.await_event("alarm-clock-elapsed")
    feedbackd.await_blinking()
    works, detail = broker.report()["sound"]
    assert not works and "profile is silent" in detail

    broker.request("dismiss-all")
    feedbackd.set_profile("full")
    broker.emit("Mum", category="call.incoming")
    assert speaker.await_sounds(1)[0] == "phone-incoming-call"


def test_with_sound_off_it_is_still_asked_to_vibrate(lab, feedbackd, speaker, start):
    broker = start("[cues]\nsound = false\n")
    broker.emit("Hello")
    feedbackd.await_event("message-new-instant")
    lab.write("broker.toml", "")
    broker.reload()
    broker.emit("Mum", category="call.incoming")
    assert speaker.await_sounds(1)[0] == "phone-incoming-call"


def test_it_is_told_of_a_senders_sound(lab, feedbackd, start):
    """Debian 12's feedbackd cannot play a sender's sound, so check the D-Bus call instead."""
    lab.spawn("dbus-monitor", "member=TriggerFeedback")
    wait_for(lambda: "NameLost" in lab.log("dbus-monitor"), "dbus-monitor")
    start().emit("Hello", sound="bell")
    wait_for(lambda: "/freedesktop/stereo/bell.oga" in lab.log("dbus-monitor"), "the hint")


def test_the_broker_takes_over_when_it_dies_and_hands_back(lab, feedbackd, speaker, leds, start):
    ours = leds / "k230::kbd_backlight/brightness"
    broker = start(OUR_LED)
    broker.emit("Wake up", category="alarm")
    speaker.await_sounds(1)
    feedbackd.kill()
    wait_for(lambda: "pacat" in players(lab), "our player to go on ringing")
    wait_for(lambda: ours.read_text().strip() == "255", "our LED")

    feedbackd.pattern.write_text("")
    feedbackd.start()
    feedbackd.await_blinking()
    wait_for(lambda: ours.read_text().strip() == "0", "our LED to go out")


def test_the_owner_can_pass_it_by(lab, feedbackd, speaker, start):
    start("[cues]\nfeedbackd = false\n").notify()
    assert speaker.await_sounds(1) == ["message"]
    assert "Event '" not in lab.log("feedbackd")


def test_one_that_is_only_installed_is_not_started(lab, bus, speaker, start):
    activation = f"[D-BUS Service]\nName={NAME}\nExec=/usr/libexec/feedbackd\n"
    (bus.services / f"{NAME}.service").write_text(activation)
    bus.restart()
    start().notify()
    assert speaker.await_sounds(1) == ["message"]
    assert not bus.has_owner(NAME)
