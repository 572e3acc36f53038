"""Taking the socket, and leaving it."""

import os
import socket
import stat
import sys
from pathlib import Path

import pytest

from k230_notifications.wire.client import Client
from tools.lab import Broker, wait_for


def refusal(lab, *options):
    result = lab.run("k230-notifications", "serve", *options, check=False)
    assert result.returncode == 1 and result.stderr.count("\n") == 1, result.stderr
    return result.stderr


@pytest.fixture
def path(lab):
    path = Path(lab.socket)
    path.parent.mkdir(mode=0o700)
    return path


def test_everything_it_makes_is_private(lab):
    lab.spawn("k230-notifications", "serve", umask=0)
    wait_for(lambda: "listening" in lab.log("k230-notifications"))
    folder = Path(lab.socket).parent
    for each in [folder, *folder.iterdir()]:
        assert stat.S_IMODE(each.lstat().st_mode) == (0o700 if each.is_dir() else 0o600), each


def test_it_signals_readiness_and_stops_cleanly(lab):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(lab.root / "notify"))
        systemd.settimeout(60)
        env = {"NOTIFY_SOCKET": systemd.getsockname()}
        process = lab.spawn("k230-notifications", "serve", "--dbus", env=env)
        assert systemd.recv(100) == b"READY=1"
    states = Client(lab.socket).watch()
    assert next(states)["count"] == 0
    process.terminate()
    assert process.wait(30) == 0
    assert not os.path.lexists(lab.socket)
    assert "Traceback" not in lab.log("k230-notifications")


def test_it_listens_before_it_imports_asyncio(lab):
    spy = """
import sys
def spy(event, arguments):
    if event == "socket.bind":
        print("asyncio" in sys.modules, flush=True)
sys.addaudithook(spy)
from k230_notifications.cli import main
main()
"""
    lab.spawn(sys.executable, "-c", spy, "serve", log="broker")
    wait_for(lambda: "listening" in lab.log("broker"))
    assert lab.log("broker").startswith("False\n")


def test_a_second_broker_leaves_the_first_alone(lab, broker):
    broker.emit("Kept")
    assert "already runs" in refusal(lab)
    assert broker.summaries() == ["Kept"]


@pytest.mark.parametrize(
    "make", [Path.touch, Path.mkdir, os.mkfifo, lambda p: p.symlink_to("gone")]
)
def test_it_removes_nothing_but_a_stale_socket(lab, path, make):
    make(path)
    assert "is not a broker's socket" in refusal(lab)
    assert os.path.lexists(path)


def test_it_leaves_another_programs_live_socket(lab, path):
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(str(path))
        other.listen()
        assert "another program listens" in refusal(lab)
        assert path.is_socket()


def test_at_exit_it_leaves_a_file_that_took_its_sockets_place(lab, broker):
    os.unlink(lab.socket)
    Path(lab.socket).write_text("someone's")
    broker.process.terminate()
    assert broker.process.wait(30) == 0
    assert Path(lab.socket).read_text() == "someone's"


def test_it_refuses_a_symlinked_folder(lab, path):
    (lab.root / "link").symlink_to(path.parent)
    assert "symlink" in refusal(lab, "--socket", lab.root / "link/events.sock")


def test_it_makes_its_own_folder_private_but_not_a_shared_one(lab, path):
    path.parent.chmod(0o755)
    (path.parent / "notes.txt").touch()
    assert "is not private" in refusal(lab)
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o755
    (path.parent / "notes.txt").unlink()
    Broker(lab)
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700


def test_a_path_that_cannot_be_a_socket_is_explained(lab):
    assert "too long" in refusal(lab, "--socket", lab.root / ("x" * 120))
    assert "cannot listen" in refusal(lab, "--socket", lab.write("file", "") / "a/events.sock")
