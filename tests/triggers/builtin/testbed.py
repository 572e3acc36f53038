"""Serves a umockdev testbed: each line of input is a call, as JSON. Run under umockdev-wrapper."""

import json
import sys

import gi

from k230_notifications.triggers.builtin.power import read_power
from k230_notifications.triggers.builtin.temperature import read_zones

gi.require_version("UMockdev", "1.0")
from gi.repository import UMockdev  # noqa: E402

testbed = UMockdev.Testbed.new()
readings = {"read_power": read_power, "read_zones": lambda: list(read_zones())}
for line in sys.stdin:
    method, *arguments = json.loads(line)
    function = readings.get(method) or getattr(testbed, method)
    print(json.dumps(function(*arguments)), flush=True)
