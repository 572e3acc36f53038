"""The shade under its shipped unit, with touches that pass the kernel, libinput and Sway."""

import pytest

from tests.lab.shade import BANNER, CARD, CRITICAL_BANNER, Screen

FIRST_CARD = (284, 220)


@pytest.fixture(scope="module", autouse=True)
def shade(booted):
    booted.touch  # noqa: B018
    booted.systemctl("start", "k230-shade")
    yield
    assert booted.systemctl("show", "--property=NRestarts", "--value", "k230-shade") == "0"
    assert "Traceback" not in booted.log("k230-shade")
    booted.systemctl("stop", "k230-shade")


def area(vm, colour):
    return Screen(vm.portable_pixmap()).count(colour)


def until(vm, colour, *, shown=True):
    vm.wait_for(lambda: (area(vm, colour) > 10_000) == shown, f"{colour} to be shown: {shown}")


def pull_down(vm):
    vm.request("hide")
    until(vm, BANNER, shown=False)
    vm.touch.swipe((284, 8), (284, 700))
    until(vm, CARD)


def test_pull_down_swipe_and_push_up(vm):
    vm.request("emit", summary="Keep 你好 😊", user="root")
    vm.request("emit", summary="Drop")
    pull_down(vm)
    vm.screenshot("vm-shade.png")
    before = area(vm, CARD)
    vm.touch.swipe(FIRST_CARD, (560, FIRST_CARD[1]))
    vm.wait_for(lambda: area(vm, CARD) < 0.7 * before, "the card to go")
    vm.touch.swipe((284, 900), (284, 300))
    until(vm, CARD, shown=False)
    vm.wait_for(lambda: [e["summary"][:4] for e in vm.events()] == ["Keep"], "the dismissal")


def test_a_tap_on_a_card_focuses_its_window(vm):
    wanted, other = vm.open_window("tapped"), vm.open_window("covering")
    vm.wait_for(lambda: vm.focused() == other, "the newer window to have focus")
    vm.request("emit", summary="Look", target=wanted, user="root")
    pull_down(vm)

    def tap():
        # Under emulation Sway can miss the broker's deadline, and the card then stays for a retry.
        if area(vm, CARD) > 10_000:
            vm.touch.tap(*FIRST_CARD)
        return vm.focused() == wanted

    vm.wait_for(tap, "the focus", pause=2)
    until(vm, CARD, shown=False)
    vm.sway('[app_id="^(tapped|covering)$"] kill')


@pytest.mark.parametrize(
    ("away", "back"),
    [
        ("power off", "output * power on"),
        ("disable", "output * enable"),
        ("unplug", "create_output"),
    ],
)
def test_it_draws_again_after_having_no_output(vm, away, back):
    [output] = vm.sway("--type", "get_outputs")
    vm.sway(f"output {output['name']} {away}")
    assert not any(each["power"] for each in vm.sway("--type", "get_outputs"))
    ongoing = {"priority": "critical", "ongoing": True, "tag": "hot", "user": "root"}
    vm.request("emit", summary="Hot", **ongoing)
    vm.run("k230-shade", "toggle", user="shell")
    vm.run("k230-shade", "close", user="shell")
    vm.sway(back)
    vm.sway("output * resolution 568x1232")
    until(vm, CRITICAL_BANNER)
    vm.request("withdraw", tag="hot", user="root")
    until(vm, CRITICAL_BANNER, shown=False)
