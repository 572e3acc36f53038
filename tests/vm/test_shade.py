"""The shade under its shipped unit, with touches that pass the kernel, libinput and Sway."""

import json

import pytest

from tools.lab.shade import BANNER, CARD, CRITICAL_BANNER, PLAYER, Screen, png

from .system import SOCKET

ACCENT, CONTROL, GREEN = (0x8F, 0xB8, 0xFF), (0x2A, 0x2D, 0x35), (10, 200, 30)
GREEN_SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8">
  <rect width="8" height="8" fill="#0ac81e"/>
</svg>"""
# Where things are on the board's panel.
FIRST_CARD, ANSWER, PAUSE = (284, 220), (410, 210), (284, 385)
DO_NOT_DISTURB, REMINDERS, LAST_BUTTON = (150, 1152), (344, 1152), (420, 1152)
FIRST_ITEM, SECOND_ITEM = (230, 150), (230, 255)
KEY, DONE = (284, 1050), (510, 777)
# These two are beside their labels, where a chosen cell shows its colour.
SEVEN_WHEN_NEW, NINE_WHEN_EDITING = (115, 754), (298, 533)
FIRST_SOURCE, PASSES_DO_NOT_DISTURB = (470, 665), (458, 1040)


@pytest.fixture(scope="module", autouse=True)
def shade(booted):
    booted.touch  # noqa: B018
    booted.systemctl("start", "k230-shade")
    yield
    assert booted.systemctl("show", "--property=NRestarts", "--value", "k230-shade") == "0"
    booted.systemctl("stop", "k230-shade")
    assert "Traceback" not in booted.log("k230-shade")


def area(vm, colour):
    return Screen(vm.portable_pixmap()).count(colour)


def until(vm, colour, *, shown=True):
    vm.wait_for(lambda: (area(vm, colour) > 5000) == shown, f"{colour} to be shown: {shown}")


def until_at(vm, point, colour):
    vm.wait_for(lambda: Screen(vm.portable_pixmap()).at(*point) == colour, f"{colour} at {point}")


def push_up(vm):
    vm.touch.swipe((284, 1215), (284, 600))
    until(vm, CARD, shown=False)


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


CALLER = f"""
from k230_notifications.wire.client import Client
broker = Client({SOCKET!r})
notices = broker.listen()
broker.emit("Ana", "Calling", category="call.incoming", private=False, actions=["No", "Answer"])
print("pressed", next(notices)["index"])
"""


def test_a_call_is_answered_from_its_banner(vm):
    vm.write("/run/caller.py", CALLER)
    vm.spawn("caller", "python3", "/run/caller.py", user="root")
    until(vm, BANNER)

    def answer():
        # A banner refuses a tap that comes too soon.
        vm.touch.tap(*ANSWER)
        return "pressed 1" in vm.log("caller")

    vm.wait_for(answer, "the caller to hear")
    until(vm, BANNER, shown=False)


def open_with_no_cards(vm):
    vm.request("dismiss-all")
    vm.request("clear-missed")
    until(vm, BANNER, shown=False)
    vm.touch.swipe((284, 8), (284, 700))
    until_at(vm, (REMINDERS[0], REMINDERS[1] - 30), CONTROL)


def test_a_reminder_is_set_and_edited_by_touch_alone(vm):
    def free_height():
        return vm.sway("--type", "get_workspaces")[0]["rect"]["height"]

    def pending():
        return json.loads(
            vm.run("k230-triggers", "remind", "--list", "--json", user="shell").stdout
        )

    def cancel_all():
        for reminder in pending():
            vm.run("k230-triggers", "remind", "--cancel", reminder["id"], user="shell")

    def choose(cell):
        vm.touch.tap(*cell)
        until_at(vm, cell, ACCENT)

    def save():
        vm.touch.tap(*LAST_BUTTON)
        until(vm, ACCENT, shown=False)
        until_at(vm, (30, FIRST_ITEM[1]), CARD)  # the list, with the reminder in it
        [reminder] = pending()
        return reminder

    # A reminder that is set just before 07:00 would ring before it has been edited.
    vm.wait_for(lambda: not "06:55" <= vm.time_of_day() < "07:00", "07:00 to pass", timeout=360)
    vm.spawn("keyboard", "wvkbd-mobintl", "--hidden", "-H", "400", "-L", "400")
    vm.systemctl("start", "k230-triggers")
    cancel_all()
    open_with_no_cards(vm)
    vm.touch.tap(*REMINDERS)
    until(vm, ACCENT)
    choose(SEVEN_WHEN_NEW)
    first = save()
    assert first["due"][11:16] == "07:00"

    vm.touch.tap(*FIRST_ITEM)
    until(vm, ACCENT)
    vm.touch.tap(*SECOND_ITEM)  # its text
    vm.wait_for(lambda: free_height() == 832, "the shade to call the keyboard")
    until_at(vm, (DONE[0] - 30, DONE[1]), ACCENT)
    vm.touch.tap(*KEY)
    vm.screenshot("vm-reminder.png")
    vm.touch.tap(*DONE)
    vm.wait_for(lambda: free_height() == 1232, "the keyboard to go")
    until_at(vm, (535, 1152), CONTROL)
    choose(NINE_WHEN_EDITING)
    edited = save()
    assert (edited["id"], edited["due"][11:16]) == (first["id"], "09:00")
    assert edited["text"][:-1] == first["text"]
    vm.run("k230-shade", "close", user="shell")
    cancel_all()
    vm.systemctl("stop", "k230-triggers", "keyboard")


def test_one_source_is_let_through_do_not_disturb_by_touch_alone(vm):
    def has_banner(user):
        sent = vm.request("emit", summary="Knock", user=user)["id"]
        return not vm.request("explain", id=sent)["show"].startswith("no banner")

    def with_links():
        # The shade opens with no rows if the broker is slow to send its state.
        return (screen := Screen(vm.portable_pixmap())).count(ACCENT * 3) and screen

    vm.request("emit", summary="Now the latest source", user="root")
    source_id = vm.request("switches")["sources"][0]["source_id"]
    open_with_no_cards(vm)
    # The lowest accent on the empty page is that of the links to Earlier and Settings.
    vm.touch.tap(420, vm.wait_for(with_links, "the links").box_of(ACCENT, least=3)[3] - 12)
    until_at(vm, FIRST_SOURCE, CARD)
    vm.touch.tap(*FIRST_SOURCE)
    switch = (PASSES_DO_NOT_DISTURB[0] + 50, PASSES_DO_NOT_DISTURB[1])
    until_at(vm, switch, CONTROL)
    vm.touch.tap(*switch)
    until_at(vm, PASSES_DO_NOT_DISTURB, ACCENT)
    vm.screenshot("vm-settings.png")
    vm.touch.tap(*LAST_BUTTON)  # Back
    until(vm, CARD, shown=False)
    try:
        vm.touch.tap(*DO_NOT_DISTURB)
        vm.wait_for(lambda: vm.state()["dnd"]["active"], "Do Not Disturb")
        vm.touch.swipe((284, 1215), (284, 600))
        assert (has_banner("shell"), has_banner("root")) == (False, True)
    finally:
        vm.run("k230-shade", "close", user="shell")
        vm.request("dnd", mode="off")
        vm.request("breakthrough", source_id=source_id)


def test_the_decoder_and_the_media_card_work_under_the_unit(vm):
    vm.write("/tmp/cover.svg", GREEN_SVG)
    vm.write("/tmp/bomb.png", png(8000, 8000, lambda _: bytes(24000)))
    vm.write("/tmp/player.py", PLAYER.read_text())
    vm.spawn("player", "python3", "/tmp/player.py", "Music", "/tmp/cover.svg")
    vm.request("emit", summary="Bomb", image="/tmp/bomb.png", user="root")
    pull_down(vm)
    until(vm, GREEN)
    vm.wait_for(lambda: "cannot draw" in vm.log("k230-shade"), "the bomb to be refused")
    vm.screenshot("vm-media.png")
    vm.touch.tap(*PAUSE)
    vm.wait_for(lambda: "PlayPause" in vm.log("player"), "the player to hear")
    vm.systemctl("stop", "player")
    push_up(vm)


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
