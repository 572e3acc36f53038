"""What real apps put in `Notify`, valid or not."""

import os
from pathlib import Path

import gi
import pytest

from tools.lab import wait_for
from tools.lab.probes import private_mb
from tools.lab.shell import ask

gi.require_version("GdkPixbuf", "2.0")
from gi.repository import GdkPixbuf  # noqa: E402

ROWS = [bytes(range(9)), bytes(range(100, 109))]
PADDED = ROWS[0] + b"\xff" * 3 + ROWS[1]


def pixels(data, width=3, height=2, stride=12, alpha=False, depth=8, channels=3):
    return "(iiibiiay)", (width, height, stride, alpha, depth, channels, data)


def decoded_rows(path):
    picture = GdkPixbuf.Pixbuf.new_from_file(path)
    data, stride = picture.get_pixels(), picture.get_rowstride()
    row = picture.get_width() * picture.get_n_channels()
    return [data[n * stride :][:row] for n in range(picture.get_height())]


def test_urgency_may_be_any_integer(broker, app):
    for signature in "yiunqxt":
        app.notify(signature, urgency=(signature, 2))
    assert [event["priority"] for event in broker.events()] == ["important"] * 7


def test_a_bad_hint_loses_only_itself(broker, app):
    names = ["urgency", "category", "desktop-entry", "value", "image-data", "image-path"]
    names += ["icon_data", "transient", "resident", "x-dunst-stack-tag", "x-kde-origin-name"]
    names += ["sound-name", "sound-file", "suppress-sound"]
    values = [("s", ""), ("y", 255), ("i", -1), ("d", 0.5), ("as", []), ("ay", b"\xff")]
    values += [("v", ("s", "nested")), ("(ii)", (1, 2)), ("a{sv}", {}), ("s", "\x1b/../" * 9999)]
    for name in names:
        for value in values:
            event_id = app.notify("Kept", "whole", hints={name: value})
            [event] = ask(broker.path, "history")["events"]
            assert (event["summary"], event["body"][:5]) == ("Kept", "whole"), (name, value)
            assert event["priority"] == "ordinary"
            app.close(event_id)


def test_the_default_action_is_the_card_and_not_a_button(broker, app):
    app.notify("Message", actions=["default", "", "app.bar", "Bar", "half a pair"])
    [event] = broker.events()
    assert (event["actions"], event["action_available"]) == (["Bar"], True)


def test_an_app_with_no_name_is_labelled_by_its_desktop_entry(broker, app):
    app.notify("Now playing", app="", desktop_entry=("s", "com.spotify.Client"))
    [event] = broker.events()
    assert (event["name"], event["icon"]) == ("com.spotify.Client", "com.spotify.Client")
    assert event["verified"] is False


@pytest.mark.parametrize("data", [PADDED, PADDED + b"\xff" * 3], ids=["21 bytes", "24 bytes"])
@pytest.mark.parametrize("name", ["image-data", "icon_data"])
def test_raw_pixels_keep_their_stride_and_channels(broker, app, name, data):
    app.notify("Cover", hints={name: pixels(data)})
    assert decoded_rows(broker.events()[0]["image"]) == ROWS


def test_unsound_pixels_are_dropped_and_the_text_kept(broker, app):
    unsound = [
        pixels(PADDED[:20]),
        pixels(PADDED, depth=16),
        pixels(PADDED, alpha=True),
        pixels(PADDED, stride=-12),
        pixels(PADDED, width=2**31 - 1, height=2**31 - 1, stride=2**31 - 1),
        pixels(b"", width=0, height=0),
    ]
    for hint in unsound:
        app.notify("Text", image_data=hint)
    assert [(e["summary"], e["image"]) for e in broker.events()] == [("Text", None)] * len(unsound)


def test_a_large_album_cover_is_scaled(broker, app):
    halves = b"\xff\0\0" * 750 + b"\0\0\xff" * 750
    app.notify("Cover", image_data=pixels((halves + b"pad!") * 1200, 1500, 1200, 4504))
    assert (
        decoded_rows(broker.events()[0]["image"]) == [b"\xff\0\0" * 250 + b"\0\0\xff" * 250] * 400
    )


def test_the_memory_of_a_large_call_is_given_back(broker, app):
    app.notify("Warm", image_data=pixels(PADDED))
    before = private_mb(broker.process.pid)
    for side in (2400, 1000):
        app.notify("Cover", image_data=pixels(bytes(3 * side * side), side, side, 3 * side))
    wait_for(lambda: private_mb(broker.process.pid) < before + 1, "the memory")


def test_pictures_by_name_path_and_uri_outlive_their_files(lab, broker, app):
    picture = lab.write("a café.png", b"not decoded here")
    app.notify("name", icon="mail-unread", image_path=("s", "folder"))
    app.notify("path", icon=str(picture), image_path=("s", str(picture)))
    app.notify("uri", icon=picture.as_uri(), image_path=("s", picture.as_uri()))
    picture.unlink()
    by_uri, by_path, by_name = broker.events()
    assert (by_name["icon"], by_name["image"]) == ("mail-unread", "folder")
    for event in (by_uri, by_path):
        assert event["icon"] is None
        assert Path(event["image"]).read_bytes() == b"not decoded here"
        assert Path(event["icon_file"]).read_bytes() == b"not decoded here"


def test_a_pipe_or_a_web_address_is_not_opened(lab, broker, app):
    os.mkfifo(lab.root / "pipe")
    app.notify("pipe", icon=str(lab.root / "pipe"), image_path=("s", str(lab.root / "pipe")))
    app.notify("web", image_path=("s", "https://example.invalid/a.png"))
    assert [(e["image"], e["icon_file"]) for e in broker.events()] == [(None, None)] * 2


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("I <3 trains", "I <3 trains"),
        ("Salt & pepper", "Salt & pepper"),
        ("<b>Gate</b><br>B12", "Gate\nB12"),
        ("&amp;quot;hi&amp;quot;", "&quot;hi&quot;"),
        ("&lt;b&gt;typed&lt;/b&gt;", "<b>typed</b>"),
        ('<a href="https://example.org">link</a> <img src="x" alt="a cat"/>', "link a cat"),
        ("Ana <ana@example.org> wrote vector<int>", "Ana <ana@example.org> wrote vector<int>"),
        ("&#27;[2J&#7; &#xd800;", "\ufffd &#xd800;"),
        ("wrap it in a <div> first", "wrap it in a <div> first"),
        ("<i>use</i> <b> for bold, </p> or <img>", "use <b> for bold, </p> or <img>"),
        ("<p>One</p><p>Two &amp; <B>three</b></p>", "One\nTwo & three"),
        ("\x1b[31mFailed \x1b[39m", "Failed"),
        ("\x1b[1;38;5;208ma\x1b(B\x1b[m \x1b]8;;file:///b\x1b\\b\x1b]8;;\a\x1b[K", "a b"),
    ],
)
def test_a_body_becomes_readable_text_and_a_summary_is_never_markup(broker, app, body, shown):
    app.notify("x < 3 <b>&amp;", body)
    [event] = broker.events()
    assert (event["summary"], event["body"]) == ("x < 3 <b>&amp;", shown)


def test_a_huge_text_is_cut_and_the_shell_can_still_read_history(broker, app):
    app.notify("界" * 100_000, "👩‍🔬" * 100_000, app="\n" * 999 + "é" * 999)
    [event] = broker.events()
    assert event["summary"].endswith("界…") and event["body"].endswith("👩‍🔬…")
    assert ask(broker.path, "history")["count"] == 1


def test_a_web_notification_ends_with_its_origin(broker, app):
    app.notify("Ana", "Lunch?", x_kde_origin_name=("s", "chat.example.org"))
    assert broker.events()[0]["body"] == "Lunch?\nchat.example.org"


@pytest.mark.parametrize("hint", ["x-dunst-stack-tag", "x-canonical-private-synchronous"])
def test_a_stack_tag_keeps_one_card(broker, app, hint):
    ids = {app.notify(f"Volume {n}", hints={hint: ("s", "volume")}) for n in range(5)}
    assert len(ids) == 1 and broker.summaries() == ["Volume 4"]
