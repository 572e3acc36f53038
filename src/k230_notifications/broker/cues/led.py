"""An LED of the kernel's LED class."""

import logging
import os
from pathlib import Path

LEDS = "/sys/class/leds"

log = logging.getLogger(__name__)


class Led:
    def __init__(self, name: str) -> None:
        self.name = name
        self._brightness = Path(LEDS, name, "brightness")
        self._complained = False

    def switch(self, *, on: bool) -> None:
        try:
            level = self._brightness.with_name("max_brightness").read_text() if on else "0\n"
            self._brightness.write_text(level)
        except OSError as error:
            if on and not self._complained:
                log.warning("no light: %s", self.problem() or error)
                self._complained = True

    def problem(self) -> str | None:
        if not self._brightness.exists():
            others = ", ".join(sorted(os.listdir(LEDS))) if os.path.isdir(LEDS) else ""
            return f"there is no LED {self.name}; this device has {others or 'none'}"
        if not os.access(self._brightness, os.W_OK):
            return f"the broker may not write {self._brightness}; give it to the broker's user"
        return None
