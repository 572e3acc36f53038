"""Commands typed in a root shell, on a device whose services run as another user."""

import json
import os
import pwd
import sys

import pytest

from tools.lab import wait_for
from tools.lab.service import SERVICE, activated

OWNER = pwd.getpwnam("nobody")
AS_OWNER = ("setpriv", f"--reuid={OWNER.pw_uid}", f"--regid={OWNER.pw_gid}", "--clear-groups")
AS_OTHER = ("setpriv", "--reuid=60002", "--regid=60002", "--clear-groups")

ASK = """
import json, pathlib, sys
from k230_notifications.base import control
print(json.dumps(control.ask(pathlib.Path(sys.argv[1]), {"command": "echo"})))
"""


@pytest.fixture
def device(lab):
    """The owner's state folder, and a prefix under which it is the system's."""
    lab.root.chmod(0o755)
    state = lab.root / "lib/k230-notifications"
    state.mkdir(mode=0o700, parents=True)
    os.chown(state, OWNER.pw_uid, OWNER.pw_gid)
    mount = 'mount --bind "$0" /var/lib && exec "$@"'
    return state, ("unshare", "--mount", "sh", "-c", mount, state.parent)


def test_root_reaches_the_devices_agent_and_leaves_its_files_with_their_owner(lab, device):
    state, on_device = device
    lab.run(*on_device, "k230-push-agent", "disable")
    assert {path.stat().st_uid for path in state.iterdir()} == {OWNER.pw_uid}
    lab.spawn(*on_device, *AS_OWNER, "k230-push-agent", "run", log="agent")

    def status():
        return json.loads(lab.run(*on_device, "k230-push-agent", "status", "--json").stdout)

    wait_for(lambda: status()["running"], "root to reach the agent")
    assert not (lab.root / ".local").exists()


def test_another_user_is_told_what_to_run(lab, device):
    refused = lab.run(*device[1], *AS_OTHER, "k230-push-agent", "retry", check=False)
    assert refused.returncode == 1 and "sudo -u nobody k230-push-agent retry" in refused.stderr


def test_sudo_is_refused_where_the_services_are_the_users_own(lab, device):
    state, on_device = device
    state.rmdir()
    refused = lab.run(*on_device, "k230-push-agent", "retry", env={"SUDO_UID": "1000"}, check=False)
    assert refused.returncode == 1 and "without sudo" in refused.stderr


def test_a_socket_that_root_made_for_the_service_is_trusted(lab, device):
    path = device[0] / "service.sock"
    activated(lab, path, *AS_OWNER, sys.executable, "-c", SERVICE, path)
    os.chown(path, OWNER.pw_uid, OWNER.pw_gid)
    assert json.loads(lab.run(*AS_OWNER, sys.executable, "-c", ASK, path).stdout)["activated"]


def test_a_socket_that_a_stranger_made_is_not(lab):
    for folder in (lab.root, lab.runtime):
        folder.chmod(0o777)
    path = lab.runtime / "service.sock"
    lab.spawn(*AS_OTHER, sys.executable, "-c", SERVICE, path)
    wait_for(lambda: lab.run(sys.executable, "-c", ASK, path).stdout != "null\n", "the stranger")
    path.chmod(0o666)
    refused = lab.run(*AS_OWNER, sys.executable, "-c", ASK, path, check=False)
    assert "belongs to another user" in refused.stderr
