"""Between banners, the banner's surface is parked: it must neither show nor take anything."""

import signal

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
