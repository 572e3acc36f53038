"""Cues, waking and the missed list under the shipped units, with real PulseAudio and logind."""

import pytest

from tools.lab import speaker

from . import system
from .handheld import BROKER

TRIGGERS = "k230-triggers"
# The board's, but for its timeout: SIGUSR1 stands in for a minute of idleness.
SWAYIDLE = (
    *("swayidle", "-w", "timeout", "3600", "swaymsg output '*' power off"),
    *("resume", "swaymsg output '*' power on"),
)


@pytest.fixture(scope="module", autouse=True)
def session(booted):
    booted.configure("broker.toml", f'[cues]\nled = "{system.LED}"\n')
    booted.request("reload")
    booted.spawn("speaker", *speaker.COMMAND)
    booted.systemctl("reset-failed")  # or the triggers would tell of other tests' units
    booted.systemctl("start", TRIGGERS)
    booted.wait_for(lambda: "startup complete" in booted.log("speaker"), "PulseAudio")
    yield
    booted.run("systemctl", "stop", TRIGGERS, "speaker", "idle", "k230-shade", check=False)
    booted.run("rm", f"{system.CONFIG}/broker.toml")
    booted.request("reload")
    booted.sway("output * power on")
    assert "Traceback" not in booted.log(BROKER)


def heard(vm):
    return speaker.sounds_in(vm.log("speaker"))


def led_is_lit(vm):
    return vm.run("cat", f"/sys/class/leds/{system.LED}/brightness").stdout != "0\n"


def holds_off_sleep(vm):
    return BROKER in vm.run("systemd-inhibit", "--list").stdout


def is_ringing(vm):
    return any(banner["ringing"] for banner in vm.state()["banners"])


def remind(vm, text):
    vm.run(TRIGGERS, "remind", "--in", "1s", text, user="shell")
    return vm.event(text)


def start_shade(vm):
    vm.systemctl("start", "k230-shade")
    close = ("k230-shade", "close")
    vm.wait_for(lambda: not vm.run(*close, user="shell", check=False).returncode, "the shade")


def everything(vm):
    return sorted(each["summary"] for each in vm.events() + vm.request("missed")["events"])


def test_the_sandbox_allows_each_cue(vm):
    def report():
        cues = {each["cue"]: each for each in vm.request("inspect").get("cues", [])}
        print(cues)
        return {name for name, cue in cues.items() if cue["works"]} == {"sound", "led", "sleep"}

    # Under emulation, the first start of a player or of polkit outlasts the broker's patience.
    vm.wait_for(report, "every cue to work", pause=2)


def test_a_notification_sounds_and_lights_the_led_but_not_the_screen(vm):
    vm.switch_screen("off")
    before = len(heard(vm))
    vm.run("notify-send", "Hello", user="shell")
    assert vm.wait_for(lambda: heard(vm)[before:], "a sound") == ["message"]
    vm.wait_for(lambda: led_is_lit(vm), "the LED")
    assert not vm.is_lit()
    vm.switch_screen("on")
    vm.request("read", ids=[vm.event("Hello")["id"]])
    vm.wait_for(lambda: not led_is_lit(vm), "the LED to go out")


def test_a_critical_event_lights_the_screen_which_goes_off_if_nobody_comes(vm):
    start_shade(vm)
    vm.switch_screen("off")
    vm.request("emit", summary="Hot", priority="critical", user="root")
    vm.wait_for(vm.is_lit, "the screen to light")
    vm.wait_for(lambda: not vm.is_lit(), "the screen to go off")
    assert vm.event("Hot")["unread"]
    vm.systemctl("stop", "k230-shade")
    vm.switch_screen("on")


def test_an_alarm_wakes_the_screen_through_swayidle_and_holds_off_sleep(vm):
    vm.spawn("idle", *SWAYIDLE)

    def handles_signals():
        # systemd's executor, which then becomes swayidle, also starts with its signals blocked.
        status = vm.status("idle")
        return "Name:\tswayidle\n" in status and "SigBlk:\t0000000000000000" not in status

    def goes_idle():
        vm.run("systemctl", "kill", "--signal=USR1", "--kill-whom=main", "idle")
        return not vm.is_lit()

    vm.wait_for(handles_signals, "its signal handling")
    vm.wait_for(goes_idle, "swayidle to switch the screen off")
    alarm = vm.request("emit", summary="Wake up", category="alarm", user="root")["id"]
    vm.wait_for(vm.is_lit, "the screen to light")
    vm.wait_for(lambda: holds_off_sleep(vm), "logind's lock")
    vm.request("dismiss", id=alarm)
    vm.wait_for(lambda: not holds_off_sleep(vm), "the lock to go")
    vm.wait_for(goes_idle, "swayidle to switch it off again")
    vm.systemctl("stop", "idle")
    vm.switch_screen("on")


def test_a_reminder_lights_a_dark_screen_and_rings_on_through_a_restart_of_the_broker(vm):
    vm.switch_screen("off")
    before = len(heard(vm))
    remind(vm, "Tea")
    vm.wait_for(vm.is_lit, "the screen to light")
    assert vm.wait_for(lambda: heard(vm)[before:], "the ring")[0] == "alarm-clock-elapsed"
    vm.request("dismiss-all")

    vm.switch_screen("off")
    vm.request("emit", summary="Wake up", category="alarm", user="root")  # it rings for longer
    vm.wait_for(vm.is_lit, "the screen to light")
    vm.systemctl("restart", BROKER)
    before = len(heard(vm))
    vm.wait_for(lambda: heard(vm)[before:], "the ring to go on")
    assert is_ringing(vm) and vm.state()["screen"]["woken"]
    vm.request("silence")
    vm.wait_for(lambda: not speaker.is_playing(vm.log("speaker")), "silence")
    vm.wait_for(lambda: vm.state()["away"] == [], "the owner to count as present")
    assert vm.is_lit()


def test_what_runs_out_unseen_is_on_the_missed_list(vm):
    vm.switch_screen("off")
    vm.request("emit", summary="Brief", ttl=1, user="root")
    vm.wait_for(lambda: vm.state()["missed"] == 1, "it to run out")
    vm.systemctl("restart", BROKER)
    assert "Brief" in vm.run(BROKER, "missed", user="shell").stdout
    vm.wait_for(lambda: led_is_lit(vm), "the LED")
    vm.switch_screen("on")


def test_three_notifications_and_a_reminder_in_the_dark_are_there_once_after_a_reboot(vm):
    vm.switch_screen("off")
    vm.request("emit", summary="From the system", user="root")
    vm.request("emit", summary="From a script")
    vm.run("notify-send", "--app-name=Mail", "--expire-time=1000", "From an app", user="shell")
    remind(vm, "Dentist")

    vm.reboot()
    vm.systemctl("start", TRIGGERS)
    vm.switch_screen("on")
    remind(vm, "Marker")  # the manager has then sent again whatever it would
    expected = ["Dentist", "From a script", "From an app", "From the system", "Marker"]
    assert everything(vm) == expected
    assert all(event["unread"] for event in vm.events())
