"""deb.py FOLDER: builds a package for Debian 13, on Debian's own libraries, and prints its path."""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from k230_notifications import __version__
from k230_notifications.cli import user_units

HERE = Path(__file__).resolve().parent
PROJECT = tomllib.loads((HERE.parent / "pyproject.toml").read_text())["project"]
NAME = PROJECT["name"]
SWAY_FILE = f"etc/sway/config.d/{NAME}.conf"

# The relay runs on a server, so a device need not have these.
RELAY_NEEDS = "aiohttp asyncio-dgram asyncpg prometheus-client py-vapid"


def installed_by_pip(scratch):
    """The wheel's files, by their paths in the package."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", scratch]
    options = ["--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run([*pip, *options, HERE.parent], check=True)
    for file in filter(Path.is_file, scratch.rglob("*")):
        path, content = file.relative_to(scratch), file.read_bytes()
        if path.parts[0] == "bin":
            yield f"usr/{path}", b"#!/usr/bin/python3\n" + content.partition(b"\n")[2]
        elif path.parts[0] == "share":
            yield f"usr/{path}".replace("zsh/site-functions", "zsh/vendor-completions"), content
        elif path.name not in ("RECORD", "INSTALLER", "REQUESTED", "direct_url.json"):
            yield f"usr/lib/python3/dist-packages/{path}", content


def session_files():
    """What `setup` would write for each user, and the line that starts it under Sway."""
    parts, programs = list(user_units.PARTS), Path("/usr/bin")
    for folder, files in (
        ("usr/lib/systemd/user", user_units.systemd_files(parts, programs, "%S")),
        ("usr/share/dbus-1/services", user_units.bus_files(parts, programs)),
    ):
        for name, text in files.items():
            yield f"{folder}/{name}", text.removeprefix(user_units.HEADER)
    yield SWAY_FILE, f"{user_units.SWAY_LINE}\n"


def control_files():
    lines = (HERE / "debian-packages.txt").read_text().splitlines()
    fields = {
        "Package": NAME,
        "Version": __version__,
        "Architecture": "all",
        "Maintainer": f"The {NAME} project",
        "Section": "x11",
        "Priority": "optional",
        "Depends": ", ".join(["python3 (>= 3.11)", *(x for x in lines if not x.startswith("#"))]),
        "Suggests": ", ".join(f"python3-{library}" for library in RELAY_NEEDS.split()),
        "Provides": "notification-daemon",
        "Description": PROJECT["description"],
    }
    yield "DEBIAN/control", "".join(f"{name}: {value}\n" for name, value in fields.items())
    yield "DEBIAN/conffiles", f"/{SWAY_FILE}\n"
    yield "DEBIAN/postinst", f'#!/bin/sh -e\n[ "$1" != configure ] || py3compile -p {NAME}\n'
    yield "DEBIAN/prerm", f"#!/bin/sh -e\npy3clean -p {NAME}\n"
    yield f"usr/share/doc/{NAME}/copyright", (HERE.parent / "LICENSE").read_text()


def build(folder):
    package = Path(folder, f"{NAME}_{__version__}_all.deb")
    package.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "root")
        files = [*installed_by_pip(Path(scratch, "pip")), *session_files(), *control_files()]
        for name, content in files:
            data = content if isinstance(content, bytes) else content.encode()
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(data)
            (root / name).chmod(0o755 if data.startswith(b"#!") else 0o644)
        subprocess.run(["chmod", "-R", "a+rX", root], check=True)
        command = ["dpkg-deb", "--root-owner-group", "-Zgzip", "--build", root, package]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return package


if __name__ == "__main__":
    print(build(sys.argv[1]))
