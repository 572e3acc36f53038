import io
import wave
from pathlib import Path

import pytest

from tools.lab import Broker, wait_for
from tools.lab.session import Daemon
from tools.lab.speaker import Speaker

FEEDBACK = "org.sigxcpu.Feedback"
LEDS = """\
P: /devices/platform/leds/k230::kbd_backlight
E: SUBSYSTEM=leds
A: brightness=0
A: max_brightness=255

P: /devices/platform/leds/blue:status
E: SUBSYSTEM=leds
E: FEEDBACKD_TYPE=led
A: brightness=0
A: max_brightness=1
A: pattern=
A: repeat=0
"""


class Feedbackd(Daemon):
    def __init__(self, lab, bus, leds):
        self.lab, self.bus = lab, bus
        self.pattern = leds / "blue:status/pattern"
        self.start()

    def start(self):
        environment = {"GSETTINGS_BACKEND": "memory", "G_MESSAGES_DEBUG": "all"}
        self.process = self.lab.spawn("/usr/libexec/feedbackd", env=environment)
        wait_for(lambda: self.bus.has_owner(FEEDBACK), "feedbackd")

    def set_profile(self, profile):
        call = (
            f"--dest={FEEDBACK}",
            "/org/sigxcpu/Feedback",
            "org.freedesktop.DBus.Properties.Set",
        )
        arguments = (f"string:{FEEDBACK}", "string:Profile", f"variant:string:{profile}")
        self.lab.run("dbus-send", "--print-reply", *call, *arguments)

    def await_event(self, event):
        wait_for(lambda: f"Event '{event}'" in self.lab.log("feedbackd"), event)

    def await_blinking(self):
        wait_for(self.pattern.read_text, "the LED to blink")


@pytest.fixture
def feedbackd(lab, bus, speaker, leds):
    return Feedbackd(lab, bus, leds)


class CueingBroker(Broker):
    def report(self):
        """Return whether each cue works. The check plays silence, so earlier sounds start first."""
        return {
            each["cue"]: (each["works"], each["detail"]) for each in self.request("inspect")["cues"]
        }

    def notify(self, *options):
        self.lab.run("notify-send", *options, "Hello")

    def offers_sound(self):
        name = "org.freedesktop.Notifications"
        call = (f"--dest={name}", "/org/freedesktop/Notifications", f"{name}.GetCapabilities")
        return '"sound"' in self.lab.run("dbus-send", "--print-reply", *call).stdout


@pytest.fixture
def start(lab, bus, pins):
    def start(config=""):
        broker = CueingBroker(lab, pins=pins, config=config, dbus=True)
        bus.wait_for_server()
        return broker

    yield start
    assert "Traceback" not in lab.log("broker")


@pytest.fixture
def speaker(lab):
    return Speaker(lab)


@pytest.fixture
def leds(lab):
    """The folder that processes started afterwards take for /sys/class/leds."""
    devices = lab.write("leds.umockdev", LEDS)
    stay = "printenv UMOCKDEV_DIR; exec sleep infinity"
    lab.spawn(
        "umockdev-run", "--device", devices, "--", "sh", "-c", stay, env={"TMPDIR": str(lab.root)}
    )
    testbed = wait_for(lambda: lab.log("umockdev-run").strip(), "umockdev")
    lab.env |= {"UMOCKDEV_DIR": testbed, "LD_PRELOAD": "libumockdev-preload.so.0"}
    return Path(testbed, "sys/class/leds")


@pytest.fixture
def tone(lab):
    """Writes a WAV file of a square wave."""

    def write(name, *, rate=11025, seconds=0.1):
        content = io.BytesIO()
        with wave.open(content, "wb") as file:
            file.setparams((1, 1, rate, 0, "NONE", ""))
            file.writeframes((b"\x40" * 10 + b"\xc0" * 10) * int(rate * seconds / 20))
        return lab.write(name, content.getvalue())

    return write
