"""A Sway that logs each request with its time, so that no client pays for being watched."""

import re
import time

from tools.lab import Sway
from tools.lab.sway import HEADLESS

_ATTACH = re.compile(rb"^\[ *(\d+)\.(\d{3})\].* wl_surface[@#]\d+\.attach\(wl_buffer", re.MULTILINE)
_WRAP = 2**32  # libwayland prints microseconds of the real-time clock, in 32 bits


class Compositor(Sway):
    def __init__(self, lab):
        super().__init__(lab, backend=HEADLESS | {"WAYLAND_DEBUG": "server"})
        self._log = (lab.root / "sway.log").open("rb")

    def settle(self, seconds=0.15):
        """Wait until nobody has drawn for a while."""
        self._log.read()
        while time.sleep(seconds) or _ATTACH.search(self._log.read()):
            pass

    def time_to_pixels(self, cause, pause=0.03):
        """Seconds from the cause to the next buffer that any client attaches."""
        self._log.read()
        began, seen = time.time_ns() // 1000, b""
        cause()
        for _ in range(round(30 / pause)):
            time.sleep(pause)  # long, so as to leave the processors to the others
            seen += self._log.read()
            if match := _ATTACH.search(seen):
                return (int(match[1] + match[2]) - began) % _WRAP / 1e6
        raise AssertionError("nothing was drawn")
