"""Serves a umockdev testbed: each line of input is a call, as JSON. Run under umockdev-wrapper."""

import json
import sys

import gi

gi.require_version("UMockdev", "1.0")
from gi.repository import UMockdev  # noqa: E402

testbed = UMockdev.Testbed.new()
for line in sys.stdin:
    method, *arguments = json.loads(line)
    print(json.dumps(getattr(testbed, method)(*arguments)), flush=True)
