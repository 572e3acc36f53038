"""A real PulseAudio whose only output is a null sink. Its log says what was played."""

import re
from pathlib import Path

from .session import wait_for

COMMAND = (
    *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--log-target=stderr"),
    *("--log-level=info", "--realtime=no", "--high-priority=no", "--resample-method=trivial"),
    *("--load=module-native-protocol-unix", "--load=module-null-sink norewinds=1"),
)
_DOCTORS_SILENCE = 8000  # its rate in Hz


def sounds_in(log):
    """The name of each sound that began. A sender's own file has none, so it goes by its rate."""
    streams = re.findall(r'Created input \d+ "(.*)" on null with sample spec .* (\d+)Hz', log)
    return [
        f"{rate} Hz" if name.startswith("/dev/fd/") else Path(name).stem
        for name, rate in streams
        if int(rate) != _DOCTORS_SILENCE
    ]


def is_playing(log):
    return log.count("Created input") > log.count("Freeing input")


class Speaker:
    def __init__(self, lab):
        self.lab = lab
        self.process = lab.spawn(*COMMAND)
        wait_for(lambda: "Daemon startup complete" in lab.log("pulseaudio"), "PulseAudio")

    def heard(self):
        return sounds_in(self.lab.log("pulseaudio"))

    def await_sounds(self, count):
        wait_for(lambda: len(self.heard()) >= count, f"{count} sounds")
        return self.heard()

    def is_playing(self):
        return is_playing(self.lab.log("pulseaudio"))

    def await_quiet(self, timeout=30):
        wait_for(lambda: not self.is_playing(), "the sound to end", timeout)
