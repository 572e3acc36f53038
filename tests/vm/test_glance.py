"""The glance under the shipped units, with touches that pass the kernel, libinput and Sway."""

import pytest

from tools.lab.shade import Screen
from tools.lab.sway import APP

KNOB, TRACK = (0x8F, 0xB8, 0xFF), (0x1D, 0x20, 0x26)
# A terminal of one colour that writes down every touch, as a click, and every key.
RECORDER = rf"""
stty -icanon -echo
printf '\033]11;#{bytes(APP).hex()}\007\033[?1000h'
cat > "$HOME/touches"
"""


@pytest.fixture(scope="module", autouse=True)
def session(booted):
    booted.touch  # noqa: B018
    booted.systemctl("start", "k230-shade")
    booted.write("/run/recorder.sh", RECORDER)
    booted.sway("exec foot --app-id recorder sh /run/recorder.sh")
    booted.wait_for(lambda: look(booted).count(APP) > 100_000, "the app")
    # The first glance loads its code, which under emulation can outlast the broker's patience.
    booted.run("k230-shade", "glance", user="shell")
    booted.run("k230-shade", "close", user="shell")
    yield
    booted.systemctl("stop", "k230-shade")
    booted.sway("output * power on")
    booted.sway('[app_id="recorder"] kill')
    assert "Traceback" not in booted.log("k230-shade")


def look(vm):
    return Screen(vm.portable_pixmap())


def is_ringing(vm):
    return any(banner["ringing"] for banner in vm.state()["banners"])


def test_an_alarm_wakes_on_the_glance_and_a_slide_stops_it(vm):
    vm.sway("output * power off")
    vm.wait_for(lambda: vm.state()["screen"]["dark"], "the broker to notice")
    vm.request("emit", summary="Wake up", category="alarm", user="root")
    vm.wait_for(vm.is_lit, "the screen to light")
    assert look(vm).count(APP) == 0
    screen = vm.wait_for(lambda: (now := look(vm)).count(TRACK) > 5000 and now, "the slider")
    vm.screenshot("vm-glance.png")
    left, top, right, bottom = screen.box_of(TRACK)
    y = (top + bottom) // 2
    assert screen.count(KNOB) > 3000

    vm.touch.tap(284, y)
    vm.touch.swipe((left + 50, y), (284, y))
    vm.touch.tap(284, 500)
    assert is_ringing(vm)
    vm.touch.swipe((left + 50, y), (right - 10, y))
    # An alarm that merely rang out would keep its banner.
    vm.wait_for(lambda: not vm.state()["banners"], "the alarm to stop", timeout=60)
    assert look(vm).count(APP) == 0
    assert vm.run("cat", "/home/shell/touches").stdout == ""

    vm.touch.swipe((284, 1000), (284, 500))
    vm.wait_for(lambda: look(vm).count(APP) > 100_000, "the app")
    vm.wait_for(lambda: vm.state()["away"] == [], "the owner to count as present")
