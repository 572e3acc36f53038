import subprocess

import pytest

from tests.lab import wait_for
from tests.lab.app import App
from tests.lab.shade import BANNER, CRITICAL_BANNER, INK, look

ON_BANNER = (284, 80)
ONGOING = {"priority": "critical", "ongoing": True, "private": False, "tag": "hot"}


def drawn(lab, colour=BANNER):
    return wait_for(lambda: (s := look(lab)).count(colour) > 10_000 and s, "the banner")


def gone(lab, colour=BANNER):
    wait_for(lambda: look(lab).count(colour) < 100, "the banner to go")


def test_it_is_shown_updated_and_gone_by_itself(lab, broker, shade, person):
    broker.emit("First", private=False, tag="t")
    first = drawn(lab)
    assert first.count(INK) > 100 and person.banner() == "Mail: First"
    broker.emit("Second", private=False, tag="t")
    wait_for(lambda: drawn(lab).rgb != first.rgb, "the update")
    gone(lab)
    assert broker.summaries() == ["Second"]


def test_a_private_banner_keeps_nothing_of_the_one_before(lab, broker, shade):
    broker.emit("Secret")
    alone = drawn(lab).rgb
    broker.emit("Public", private=False)
    wait_for(lambda: drawn(lab).rgb != alone, "the public banner")
    broker.emit("Secret")
    wait_for(lambda: drawn(lab).rgb == alone, "the private banner")


def test_private_banners_all_look_the_same(lab, broker, shade, person):
    screens = []
    for send in (
        lambda: broker.emit("Your code is 4711", "Tell nobody", progress=50, image="alarm"),
        lambda: lab.run("notify-send", "-a", "Clinic", "-i", "folder", "Results", "Positive"),
    ):
        send()
        screens.append(drawn(lab).rgb)
        assert person.banner() == "Notification: New notification"
        broker.dismiss_all()
        gone(lab)
    assert screens[0] == screens[1]


def test_typing_loses_no_key_while_banners_come_and_go(lab, sway, broker, shade):
    typed, text = lab.write("typed", ""), "the quick brown fox jumps over the lazy dog " * 4
    sway.open_window("editor", "sh", "-c", f"stty -icanon; echo >{typed}.ready; cat >{typed}")
    wait_for((lab.root / "typed.ready").exists, "the terminal")
    typist, banners = lab.spawn("wtype", "-s", 300, "-d", 15, text), 0
    while typist.poll() is None:
        broker.emit("Interruption", private=False)
        drawn(lab)
        broker.dismiss_all()
        gone(lab)
        banners += 1
    wait_for(lambda: len(typed.read_text()) >= len(text), "the keys")
    assert typed.read_text() == text and banners


@pytest.mark.parametrize(
    ("size", "top", "height"), [("568x1232", 832, 400), ("1232x568", 328, 240)]
)
def test_the_on_screen_keyboard_stays_uncovered(
    lab, sway, broker, shade, person, size, top, height
):
    def keys():
        return look(lab).rows(top, top + height)

    sway.command(f"output * resolution {size}")
    lab.spawn("wvkbd-mobintl", "-H", height, "-L", height)
    wait_for(lambda: sway.query("get_workspaces")[0]["rect"]["height"] == top, "wvkbd")
    uncovered = wait_for(lambda: len(set(now := keys())) > 20 and now == keys() and now, "its keys")
    broker.emit("A long one " * 20, "and more " * 50, progress=5, **ONGOING)
    drawn(lab, CRITICAL_BANNER)
    assert keys() == uncovered
    shade.order("open")
    assert sum(person.find("Clear all").box[1::2]) <= top
    assert keys() == uncovered


def test_it_takes_input_only_where_it_is_visible(lab, sway, broker, shade, person):
    lower = sway.open_window("lower")
    upper = sway.open_window("upper")
    sway.command("focus_follows_mouse no; layout splith")
    broker.emit("Hot", **ONGOING)
    drawn(lab, CRITICAL_BANNER)
    person.pointer.click(100, 200)  # within its surface, but under its card
    wait_for(lambda: sway.focused() == lower, "the click to pass")
    broker.withdraw(tag="hot")
    gone(lab, CRITICAL_BANNER)
    person.pointer.click(450, 80)
    wait_for(lambda: sway.focused() == upper, "the click to pass")


def test_a_swipe_hides_even_an_ongoing_one_and_keeps_its_event(lab, broker, shade, person):
    broker.emit("Hot", **ONGOING)
    drawn(lab, CRITICAL_BANNER)
    broker.emit("Later", private=False)
    drawn(lab)
    person.pointer.swipe(150, 80, 300, 0)
    drawn(lab, CRITICAL_BANNER)
    person.pointer.swipe(284, 100, 0, -80)
    gone(lab, CRITICAL_BANNER)
    assert broker.summaries() == ["Hot", "Later"]


def test_a_tap_with_no_action_opens_the_shade(lab, broker, shade, person):
    broker.emit("Secret")
    drawn(lab)
    person.pointer.click(*ON_BANNER)
    assert person.find("Secret").name == "Mail: Secret"


def test_a_tap_focuses_the_window(lab, sway, broker, shade, person):
    window = sway.open_window("mail")
    sway.command("workspace 2")
    broker.emit("Look", target=window)
    drawn(lab)
    person.pointer.click(*ON_BANNER)
    wait_for(lambda: sway.focused() == window, "the focus")
    gone(lab)


RAISER = """
import sys, gi
gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk
GLib.set_prgname("raiser")
window = Gtk.Window()
window.show()
def activate(*_):
    window.set_startup_id(sys.stdin.readline().strip())
    window.present()
GLib.io_add_watch(0, 0, GLib.IOCondition.IN, activate)
Gtk.main()
"""


def test_a_tap_gives_the_app_a_token_that_raises_it(lab, sway, bus, broker, shade, person):
    script = lab.write("raiser.py", RAISER)
    raiser = lab.spawn("python", script, stdin=subprocess.PIPE, env={"NO_AT_BRIDGE": "1"})
    found = wait_for(lambda: [c for c in sway.containers() if c.get("app_id") == "raiser"], "it")
    sway.command("focus_on_window_activation focus; workspace 2")
    with App(bus) as app:
        event_id = app.notify("Message", actions=["default", "Open"])
        drawn(lab)
        person.pointer.click(*ON_BANNER)
        (name, _, token), *rest = wait_for(app.signals, "the signals")
    assert name == "ActivationToken"
    assert rest == [("ActionInvoked", event_id, "default"), ("NotificationClosed", event_id, 2)]
    raiser.stdin.write(f"{token}\n".encode())
    raiser.stdin.flush()
    wait_for(lambda: sway.focused() == found[0]["id"], "the window to rise")
