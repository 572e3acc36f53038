"""Made-up hardware, which umockdev shows to the real libudev."""

import json
import subprocess
import sys
from pathlib import Path

from tools.lab import wait_for
from tools.lab.triggers import Triggers

# A plugin that appends a dot to a file whenever the service checks the power supplies.
WITNESS = """
from pathlib import Path
from k230_notifications.triggers import Content, Device, NotificationType

class Witness(NotificationType):
    id = "witness"
    trigger = Device("power_supply")

    def should_fire(self, context):
        with open(Path.home() / "looks", "a") as looks:
            looks.write(".")

    def content(self, context): ...
"""


class Board:
    def __init__(self, lab):
        self.lab = lab
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        script = Path(__file__).with_name("testbed.py")
        self._testbed = lab.spawn(
            "umockdev-wrapper", sys.executable, script, env={"TMPDIR": str(lab.root)}, **pipes
        )
        self._looks = lab.write("looks", "")

    def call(self, *words):
        print(json.dumps(words), file=self._testbed.stdin, flush=True)
        return json.loads(self._testbed.stdout.readline())

    def add(self, subsystem, name, properties=(), **attributes):
        flat = [str(word) for pair in attributes.items() for word in pair]
        return self.call("add_device", subsystem, name, None, flat, list(properties))

    def start(self, sensors, config=""):
        env = {"UMOCKDEV_DIR": self.call("get_root_dir")}
        self.triggers = Triggers(
            self.lab, config, sensors=sensors, prefix=["umockdev-wrapper"], env=env, start=False
        )
        self.triggers.plugin("witness", WITNESS)
        self.triggers.start()
        self._settle(0)

    def add_power(self, percent):
        gauge = {"type": "Battery", "present": 1, "status": "Full", "current_now": -200000}
        self.gauge = self.add("power_supply", "bq27220-0", capacity=percent, **gauge)
        self.charger = self.add("power_supply", "bq25890-charger-0", type="USB", online=0)

    def power(self, percent=None, online=None, flaps=0):
        looks = self._looks.stat().st_size
        if percent is not None:
            self.set(self.gauge, capacity=percent)
        for state in [*[1, 0] * flaps, *([] if online is None else [online])]:
            self.set(self.charger, online=state)
        self._settle(looks)

    def set(self, device, **attributes):
        for name, value in attributes.items():
            self.call("set_attribute", device, name, str(value))
        self.call("uevent", device, "change")

    def _settle(self, looks):
        wait_for(lambda: self._looks.stat().st_size > looks, "the manager to look")
        self.triggers.settle()
