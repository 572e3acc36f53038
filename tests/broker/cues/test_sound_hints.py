"""The notification specification's sound hints and capability, as an app meets them."""

import pytest

from tools.lab import wait_for


@pytest.mark.parametrize(
    ("name", "sound"),
    [
        ("bell-terminal", "bell"),
        ("no-such-sound", "message"),
        ("../stereo/bell", "message"),
        ("--help", "message"),
    ],
)
def test_sound_name(speaker, start, name, sound):
    start().notify(f"--hint=string:sound-name:{name}")
    assert speaker.await_sounds(1) == [sound]


def test_sound_file(speaker, start, tone):
    start().notify(f"--hint=string:sound-file:{tone('ding.wav')}")
    assert speaker.await_sounds(1) == ["11025 Hz"]


@pytest.mark.parametrize("option", ["--hint=boolean:suppress-sound:true", "--urgency=low"])
def test_no_sound(speaker, start, option):
    broker = start()
    broker.notify(option)
    assert broker.report()["sound"][0]
    assert speaker.heard() == []


def test_sound_is_advertised_once_a_server_runs(request, start):
    broker = start()
    assert not broker.offers_sound()
    request.getfixturevalue("speaker")
    assert broker.offers_sound()
    works, detail = broker.report()["sound"]
    assert works and "paplay" in detail


def test_sound_is_advertised_for_feedbackd(feedbackd, start):
    wait_for(start('[cues]\nplayer = ["no-such-player"]\n').offers_sound, "the capability")


def test_one_apps_damaged_file_does_not_end_the_offer(lab, speaker, start):
    broker = start()
    broker.notify(f"--hint=string:sound-file:{lab.write('damaged', 'OggS, and no more')}")
    assert speaker.await_sounds(1) == ["message"]
    wait_for(broker.offers_sound, "the capability")
