"""`k230-notifications setup`. tests/vm/test_install.py runs its units under a real systemd."""

import os
import re
import signal
import sys
from pathlib import Path

import pytest

from tools.lab import Sway, wait_for
from tools.lab.app import NAME
from tools.lab.shade import drawn

PROGRAMS = Path(sys.executable).parent


def setup(lab, *options, check=True):
    only_ours = {"XDG_DATA_DIRS": str(lab.root / "usr/share")}
    return lab.run("k230-notifications", "setup", *options, env=only_ours, check=check)


def files(lab):
    found = [path for folder in (".config", ".local") for path in (lab.root / folder).rglob("*")]
    return {path.name: path for path in found if path.is_file() and "dbus-1" not in str(path)}


def test_it_writes_units_that_systemd_accepts_with_whole_paths_and_no_sandbox(lab):
    told = setup(lab).stdout
    units = files(lab)
    assert sorted(units) == [
        *("k230-notifications.service", "k230-notifications.target"),
        *("k230-push-agent.service", "k230-push-agent.socket"),
        *("k230-shade.service", "k230-triggers.service"),
    ]
    assert all(f"Wrote {path}" in told for path in units.values())
    broker = units["k230-notifications.service"].read_text()
    assert f"ExecStart={PROGRAMS}/k230-notifications serve --dbus\n" in broker
    assert "After=k230-notifications.service\n" in units["k230-shade.service"].read_text()
    assert not re.search("Protect|Capabilit", "".join(path.read_text() for path in units.values()))
    complaints = lab.run("systemd-analyze", "--user", "verify", *units.values()).stderr
    # systemd before 254 knows no growing delay between restarts, and ignores it.
    assert [line for line in complaints.splitlines() if "'Restart" not in line] == []


def test_the_bus_starts_the_broker_from_its_activation_file(lab, bus, request):
    setup(lab)
    lab.run("notify-send", "Hello")
    pid = bus.pid_of(NAME)
    request.addfinalizer(lambda: os.kill(pid, signal.SIGKILL))
    assert '"Hello"' in lab.run("k230-notifications", "history").stdout


def test_without_systemd_its_lines_for_sway_run_every_part(lab, bus, request):
    lines = re.findall(r"^(?:exec /|bindsym |focus_on).*", setup(lab).stdout, re.MULTILINE)
    assert sum(line.startswith("exec") for line in lines) == 4
    # Sway detaches what it starts, so each program notes its process id for the test to end it.
    pids = lab.root / "pids"
    noted = [re.sub("^exec ", f"exec echo $$$$ >>{pids} && exec ", line) for line in lines]
    request.addfinalizer(lambda: [end(int(pid)) for pid in pids.read_text().split()])
    Sway(lab, config="\n".join(["set $mod Mod4", *noted]))
    wait_for(lambda: lab.run("k230-notifications", "doctor", check=False).returncode == 0, "all")
    lab.run("k230-triggers", "remind", "--in", "1s", "Tea")
    wait_for(lambda: '"Tea"' in lab.run("k230-notifications", "history").stdout, "the reminder")
    lab.run("notify-send", "Hello")
    drawn(lab)


def end(pid):
    if Path(f"/proc/{pid}").exists():
        os.kill(pid, signal.SIGKILL)


def test_it_names_a_competing_server_and_how_to_remove_it(lab):
    text = f"[D-BUS Service]\nName={NAME}\nExec=/usr/bin/mako\nSystemdService=mako.service\n"
    file = lab.write("usr/share/dbus-1/services/fr.emersion.mako.service", text)
    told = setup(lab).stdout
    assert "mako is a notification server too" in told
    assert str(file) in told and "mask --now mako.service" in told


def test_removal_leaves_only_the_owners_files(lab):
    own = [
        lab.write(".config/k230-notifications/broker.toml", "show_previews = true\n"),
        lab.write(".config/systemd/user/k230-backup.service", "[Service]\n"),
    ]
    setup(lab)
    setup(lab)
    assert "Removed" in setup(lab, "--remove").stdout
    assert sorted(path for path in lab.root.glob(".*/**/*") if path.is_file()) == own
    assert setup(lab, "--remove").stdout == "There is nothing to remove.\n"


def test_a_unit_of_the_owners_is_never_overwritten(lab):
    own = lab.write(".config/systemd/user/k230-shade.service", "[Service]\n")
    refused = setup(lab, check=False)
    assert refused.returncode == 1 and str(own) in refused.stderr
    assert list(files(lab).values()) == [own] and own.read_text() == "[Service]\n"


@pytest.mark.parametrize("folder", ["my programs", "100%"])
def test_only_installed_parts_get_units_wherever_they_are_installed(lab, folder):
    for name in ("k230-notifications", "k230-triggers"):
        lab.write(f"{folder}/{name}", (PROGRAMS / name).read_text()).chmod(0o755)
    told = lab.run(lab.root / folder / "k230-notifications", "setup").stdout
    assert "Left out k230-shade" in told and "Left out k230-push-agent" in told
    assert len(files(lab)) == 3
    # It fails if the program that a unit names is not there.
    lab.run("systemd-analyze", "--user", "verify", *files(lab).values())
