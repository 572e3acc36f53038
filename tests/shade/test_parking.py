"""Between banners, the banner's surface is parked: it must neither show nor take anything."""

import signal
import sys

import pytest

from tools.lab import Sway, wait_for
from tools.lab.shade import drawn, gone, look


@pytest.fixture
def sway(lab, request):
    return Sway(lab, old=getattr(request, "param", False))


@pytest.fixture
def shade_config():
    return "unread_mark = false"


def show_and_end_a_banner(lab, broker, meanwhile=lambda: None):
    broker.emit("Hello", private=False)
    drawn(lab)
    meanwhile()
    broker.dismiss_all()
    gone(lab)


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("sway", [False, True], ids=["1.10", "1.7"], indirect=True)
def test_nothing_of_a_banner_stays(lab, sway, broker, shade, scale):
    sway.command(f"output * scale {scale}")
    empty = look(lab).rgb
    # Enough banners for the configure events that they cause to pass IGNORED_CONFIGURES.
    for _ in range(20):
        show_and_end_a_banner(lab, broker)
    assert look(lab).rgb == empty


def test_a_click_where_a_banner_was_reaches_the_app_though_the_pointer_stays_still(
    lab, sway, broker, shade, person
):
    clicks = sway.open_recorder()
    show_and_end_a_banner(lab, broker)
    show_and_end_a_banner(lab, broker, lambda: person.pointer.move(100, 80))
    person.pointer.press()
    wait_for(clicks.read_text, "the click")


def test_a_banner_may_end_before_its_surface_is_configured(lab, sway, broker, shade):
    sway.process.send_signal(signal.SIGSTOP)
    shade.reload()  # which makes new surfaces
    states = broker.watch()  # served after the shade, so it shows what the shade has been sent
    for change in (lambda: broker.emit("Hello", private=False), broker.dismiss_all):
        before = broker.state()["count"]
        change()
        next(state for state in states if state["count"] != before)
        shade.order("close")  # by its answer, the shade has taken that state
    sway.process.send_signal(signal.SIGCONT)
    show_and_end_a_banner(lab, broker)


def test_text_revealed_after_its_banner_went_stays_unread(lab, broker, shade, person):
    secret = broker.emit("Secret")
    drawn(lab)
    x, y = wait_for(person.banners, "the banner")[0].centre
    broker.process.send_signal(signal.SIGSTOP)
    person.tap_banner()
    person.pointer.grab(x, y, 240, 0)
    person.pointer.move(x + 240, 900)  # off the banner, so that its surface is parked
    person.pointer.up()
    person.pointer.move(x, 900)
    gone(lab)
    broker.process.send_signal(signal.SIGCONT)
    wait_for(lambda: not broker.state()["banners"], "the swipe to reach the broker")
    broker.emit("Next", private=False)
    person.tap_banner()  # which takes long enough for any wrong mark to arrive
    assert next(each for each in broker.state()["events"] if each["id"] == secret)["unread"]


def test_a_banner_shows_after_one_was_parked_in_the_dark(lab, sway, broker, shade):
    for _ in range(3):
        broker.emit("Hello", private=False)
        drawn(lab)
        sway.command("output * power off")
        wait_for(lambda: broker.state()["screen"]["dark"], "the dark")
        broker.dismiss_all()
        shade.order("close")
        sway.command("output * power on")
        wait_for(lambda: not broker.state()["away"], "the owner's return")
    show_and_end_a_banner(lab, broker)


ONE_WINDOW = """
import gc, weakref
from gi.repository import GLib
from k230_notifications.shade.config import load_config
from k230_notifications.shade.display.places import Places
from k230_notifications.shade.display.surface import Surface

class Window:
    def draw(self, canvas):
        pass

loop, places, window = GLib.MainLoop(), Places(lambda: None, lambda: None), Window()
places.update(load_config(None))
surface = Surface(places.all[0], "test", window.draw, anchor=1, size=(50, 50))
surface.when_shown(lambda: loop.quit())
surface.show()
loop.run()
surface.destroy()
remains = weakref.ref(window)
del window, surface
gc.collect()
print("kept" if remains() else "freed")
places.connection.close()
"""


def test_the_cached_arguments_of_requests_do_not_keep_a_closed_window_in_memory(lab, sway):
    assert lab.run(sys.executable, "-c", ONE_WINDOW).stdout == "freed\n"
