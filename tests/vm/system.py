"""The files that turn the Debian image into the handheld: this checkout and its units."""

import io
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
SHIPPED = {
    file.stem: tomllib.loads(file.read_text())
    for file in CHECKOUT.glob("src/k230_notifications/units/*")
}
COMMON = SHIPPED.pop("common")
BOARD = tomllib.loads((CHECKOUT / "board/session.toml").read_text())

PACKAGE = "/root/k230-notifications.deb"
SWAY_LINE = "/etc/sway/k230-notifications.conf"
CONFIG = "/etc/k230-notifications"
UNITS = "/etc/systemd/system"
BUS_NAME = "org.freedesktop.Notifications"
SOCKET = "/run/shell-notifications/events.sock"
LED = "input0::scrolllock"
SESSION = {
    "XDG_RUNTIME_DIR": BOARD["session"]["runtimeDirectory"],
    "SWAYSOCK": BOARD["session"]["swaySocket"],
    "WAYLAND_DISPLAY": BOARD["session"]["waylandDisplay"],
    "DBUS_SESSION_BUS_ADDRESS": BOARD["session"]["busAddress"],
}
# What the modules' default options add to each command.
CHOSEN_ARGUMENTS = {
    "k230-notifications": ["--trusted", f"{CONFIG}/trusted.json", "--dbus"],
    "k230-push-relay": ["--listen", "127.0.0.1:8230"],
}


def archive(files):
    """A tar archive of these paths and contents, to unpack at the guest's root."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for path, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            entry = tarfile.TarInfo(path.lstrip("/"))
            entry.size = len(data)
            entry.mode = 0o755 if "/bin/" in path else 0o644
            tar.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def trust_file(extra=None):
    """The pins of the shipped units, and any others."""
    pins = {f"unit:{name}.service": unit["pin"] for name, unit in SHIPPED.items() if "pin" in unit}
    return json.dumps(pins | (extra or {}))


def package():
    """What `make deb` builds, and its bytecode, which the guest would take minutes to compile."""
    with tempfile.TemporaryDirectory() as scratch:
        build = [sys.executable, CHECKOUT / "packaging/deb.py", scratch]
        deb, root = Path(subprocess.check_output(build, text=True).strip()), Path(scratch, "root")
        subprocess.run(["dpkg-deb", "--extract", deb, root], check=True)
        _compile(root / "usr/lib/python3", "-s", root, "-p", "/")
        bytecode = {f"/{file.relative_to(root)}": file.read_bytes() for file in root.rglob("*.pyc")}
        return {PACKAGE: deb.read_bytes(), **bytecode}


def _compile(folder, *options):
    """With the guest's version of Python, but on this processor."""
    python = Path(os.environ["K230_CACHE"], "python3.13/python3.13")
    subprocess.run([python, "-I", "-m", "compileall", "-q", *options, folder], check=True)


def release(source, prefix):
    """What pip installs from a release's tree, by its path in the guest."""
    files = {}
    with tempfile.TemporaryDirectory() as target:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", target]
        subprocess.run(
            [*pip, "--no-deps", "--no-build-isolation", "--no-compile", source], check=True
        )
        _compile(target, "--invalidation-mode=unchecked-hash")
        for file in filter(Path.is_file, Path(target).rglob("*")):
            path, content = file.relative_to(target), file.read_bytes()
            if path.parts[0] == "bin":
                content = b"#!/usr/bin/python3\n" + content.partition(b"\n")[2]
            # Python looks for modules beside a program first.
            folder = prefix if path.parts[0] in ("bin", "share") else f"{prefix}/bin"
            files[f"{folder}/{path}"] = content
    return files


def units():
    """The text of each unit, by name."""
    texts = {}
    for name, unit in SHIPPED.items():
        command = [name, *unit["arguments"], *CHOSEN_ARGUMENTS.get(name, [])]
        texts[name] = _unit(unit, command, _settings_of(unit), SESSION)
        if unit.get("reloads"):
            texts[name] += "ExecReload=kill -HUP $MAINPID\n"
    texts["k230-shade"] += f"[Unit]\nAfter={BOARD['session']['compositorUnit']}\n"

    # Sway takes WAYLAND_DISPLAY for a parent to nest in.
    outside = {name: value for name, value in SESSION.items() if name != "WAYLAND_DISPLAY"}
    for name, unit in BOARD["units"].items():
        texts[name] = _unit(unit, [unit["program"], *unit["arguments"]], unit["service"], outside)
    texts["shell"] += "Environment=WLR_BACKENDS=headless,libinput\nSupplementaryGroups=video\n"
    return texts


def sockets():
    """The text of each socket unit, by name."""
    return {
        name: section("Install", {"WantedBy": "sockets.target"})
        + section("Socket", {"SocketUser": BOARD["user"]} | unit["socket"])
        for name, unit in SHIPPED.items()
        if "socket" in unit
    }


def section(title, settings):
    lines = [f"[{title}]"]
    for key, values in settings.items():
        for value in values if isinstance(values, list) else [values]:
            lines.append(f"{key}={str(value).lower() if isinstance(value, bool) else value}")
    return "\n".join(lines) + "\n"


def _settings_of(unit):
    return COMMON["sandbox"] | unit.get("sandbox", {}) | COMMON["service"] | unit.get("service", {})


def _unit(unit, command, settings, environment):
    socket = [f"{command[0]}.socket"] if "socket" in unit else []
    about = {"Description": unit["description"], "StartLimitIntervalSec": 0}
    order = {"Requires": socket, "After": unit.get("after", []) + socket}
    service = {"User": BOARD["user"], "ExecStart": " ".join(command)} | settings
    return (
        section("Install", {"WantedBy": "multi-user.target"})
        + section("Unit", about | order)
        + section("Service", service)
        + "".join(f"Environment={name}={value}\n" for name, value in environment.items())
    )


def _rules(name):
    """As modules/handheld/cues.nix fills them in."""
    values = {"user": BOARD["user"], "led": LED, "chown": "/usr/bin/chown"}
    return re.sub(
        r"@(\w+)@", lambda name: values[name[1]], (CHECKOUT / "modules" / name).read_text()
    )


def settings():
    """The units, and the rest of what the modules would put in /etc."""
    activation = (CHECKOUT / "modules/bus-activation.service").read_text()
    buses = [unit["bus"] for unit in SHIPPED.values() if "bus" in unit]
    return {
        **{f"{UNITS}/{name}.service": text for name, text in units().items()},
        **{f"{UNITS}/{name}.socket": text for name, text in sockets().items()},
        f"{CONFIG}/trusted.json": trust_file(),
        "/etc/udev/rules.d/90-led.rules": _rules("cues-led.rules"),
        "/etc/polkit-1/rules.d/10-sleep.rules": _rules("cues-sleep.rules"),
        # Like the board, the machine has no keyboard. QEMU's is there only for its LEDs.
        "/etc/udev/rules.d/90-no-keyboard.rules": (
            'ATTRS{name}=="QEMU Virtio Keyboard", ENV{LIBINPUT_IGNORE_DEVICE}="1"\n'
        ),
        "/etc/sway/config": (CHECKOUT / "board/sway.conf").read_text(),
        "/etc/locale.conf": "LANG=C.UTF-8\n",
        "/etc/hosts": "127.0.0.1 localhost\n",
        "/etc/sysusers.d/relay.conf": "u k230-push-relay\n",
        # The machine has no virtual terminal for the seat to follow.
        f"{UNITS}/seatd.service.d/no-vt.conf": "[Service]\nEnvironment=SEATD_VTBOUND=0\n",
        **{
            f"/usr/local/share/dbus-1/services/{bus['file']}": activation.replace(
                "@name@", bus["name"]
            )
            for bus in buses
        },
    }
