"""A real Sway with no screen, the size of the board's panel."""

import json

from .session import Daemon, wait_for

HEADLESS = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}


class Sway(Daemon):
    """Processes that the lab starts afterwards find it through their environment.

    It is Debian 13's Sway 1.10. With `old` it is the system's own, which on Debian 12 is 1.7.
    """

    def __init__(self, lab, *, size="568x1232", config="", backend=HEADLESS, old=False):
        self.lab = lab
        self.program = "sway" if old else "recent-sway"
        self.backend = backend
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

    def focused(self):
        return next((c["id"] for c in self.containers() if c["focused"]), None)
