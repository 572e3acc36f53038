"""A real Sway with no screen, the size of the board's panel."""

import json
import os
import re
import signal
import tempfile
from pathlib import Path

from .session import Daemon, wait_for

HEADLESS = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}
LOCK, APP = (0x10, 0x20, 0x30), (0x20, 0x60, 0x20)


class Sway(Daemon):
    """Processes that the lab starts afterwards find it through their environment.

    It is Debian 13's Sway 1.10. With `old` it is the system's own, which on Debian 12 is 1.7.
    """

    def __init__(self, lab, *, size="568x1232", config="", backend=HEADLESS, old=False):
        self.lab = lab
        self.program = "sway" if old else "recent-sway"
        self.backend = backend
        self._has_recorder = False
        self.config = lab.write(
            "sway.conf", f"output * resolution {size}\nxwayland disable\nswaybg_command -\n{config}"
        )
        self.start()

    def start(self):
        for name in ("SWAYSOCK", "WAYLAND_DISPLAY"):
            self.lab.env.pop(name, None)
        self.process = self.lab.spawn(
            self.program, "--config", self.config, env=self.backend, log="sway"
        )
        socket = wait_for(
            lambda: next(self.lab.runtime.glob(f"sway-ipc.*.{self.process.pid}.sock"), None), "Sway"
        )
        self.lab.env |= {"SWAYSOCK": str(socket), "WAYLAND_DISPLAY": "wayland-1"}
        wait_for(lambda: self.lab.run("swaymsg", "nop", check=False).returncode == 0, "Sway's IPC")

    def command(self, text):
        self.lab.run("swaymsg", "--", text)

    def query(self, kind):
        return json.loads(self.lab.run("swaymsg", "--raw", "--type", kind).stdout)

    def containers(self):
        found = [self.query("get_tree")]
        for node in found:
            found += node["nodes"] + node["floating_nodes"]
        return found

    def open_window(self, app_id, *command):
        """Open a terminal and return its container id."""
        self.lab.spawn("foot", "--app-id", app_id, *(command or ("sleep", "infinity")))
        return wait_for(
            lambda: next((c["id"] for c in self.containers() if c.get("app_id") == app_id), None),
            f"the window {app_id}",
        )

    def open_recorder(self):
        """Open a terminal of the colour APP. Returns the file that gets its keys and clicks."""
        heard = self.lab.write("heard", "")
        colour, clicks = rf"\033]11;#{bytes(APP).hex()}\007", r"\033[?1000h\033[?1006h"
        script = f"stty -icanon -echo; printf '{colour}{clicks}'; echo >{heard}.ready; cat >{heard}"
        self.command("gaps outer 4; gaps outer all set 4")
        self._has_recorder = True
        self.open_window("recorder", "sh", "-c", script)
        wait_for((self.lab.root / "heard.ready").exists, "the terminal")
        return heard

    def power(self, state):
        """Switch every output "on" or "off", as swayidle does."""
        if state == "off" and self._has_recorder:
            # Sway 1.10 uses freed memory if an app's own cursor is on an output that goes off.
            self.command("seat - cursor set 0 200")
        self.command(f"output * dpms {state}")

    def is_lit(self):
        return any(output["dpms"] for output in self.query("get_outputs"))

    def focused(self):
        return next((c["id"] for c in self.containers() if c["focused"]), None)


def type_and_stay(lab, *arguments):
    """Run wtype, and leave its keyboard plugged in.

    swaylock aborts if it meets a keyboard when the last one to have typed is gone.
    """
    descriptor, trace = tempfile.mkstemp(dir=lab.root)
    ending = "-M", "shift", "-m", "shift", "-s", "2000000"
    lab.spawn("wtype", *arguments, *ending, env={"WAYLAND_DEBUG": "client"}, stderr=descriptor)
    os.close(descriptor)
    wait_for(lambda: re.search(r"(?s)\.modifiers\(.*\.done\(", Path(trace).read_text()), "wtype")


class Locker:
    """A real swaylock, which fills the screen with LOCK. The session is locked once it is made."""

    def __init__(self, lab):
        self.lab = lab
        type_and_stay(lab)
        self.process = lab.spawn("swaylock", "--color", bytes(LOCK).hex(), "--no-unlock-indicator")
        wait_for(self._is_ready, "swaylock")

    def unlock(self):
        assert self.process.poll() is None, self.lab.log("swaylock")
        self.process.send_signal(signal.SIGUSR1)
        assert self.process.wait(30) == 0

    def _is_ready(self):
        """It catches SIGUSR1 only once the compositor has confirmed the lock."""
        assert self.process.poll() is None
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16) >> (signal.SIGUSR1 - 1) & 1
