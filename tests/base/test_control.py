import json
import socket
import sys

import pytest

from k230_notifications.base import control
from k230_notifications.base.program import Failure
from tools.lab import wait_for
from tools.lab.service import SERVICE, activated


@pytest.fixture
def path(lab):
    """A socket path that is longer than the 107 bytes of a socket address."""
    folder = lab.root / ("deep" * 30)
    folder.mkdir()
    return folder / "service.sock"


def start(lab, path):
    process = lab.spawn(sys.executable, "-c", SERVICE, path, log="service")
    wait_for(lambda: control.is_served(path), "the service")
    return process


def raw(path, content, monkeypatch):
    monkeypatch.chdir(path.parent)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path.name)
        connection.sendall(content)
        return json.loads(connection.recv(4096))


def test_a_command_gets_its_answer_or_its_failure(lab, path):
    start(lab, path)
    assert control.ask(path, {"command": "echo", "text": "olá\n"})["text"] == "olá\n"
    with pytest.raises(Failure, match="no such command"):
        control.ask(path, {"command": "other"})
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_service_that_is_absent_or_dead_is_not_running_and_can_be_replaced(lab, path):
    assert control.ask(lab.root / "no folder" / "service.sock", {}) is None
    assert control.ask(path, {}) is None
    process = start(lab, path)
    process.kill()
    process.wait()
    assert path.exists() and control.ask(path, {}) is None and not control.is_served(path)
    start(lab, path)
    assert control.ask(path, {"command": "echo"})


@pytest.mark.parametrize("line", [b"[]\n", b"\xff\n", b"[" * 20_000 + b"\n"], ids=range(3))
def test_what_is_not_a_command_is_refused(lab, path, line, monkeypatch):
    start(lab, path)
    assert "one JSON object" in raw(path, line, monkeypatch)["failure"]


def test_a_silent_client_holds_up_nobody(lab, path, monkeypatch):
    start(lab, path)
    monkeypatch.chdir(path.parent)
    with socket.socket(socket.AF_UNIX) as silent:
        silent.connect(path.name)
        assert control.ask(path, {"command": "echo"})


def test_a_service_that_dies_or_hangs_is_reported(lab, path):
    start(lab, path)
    with pytest.raises(Failure, match="stopped before it answered"):
        control.ask(path, {"command": "crash"})
    with control.listen(path), pytest.raises(Failure, match="restart the service"):
        control.ask(path, {"command": "echo"}, seconds=0.05)


def test_a_socket_from_systemd_outlasts_the_service(lab):
    path = lab.root / "service.sock"
    process = activated(lab, path, sys.executable, "-c", SERVICE, path)
    made = path.stat().st_ino
    assert control.ask(path, {"command": "echo"})["activated"]
    control.ask(path, {"command": "leave"})
    assert process.wait(30) == 0 and path.stat().st_ino == made
