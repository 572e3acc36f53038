"""What only root can set up: other users, a full disk, a reused pid."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from k230_notifications.wire.client import Client
from tools.lab import PinnedSender, pin, wait_for
from tools.lab.shell import ask

OWNER, OTHER = 60001, 60002

# Leaves its connection with a child and exits, so that its pid is free for another program.
ORPHAN = """
import os, socket, sys
connection = socket.socket(socket.AF_UNIX)
connection.connect(sys.argv[1])
connection.sendall(b'{"operation":"whoami"}\\n')
if os.fork() == 0:
    os.setsid()
    print(connection.makefile().readline(), flush=True)
"""


def as_user(uid, *command):
    return ["setpriv", f"--reuid={uid}", f"--regid={uid}", "--clear-groups", *command]


def start_broker(lab, pins=None, later=0):
    trusted = lab.write("trusted.json", json.dumps(pins or {}))
    for path in (lab.root, lab.runtime, trusted):
        os.chown(path, OWNER, OWNER)
    started = lab.log("broker").count("listening") if "broker" in lab.logs() else 0
    command = as_user(OWNER, "k230-notifications", "serve", "--trusted", trusted)
    if later:
        command = ["unshare", f"--boottime={later}", f"--monotonic={later}", "-Tf", *command]
    process = lab.spawn(*command, log="broker")
    wait_for(lambda: lab.log("broker").count("listening") > started, "the broker")
    return process


def test_root_is_the_system(lab):
    start_broker(lab)
    lab.run("k230-notifications", "emit", "Hot", "--priority", "critical", "--ongoing", "--public")
    preview = ask(lab.socket, "history")["preview"]
    assert (preview["source"], preview["summary"], preview["ongoing"]) == ("System", "Hot", True)


def test_another_user_is_refused_even_if_the_socket_is_opened_to_all(lab):
    start_broker(lab)
    Client(lab.socket).emit("Secret")
    socat = as_user(OTHER, "socat", "-t30", "-", f"UNIX-CONNECT:{lab.socket}")
    request = '{"operation":"history"}\n'
    assert "Permission denied" in lab.run(*socat, input=request, check=False).stderr
    for path in (lab.socket, Path(lab.socket).parent, lab.runtime, lab.root):
        os.chmod(path, 0o777)
    assert json.loads(lab.run(*socat, input=request).stdout)["error"] == "wrong-user"
    # Nor does our client hand text to a socket that another user holds.
    refused = lab.run(*as_user(OTHER, "k230-notifications", "emit", "x"), check=False)
    assert f"belongs to uid {OWNER}" in refused.stderr


@pytest.fixture
def small_runtime(lab):
    lab.run("mount", "-t", "tmpfs", "-o", "size=4m,mode=700", "tmpfs", lab.runtime)
    yield lab.runtime
    lab.run("umount", "--lazy", lab.runtime)


def fill(folder):
    with pytest.raises(OSError, match="No space"):
        (folder / "filler").write_bytes(bytes(2**23))


def test_a_disk_that_fills_loses_nothing_even_to_a_kill(lab, small_runtime):
    broker, client = start_broker(lab), Client(lab.socket)
    fill(small_runtime)
    for n in range(2000):
        client.emit(str(n), "x" * 500)
    before = client.history()["events"]
    broker.kill()
    broker.wait()
    start_broker(lab)
    assert client.history()["events"] == before
    assert client.emit("Next") == 2001


@pytest.mark.parametrize(("more", "is_kept"), [(100, True), (400, False)])
def test_what_is_only_in_memory_outlasts_a_full_folder_or_is_counted(
    lab, small_runtime, more, is_kept
):
    broker, client = start_broker(lab), Client(lab.socket)
    client.emit("Private", private=True)
    fill(small_runtime)
    for n in range(more):
        client.dismiss(client.emit(str(n), "x" * (10 if is_kept else 3000)))
    for _ in range(2):
        broker.kill()
        broker.wait()
        broker = start_broker(lab)
        state = client.state()
        assert state["earlier"] + state["dropped"] == more
        assert not is_kept or (state["dropped"], state["events"][0]["summary"]) == (0, "Private")


def test_a_crash_on_a_disk_that_was_always_full_loses_nothing_and_reuses_no_id(lab, small_runtime):
    fill(small_runtime)
    broker, client = start_broker(lab), Client(lab.socket)
    ids = [client.emit(str(n), "x" * 3000) for n in range(100)]
    before = client.state()["events"], client.missed()["events"]
    broker.kill()
    broker.wait()
    start_broker(lab)
    assert (client.state()["events"], client.missed()["events"]) == before
    assert sorted(event["id"] for part in before for event in part) == ids
    assert client.emit("Next") > ids[-1]


def test_a_disk_that_starts_full_is_used_once_it_has_room(lab, small_runtime):
    fill(small_runtime)
    broker, client = start_broker(lab), Client(lab.socket)
    client.emit("From memory")
    assert "using the state folder" in lab.log("broker")
    (small_runtime / "filler").unlink()
    client.emit("With room")
    broker.kill()
    broker.wait()
    start_broker(lab)
    assert client.history()["count"] == 2


def test_eight_hours_of_do_not_disturb_lose_nothing(lab):
    broker, client = start_broker(lab), Client(lab.socket)
    client.request("dnd", mode="on")
    client.emit("Overnight")
    broker.kill()
    broker.wait()
    start_broker(lab, later=8 * 3600)
    client.request("dnd", mode="off")
    assert [event["summary"] for event in client.history()["events"]] == ["Overnight"]


def test_a_pinned_program_that_takes_over_a_senders_pid_lends_it_no_trust(lab):
    mailer = PinnedSender(lab)
    shutil.copy(shutil.which("sleep"), mailer.path)
    broker = start_broker(lab, {mailer.path: pin("Mail")})
    broker.send_signal(signal.SIGSTOP)
    command = as_user(OWNER, sys.executable, "-c", ORPHAN, lab.socket)
    sender = lab.spawn(*command, stdout=subprocess.PIPE)
    sender.wait()

    def reuse_pid():
        Path("/proc/sys/kernel/ns_last_pid").write_text(str(sender.pid - 1))
        heir = lab.spawn(mailer.path, "infinity", user=OWNER)
        if heir.pid != sender.pid:
            heir.kill()
        return heir.pid == sender.pid

    wait_for(reuse_pid, "the pid to be reused")
    broker.send_signal(signal.SIGCONT)
    assert json.loads(sender.stdout.readline())["trust"] == "unknown"
