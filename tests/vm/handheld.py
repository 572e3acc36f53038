"""The test machine with the project installed and the board's session running."""

import base64
import functools
import gzip
import json
import os
import re
from pathlib import Path

from . import system
from .machine import Machine
from .touchscreen import Touchscreen

BROKER = "k230-notifications"
SESSION_UNITS = ("shell", "shell-session-bus", BROKER)
UDEV_RULES_MATCH = ("--subsystem-match=leds", "--subsystem-match=input")


class Handheld(Machine):
    def install(self):
        self.unpack(system.package() | system.settings())
        self.run("dpkg", "--install", system.PACKAGE, timeout=900)
        # The board has system units, and no `systemd --user` for this line to speak to.
        self.run("mv", "/etc/sway/config.d/k230-notifications.conf", system.SWAY_LINE)
        self.run("systemd-sysusers")
        self.run("udevadm", "control", "--reload")
        self.run("udevadm", "trigger", "--action=add", "--settle", *UDEV_RULES_MATCH)
        self.systemctl("enable", *SESSION_UNITS)
        self.systemctl("restart", "seatd")
        self._await_session()

    def unpack(self, files):
        self.run("tar", "--extract", "--gzip", "--directory=/", input=system.archive(files))

    def reboot(self):
        """Enabled units start again; Sway, the bus and the broker are up when this returns."""
        super().reboot()
        vars(self).pop("touch", None)
        self._await_session()

    @functools.cached_property
    def touch(self):
        return Touchscreen(self)

    def run(self, *command, user="root", **options):
        """Any user but root gets the session's environment."""
        if user != "root":
            login = {"HOME": f"/home/{user}", "USER": user, "LOGNAME": user, "LANG": "C.UTF-8"}
            environment = system.SESSION | login
            command = (
                *("setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups", "env"),
                *(f"{name}={value}" for name, value in environment.items()),
                *command,
            )
        return super().run(*command, **options)

    def spawn(self, unit, *command, user="shell"):
        """Start a command in the background, as a unit of that name."""
        environment = [f"--setenv={name}={value}" for name, value in system.SESSION.items()]
        options = (f"--unit={unit}", f"--uid={user}", "--collect", *environment)
        self.run("systemd-run", *options, *command)

    def systemctl(self, *arguments):
        return self.run("systemctl", *arguments).stdout.strip()

    def start_postgresql(self):
        """Returns its unit. It is left out of the boot, which it would slow."""
        self.systemctl("start", unit := "postgresql@17-main")
        return unit

    def pid(self, unit):
        return int(self.systemctl("show", "--property=MainPID", "--value", unit))

    def status(self, unit):
        """What the kernel says of its main process."""
        return self.run("cat", f"/proc/{self.pid(unit)}/status").stdout

    def exposure(self, unit):
        report = self.run("systemd-analyze", "security", unit).stdout
        return float(re.search(r"Overall exposure level .*: ([\d.]+)", report)[1])

    def uptime(self):
        return float(self.run("cat", "/proc/uptime").stdout.split()[0])

    def time_of_day(self):
        """Such as "07:00", by the machine's own clock."""
        return self.run("date", "+%H:%M").stdout.strip()

    def log(self, unit):
        return self.run("journalctl", "--output=cat", f"--unit={unit}").stdout

    def configure(self, name, text):
        self.write(f"{system.CONFIG}/{name}", text)

    def override(self, unit, text):
        """Add a drop-in to a unit. It counts from the unit's next start."""
        self.write(f"/etc/systemd/system/{unit}.service.d/test.conf", text)
        self.systemctl("daemon-reload")

    def request(self, operation, *, user="shell", via=("socat",), **fields):
        """One request to the broker. `via` is socat, a copy of it, or a command that ends in it."""
        line = json.dumps({"operation": operation, **fields}) + "\n"
        address = f"UNIX-CONNECT:{system.SOCKET}"
        return json.loads(self.run(*via, "-t60", "-", address, user=user, input=line).stdout)

    def state(self):
        return self.request("history", full=True)

    def events(self):
        return self.state()["events"]

    def event(self, summary, timeout=180):
        """Wait for the event with this summary."""
        return self.wait_for(
            lambda: next((e for e in self.events() if e["summary"] == summary), None),
            f"the event {summary!r}",
            timeout,
        )

    def sway(self, *arguments):
        return json.loads(self.run("swaymsg", "--raw", *arguments, user="shell").stdout)

    def switch_screen(self, power):
        """As swayidle does. Returns when the broker has noticed."""
        self.sway(f"output * power {power}")
        self.wait_for(
            lambda: bool(self.state()["away"]) == (power == "off"), "the broker to notice"
        )

    def is_lit(self):
        return any(output["power"] for output in self.sway("--type", "get_outputs"))

    def containers(self):
        found = [self.sway("--type", "get_tree")]
        for node in found:
            found += node["nodes"] + node["floating_nodes"]
        return found

    def open_window(self, app_id):
        """Open a terminal and return its container id."""
        self.sway(f"exec foot --app-id {app_id} sleep infinity")
        return self.wait_for(
            lambda: next((c["id"] for c in self.containers() if c.get("app_id") == app_id), None),
            f"the window {app_id}",
        )

    def focused(self):
        return next((c["id"] for c in self.containers() if c["focused"]), None)

    def screenshot(self, name):
        """Save the screen in the output folder, and return the file's path."""
        self.run("grim", "/tmp/screen.png", user="shell", timeout=60)
        path = Path(os.environ["K230_OUTPUT"], name)
        path.write_bytes(self.read("/tmp/screen.png"))
        return path

    def portable_pixmap(self):
        packed = self.run("sh", "-c", "grim -t ppm - | gzip -1 | base64", user="shell").stdout
        return gzip.decompress(base64.b64decode(packed))

    def _await_session(self):
        self.systemctl("start", *SESSION_UNITS)
        self.wait_for(
            lambda: self.run("swaymsg", "nop", user="shell", check=False).returncode == 0, "Sway"
        )
