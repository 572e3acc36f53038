"""The real broker, paplay and PulseAudio: each sound, and each silence."""

import asyncio
import os
from pathlib import Path

import pytest

from k230_notifications.broker.cues.player import Player
from tools.lab import wait_for
from tools.lab.docs import blocks

REMINDER = {"category": "x-k230.reminder", "priority": "important"}


def test_a_notification_reaches_the_sink(lab, speaker, start):
    broker = start()
    recording = lab.root / "recording"
    with recording.open("wb") as output:
        options = ("--device=null.monitor", "--format=s16le", "--latency-msec=20")
        lab.spawn("parec", *options, stdout=output)
    wait_for(recording.read_bytes, "the recording to start")
    assert not any(recording.read_bytes())
    broker.notify()
    wait_for(lambda: any(recording.read_bytes()), "samples that are not silence")
    assert speaker.heard() == ["message"]


@pytest.mark.parametrize(
    ("option", "sound"),
    [
        ("--category=im.received", "message-new-instant"),
        ("--urgency=critical", "dialog-warning"),
        ("--category=alarm", "alarm-clock-elapsed"),
        ("--category=call.incoming", "phone-incoming-call"),
    ],
)
def test_which_sound(speaker, start, option, sound):
    start().notify(option)
    assert speaker.await_sounds(1)[0] == sound


def test_a_senders_file_is_played_and_its_name_is_only_a_name(lab, speaker, start, tone):
    file = tone(" $(touch ran); -x `ding`.wav")
    start().emit("Hello", sound=str(file))
    assert speaker.await_sounds(1) == ["11025 Hz"]


@pytest.mark.parametrize("kind", ["absent", "playlist", "pipe", "huge", "damaged"])
def test_a_file_that_is_no_sound_gives_way_to_the_usual_one(lab, speaker, start, tone, kind):
    file = lab.root / "sound"
    match kind:
        case "playlist":
            file.write_text(f"#EXTM3U\n{tone('listed.wav')}\n")
        case "pipe":
            os.mkfifo(file)
        case "huge":
            os.truncate(tone("sound"), 2**33)
        case "damaged":
            file.write_bytes(b"OggS, and nothing more")
    start().emit("Hello", sound=str(file))
    assert speaker.await_sounds(1) == ["message"]


def test_each_silence(speaker, start):
    broker = start('[[rule]]\napp = "Hushed"\nsound = false\n')

    def stays_silent():
        assert broker.report()["sound"][0]
        return speaker.heard() == []

    for fields in ({"urgency": "low"}, {"silent": True}, {"quiet": True}):
        broker.emit("Hello", **fields)
        assert stays_silent(), fields
    broker.notify("--app-name=Hushed")
    assert stays_silent()
    broker.request("mute", source_id="tests")
    broker.emit("Muted")
    assert stays_silent()
    broker.request("dnd", mode="on")
    broker.notify("--category=call.incoming")
    assert stays_silent()

    broker.request("dnd", mode="off")
    broker.notify("--urgency=critical")
    assert speaker.await_sounds(1) == ["dialog-warning"]


def test_a_flood_makes_one_sound(speaker, start):
    broker = start()
    broker.emit("First", sound="bell")
    for number in range(100):
        broker.emit(f"Flood {number}")
    speaker.await_sounds(1)
    broker.report()
    assert speaker.heard() == ["bell"]


def test_a_progress_update_makes_none(speaker, start):
    broker = start()
    broker.emit("Copying", tag="copy", progress=0, sound="bell")
    speaker.await_sounds(1)
    # More urgent than the first, so that it is not merely part of a flood.
    broker.emit("Copying", tag="copy", progress=50, urgency="critical", sound="complete")
    broker.report()
    assert speaker.heard() == ["bell"]


def test_a_rule_chooses_the_sound(speaker, start):
    start('[[rule]]\napp = "Chat"\nsound = "complete"\n').notify("--app-name=Chat")
    assert speaker.await_sounds(1) == ["complete"]


def test_a_ring_repeats_and_nothing_talks_over_it(speaker, start):
    broker = start()
    broker.emit("Tea", **REMINDER, sound="bell")
    speaker.await_sounds(1)
    broker.emit("Hot", priority="critical")
    assert set(speaker.await_sounds(3)) == {"bell"}


@pytest.mark.parametrize("answer", ["silence", "dismiss", "withdraw", "snooze", "stop"])
def test_an_answer_stops_a_ring_in_the_middle_of_its_sound(speaker, start, tone, answer):
    broker = start()
    event = broker.emit("Wake up", category="alarm", sound=str(tone("long.wav", seconds=600)))
    speaker.await_sounds(1)
    if answer == "stop":
        broker.stop()
    else:
        fields = {"silence": {}, "snooze": {"id": event, "seconds": 600}}
        broker.request(answer, **fields.get(answer, {"id": event}))
    speaker.await_quiet()  # this wait times out long before the ring would end by itself
    assert speaker.heard() == ["11025 Hz"]


def test_a_ring_goes_on_after_a_newer_one_and_under_a_silent_one(speaker, start, tone):
    broker = start()
    broker.emit("Wake up", category="alarm", sound=str(tone("alarm.wav", seconds=600)))
    speaker.await_sounds(1)
    broker.emit("Hushed", category="alarm", silent=True)
    broker.report()
    assert speaker.is_playing()
    ringtone = tone("call.wav", rate=12000, seconds=600)
    call = broker.emit("Mum", category="call.incoming", sound=str(ringtone))
    speaker.await_sounds(2)
    broker.request("withdraw", id=call)
    assert speaker.await_sounds(3) == ["11025 Hz", "12000 Hz", "11025 Hz"]


def test_a_long_sound_is_cut_short(speaker, start, tone):
    start().emit("Hello", sound=str(tone("long.wav", seconds=600)))
    speaker.await_sounds(1)
    speaker.await_quiet(timeout=60)


def test_sound_can_be_switched_off(speaker, start):
    broker = start("[cues]\nsound = false\n")
    broker.emit("Tea", **REMINDER)
    assert broker.report()["sound"] == (False, "cues.sound is false")
    assert not broker.offers_sound()
    assert speaker.heard() == []


def test_the_owners_player_is_used_after_a_reload(lab, speaker, start):
    broker = start()
    lab.write("broker.toml", '[cues]\nplayer = ["paplay", "--stream-name=chosen"]\n')
    broker.reload()
    broker.notify()
    assert speaker.await_sounds(1) == ["chosen"]


def test_with_no_hardware_nothing_fails_and_the_doctor_says_why(lab, start):
    broker = start('[cues]\nled = "absent::led"\n')
    broker.emit("Tea", **REMINDER)
    assert not broker.offers_sound()
    assert not any(works for works, _ in broker.report().values())
    told = lab.run("k230-notifications", "doctor", check=False).stdout
    for reason in ("neither PipeWire nor PulseAudio", "no LED absent::led", "logind"):
        assert reason in told


@pytest.mark.parametrize(
    ("player", "reason"),
    [
        ('["no-such-player"]', "cannot run no-such-player"),
        ('["paplay"]', "Connection refused"),
        ('["sh", "-c", "sleep 600"]', "hangs"),
    ],
)
def test_a_player_that_fails_is_told_of_and_not_advertised(start, player, reason):
    broker = start(f"[cues]\nplayer = {player}\n")
    works, detail = broker.report()["sound"]
    assert not works and reason in detail
    assert not broker.offers_sound()


def check_config(lab, text):
    command = ("k230-notifications", "check-config", "--config", lab.write("checked.toml", text))
    return lab.run(*command, check=False)


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ('player = "pw-play --volume=0.5"', "as a list"),
        ('player = ["pw-play", ""]', "not empty"),
        ('led = "/sys/class/leds/blue:status"', "not a path"),
        ('led = ".."', "not a path"),
        ('theme = ""', "name of a folder"),
        ("volume = 3", "volume"),
    ],
)
def test_a_mistake_in_the_settings_is_named(lab, line, advice):
    refused = check_config(lab, f"[cues]\n{line}\n")
    assert refused.returncode and advice in refused.stderr


def test_the_manuals_settings_are_accepted(lab):
    for example in blocks("docs/cues.md", "toml"):
        assert check_config(lab, example).returncode == 0, example


@pytest.mark.parametrize(
    ("player", "single", "ring"),
    [
        ("pw-play", "--media-role=Notification", "--media-role=Alarm"),
        ("paplay", "--property=media.role=event", "--property=media.role=alarm"),
    ],
)
def test_a_sound_is_not_played_as_music(lab, monkeypatch, player, single, ring):
    monkeypatch.delattr(os, "memfd_create")  # as in a portable build of Python
    program = lab.write(player, f'#!/bin/sh\necho "$1" >> {lab.root}/roles')
    program.chmod(0o755)
    for rings in (False, True):
        assert asyncio.run(Player((str(program),)).play(Path("sound.oga"), rings=rings))
    assert (lab.root / "roles").read_text().split() == [single, ring]


def test_a_call_rings_on_after_the_broker_is_killed(speaker, start):
    broker = start()
    broker.emit("Ana", category="call.incoming")
    speaker.await_sounds(1)
    broker.kill()
    before = len(speaker.heard())
    broker.start()
    assert set(speaker.await_sounds(before + 2)) == {"phone-incoming-call"}
