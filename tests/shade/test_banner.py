import re
import signal
import subprocess

import pytest

from tools.lab import wait_for
from tools.lab.app import App
from tools.lab.docs import CHECKOUT
from tools.lab.pointer import RIGHT
from tools.lab.shade import CRITICAL_BANNER, INK, UNREAD_MARK, drawn, gone, look

ACCENT = 0x8F, 0xB8, 0xFF
PREVIEWS = 'show_previews = true\nbanner_duration = "30s"'
TAG = "string:x-dunst-stack-tag:volume"
ONGOING = {"priority": "critical", "ongoing": True, "private": False, "tag": "hot"}


@pytest.mark.parametrize("broker_config", [""])
def test_it_is_shown_updated_and_gone_by_itself(lab, broker, shade, person):
    broker.emit("First", private=False, tag="t")
    first = drawn(lab)
    assert first.count(INK) > 100
    broker.emit("Second", private=False, tag="t")
    wait_for(lambda: drawn(lab).rgb != first.rgb, "the update")
    gone(lab)
    assert broker.summaries() == ["Second"]


def test_a_private_banner_keeps_nothing_of_the_one_before(lab, broker, shade):
    broker.emit("Secret", tag="t")
    alone = drawn(lab).rgb
    broker.emit("Public", "Two\nlines " * 20, private=False, tag="t")
    wait_for(lambda: drawn(lab).rgb != alone, "the public banner")
    broker.emit("Secret", tag="t")
    wait_for(lambda: drawn(lab).rgb == alone, "the private banner")


def test_private_banners_all_look_the_same(lab, broker, shade, person):
    screens = []
    for send in (
        lambda: broker.emit("Your code is 4711", "Tell nobody", actions=["Copy"]),
        lambda: lab.run("notify-send", "-a", "Clinic", "-i", "folder", "Results", "Positive"),
    ):
        send()
        screens.append(drawn(lab).rgb)
        person.sees_banner("Notification: New notification")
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
    broker.emit("A long one " * 20, "and more " * 50, progress=5, actions=["Stop"], **ONGOING)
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
    person.pointer.click(8, 80)  # inside the banner's surface, but in the margin beside its card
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
    broker.emit("Hello", private=False)
    person.tap_banner()
    assert person.find("Hello").name == "Mail: Hello"


def test_a_tap_on_a_private_banner_reveals_it_and_runs_nothing(lab, broker, shade, person):
    app = lab.spawn(
        "notify-send", "-a", "Chat", "-A", "default=Open", "-A", "Not today", "Ana", "Hi"
    )
    person.tap_banner("New notification")
    person.find("Not today")
    assert person.banners()[0][:2] == ("Chat (unverified): Ana", "Hi")
    wait_for(lambda: not broker.state()["unread"], "it to be read")
    assert app.poll() is None and broker.state()["preview"]["private"]
    broker.request("away")
    person.sees_banner("Notification: New notification")


def test_a_revealed_button_is_not_pressed_once_it_means_something_else(broker, shade, person):
    notices = broker.listen()
    broker.emit("Restart it?", actions=["Restart", "Leave"], tag="t")
    person.tap_banner("New notification")
    person.find("Restart")
    broker.emit("Erase it?", actions=["Erase", "Keep"], tag="t", update=True)
    person.tap("Restart")
    person.tap("Keep")
    assert next(notices)["index"] == 1


def test_an_apps_call_is_named_and_answered_with_default_settings(lab, broker, shade, person):
    lab.spawn("notify-send", "-c", "call.incoming", "-A", "yes=Answer", "-A", "no=Decline", "Ana")
    person.sees_banner("Notification: Incoming call")
    shade.order("open")
    person.find("Clear all")
    shade.order("close")
    person.wait_until_gone("Clear all")
    person.find("Decline")
    person.tap("Answer")
    wait_for(lambda: lab.log("notify-send") == "yes\n", "the answer")


@pytest.mark.parametrize("dnd", ["off", "on"])
def test_the_volume_shows_its_bar_with_default_settings(lab, broker, shade, person, dnd):
    broker.request("dnd", mode=dnd)
    hints = "-h", "int:value:40", "-h", "string:x-canonical-private-synchronous:volume"
    lab.run("notify-send", *hints, "Volume")
    person.sees_banner("40%")
    left, _, right, _ = drawn(lab).box_of(ACCENT)
    assert 120 < right - left < 170


@pytest.mark.parametrize("broker_config", [PREVIEWS])
def test_an_icon_that_comes_as_the_image_is_drawn(lab, broker, shade):
    def shown(icon):
        lab.run("notify-send", "-h", f"string:image-path:{icon}", "-h", TAG, "Volume")

    shown("no-such-icon")
    lettered = drawn(lab).rgb
    shown("audio-volume-muted")
    muted = wait_for(lambda: (now := drawn(lab).rgb) != lettered and now, "the icon")
    shown("audio-volume-high")
    wait_for(lambda: drawn(lab).rgb not in (lettered, muted), "the other icon")


@pytest.mark.parametrize(
    ("lines", "offers"),
    [(3, ["Confirm"]), (8, ["Expand", "Confirm"]), (60, ["Expand", "Show all"])],
)
def test_buttons_come_only_with_all_of_the_text(broker, shade, person, lines, offers):
    notices = broker.listen()
    body = "Pairing request\n" * (lines - 1) + "123456"
    broker.emit("Bluetooth", body, actions=["Confirm"], private=False)
    for label in offers:
        person.find(label)
        assert ("Confirm" in person.names()) == (label == "Confirm")
        person.tap(label)
    if lines == 60:
        person.find("Clear all")
    else:
        assert next(notices)["index"] == 0


def test_reply_opens_the_shade_on_its_field(broker, shade, person):
    notices = broker.listen()
    broker.emit("Lunch?", reply=True, private=False)
    person.tap("Reply")
    person.aim("Send")
    person.await_keyboard()
    person.type("Yes")
    person.tap("Send")
    assert next(notices)["text"] == "Yes"


@pytest.mark.parametrize("broker_config", ['show_previews = true\nbanner_duration = "1s"'])
def test_a_critical_banner_stays_unread_until_it_is_dismissed(lab, broker, shade, person):
    lab.run("notify-send", "-u", "critical", "Disk failing")
    broker.emit("Passing")
    wait_for(lambda: len(broker.state()["banners"]) == 1, "a later banner to end")
    person.sees_banner("notify-send (unverified): Disk failing")
    assert broker.await_event("Disk failing")["unread"]
    broker.request("dismiss", id=broker.await_event("Disk failing")["id"])
    wait_for(lambda: not person.banner(), "it to go")


@pytest.mark.parametrize("broker_config", [PREVIEWS])
def test_a_banner_follows_the_settings_in_force(lab, broker, shade, person):
    lab.run("notify-send", "-a", "Chat", "Secret")
    person.sees_banner("Chat (unverified): Secret")
    broker.dismiss_all()
    broker.request("previews", source_id="app:chat", level="hidden")
    broker.request("restore")
    person.sees_banner("Notification: New notification")


def test_a_right_click_on_a_button_presses_nothing(broker, shade, person):
    broker.emit("Hello", actions=["Delete"], private=False)
    person.pointer.click(*person.aim("Delete"), RIGHT)
    person.find("Clear all")
    assert broker.summaries() == ["Hello"]


@pytest.mark.parametrize("shade_config", ["banners = false\nedge = false\nunread_mark = false"])
def test_beside_another_shell_it_draws_nothing_until_its_launcher_entry_opens_it(
    lab, sway, broker, shade, person
):
    heard = sway.open_recorder()
    broker.emit("Hot", **ONGOING)
    shade.reload()  # waits for the shade, which has by then received the event
    person.pointer.click(284, 80)
    wait_for(heard.read_text, "the click to reach the app")
    assert look(lab).count(CRITICAL_BANNER) == 0
    entry = (CHECKOUT / "share/applications/k230-shade.desktop").read_text()
    lab.run(*re.search("^Exec=(.*)", entry, re.MULTILINE)[1].split())
    person.find("Mail: Hot")


def test_a_tap_focuses_the_window(lab, sway, broker, shade, person):
    window = sway.open_window("mail")
    sway.command("workspace 2")
    broker.emit("Look", target=window, private=False)
    person.tap_banner()
    wait_for(lambda: sway.focused() == window, "the focus")
    gone(lab)


def test_a_call_is_answered_from_its_banner(lab, broker, shade, person):
    notices = broker.listen()
    broker.emit("Ana", category="call.incoming", private=False, actions=["Decline", "Answer"])
    assert min(person.find("Answer").box[2:]) >= 99
    person.tap("Answer")
    assert next(notices)["index"] == 1
    gone(lab)


def test_a_private_banner_has_only_buttons_that_were_made_public(broker, shade, person):
    broker.emit("Secret", actions=["Tell Ana"], tag="t")
    person.sees_banner("Notification: New notification")
    assert "Tell Ana" not in person.names()
    broker.emit("Secret", actions=["Snooze", "Stop"], public_actions=True, tag="t")
    person.find("Snooze")
    assert person.banner() == "Notification: New notification"


def test_a_touch_stops_the_ringing_and_leaves_the_buttons(broker, shade, person):
    def is_ringing():
        return broker.history(full=True)["preview"]["ringing"]

    broker.emit("Wake up", category="alarm", private=False, actions=["Snooze"])
    x, y = person.aim("Snooze")
    assert is_ringing()
    person.pointer.down(x, y)
    wait_for(lambda: not is_ringing(), "silence")
    person.pointer.drag(30, 0)
    person.pointer.up()
    person.find("Snooze")


def test_a_banner_that_comes_under_a_finger_takes_no_tap(lab, broker, shade, person):
    notices = broker.listen()
    broker.emit("Aimed at", private=False, actions=["Yes"], resident=True)
    x, y = person.aim("Yes")
    # Pause the shade, so that it learns of the banner and the tap together on any machine.
    shade.process.send_signal(signal.SIGSTOP)
    newcomer = broker.emit("Newcomer", private=False, actions=["Delete all", "Keep"])
    person.pointer.down(x - 100, y)
    person.pointer.up()
    shade.process.send_signal(signal.SIGCONT)
    person.tap("Keep")
    assert next(each for each in notices if each["id"] == newcomer)["index"] == 1


def test_others_that_came_with_it_are_counted_and_go_with_it(lab, broker, shade, person):
    for summary in "123456789":
        broker.emit(summary, private=False)
    person.find("8 more notifications")
    assert person.banner() == "Mail: 9"
    person.pointer.swipe(150, 80, 300, 0)
    wait_for(lambda: not broker.history(full=True)["banners"], "all of them to be hidden")
    gone(lab)


def test_coming_back_shows_how_many_arrived(lab, broker, shade, person):
    broker.request("away")
    for summary in "123":
        broker.emit(summary)
    broker.request("hide")
    broker.request("back")
    person.tap_banner("While you were away: 3 new notifications")
    person.find("Mail: 3")


def test_a_mark_stays_until_all_is_read_and_can_be_switched_off(lab, broker, shade, person):
    def is_marked():
        return look(lab).count(UNREAD_MARK) > 50

    broker.emit("Unseen", quiet=True)
    wait_for(is_marked, "the mark")
    for setting in ("false", "true"):
        lab.write("shade.toml", f"unread_mark = {setting}")
        shade.reload()
        wait_for(lambda setting=setting: is_marked() == (setting == "true"), "the setting")
    broker.request("read", ids=[1])
    wait_for(lambda: not is_marked(), "the mark to go")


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


@pytest.mark.parametrize("broker_config", [PREVIEWS])
def test_a_tap_gives_the_app_a_token_that_raises_it(lab, sway, bus, broker, shade, person):
    script = lab.write("raiser.py", RAISER)
    raiser = lab.spawn("python", script, stdin=subprocess.PIPE, env={"NO_AT_BRIDGE": "1"})
    found = wait_for(lambda: [c for c in sway.containers() if c.get("app_id") == "raiser"], "it")
    sway.command("focus_on_window_activation focus; workspace 2")
    with App(bus) as app:
        event_id = app.notify("Message", actions=["default", "Open"])
        person.tap_banner()
        (name, _, token), *rest = wait_for(app.signals, "the signals")
    assert name == "ActivationToken"
    assert rest == [("ActionInvoked", event_id, "default"), ("NotificationClosed", event_id, 2)]
    raiser.stdin.write(f"{token}\n".encode())
    raiser.stdin.flush()
    wait_for(lambda: sway.focused() == found[0]["id"], "the window to rise")
