"""`act_as_service_user` for an ordinary user. tests/privileged/test_service_user.py covers root."""

from pathlib import Path

import pytest

from k230_notifications.base import control, paths, service_user
from k230_notifications.base.program import Failure
from k230_notifications.base.service_user import act_as_service_user


@pytest.fixture
def system_state(tmp_path, monkeypatch):
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "own"))
    monkeypatch.setattr("sys.argv", ["/bin/k230-triggers", "remind", "a private word"])

    def use(folder):
        for module in (paths, service_user):
            monkeypatch.setattr(module, "SYSTEM_STATE", folder)

    return use


def test_the_services_own_user_uses_the_systems_folder(system_state, tmp_path):
    system_state(tmp_path)
    act_as_service_user("service.sock")
    assert paths.state_folder() == tmp_path


def test_without_system_services_a_user_keeps_their_own(system_state, tmp_path):
    system_state(tmp_path / "absent")
    act_as_service_user("service.sock")
    assert paths.state_folder() == tmp_path / "own/k230-notifications"


def test_another_user_is_told_what_to_run_unless_they_run_a_service_too(system_state):
    system_state(Path("/"))  # root owns "/", so the services seem to run as root
    with pytest.raises(Failure, match="run `sudo -u root k230-triggers remind …`"):
        act_as_service_user("service.sock")
    paths.state_folder().mkdir(parents=True)
    with control.listen(paths.state_folder() / "service.sock"):
        act_as_service_user("service.sock")
