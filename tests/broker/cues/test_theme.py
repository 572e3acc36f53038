"""Sound lookup, by the XDG Sound Theme specification."""

import pytest

from k230_notifications.broker.cues.theme import find_sound

FALLBACK = "/usr/share/sounds/freedesktop/stereo"


@pytest.fixture
def sounds(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_DATA_DIRS", "relative:/usr/share")

    def write(name, content=b""):
        path = tmp_path / "sounds" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    return write


def index(inherits=""):
    text = f"[Sound Theme]\nInherits={inherits}\nDirectories=5.1,stereo\n"
    return f"{text}[5.1]\nOutputProfile=5.1\n[stereo]\nOutputProfile=stereo\n".encode()


def test_a_theme_then_its_parents_then_the_fallback(sounds):
    sounds("child/index.theme", index("absent,parent"))
    sounds("parent/index.theme", index("child"))  # a loop
    sounds("child/5.1/bell.oga")
    sounds("parent/stereo/bell.oga")
    own, inherited = sounds("child/stereo/bell.wav"), sounds("parent/stereo/complete.ogg")
    assert find_sound(["bell"], "child") == own
    assert find_sound(["complete"], "child") == inherited
    assert str(find_sound(["message"], "child")) == f"{FALLBACK}/message.oga"


def test_a_name_loses_its_last_word_until_one_is_found(sounds):
    assert str(find_sound(["message-new-email"], "absent")) == f"{FALLBACK}/message.oga"
    assert find_sound(["nothing-like-it"], "absent") is None


def test_the_owner_can_replace_or_disable_one_sound(sounds):
    replaced = sounds("freedesktop/stereo/bell.wav")
    sounds("freedesktop/stereo/complete.disabled")
    assert find_sound(["bell"], "freedesktop") == replaced
    assert find_sound(["complete", "message"], "freedesktop") is None


def test_an_index_as_windows_saves_it(sounds):
    sounds("mine/index.theme", b"\xef\xbb\xbf" + index().replace(b"\n", b"\r\n"))
    own = sounds("mine/stereo/bell.oga")
    assert find_sound(["bell"], "mine") == own


@pytest.mark.parametrize("content", [b"no header", b"\xff\xfe[", b""])
def test_a_damaged_index_leaves_the_fallback(sounds, content):
    sounds("mine/index.theme", content)
    assert str(find_sound(["bell"], "mine")) == f"{FALLBACK}/bell.oga"
