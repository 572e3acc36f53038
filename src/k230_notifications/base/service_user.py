"""Keeping a command from working on a state folder that no service reads."""

import os
import sys

from .paths import SYSTEM_STATE, state_folder
from .program import Failure


def act_as_service_user(control_socket: str) -> None:
    """Switch from root to the user that the services run as. Raise Failure for any other user.

    Nothing changes for the services' own user, or if the caller's own service answers at
    `control_socket`, a name in the state folder. Read any file that only root can open before
    calling this.
    """
    has_units = SYSTEM_STATE.is_dir()
    under_sudo = os.getuid() == 0 and os.environ.get("SUDO_UID", "0") != "0"
    if state_folder() == SYSTEM_STATE or not (has_units or under_sudo):
        return

    import pwd  # these are imported late, since the usual command has returned by now
    import shlex

    from . import control

    if control.is_served(state_folder() / control_socket):
        return
    command = shlex.join([os.path.basename(sys.argv[0]), *sys.argv[1:2]])
    if not has_units:
        raise Failure(f"no service reads root's state folder; run `{command} …` without sudo")
    owner = pwd.getpwuid(SYSTEM_STATE.stat().st_uid)
    if os.getuid() != 0:
        raise Failure(
            f"this device's services run as {owner.pw_name}; "
            f"run `sudo -u {owner.pw_name} {command} …`"
        )
    os.initgroups(owner.pw_name, owner.pw_gid)
    os.setgid(owner.pw_gid)
    os.setuid(owner.pw_uid)
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        os.environ.pop(name, None)
    os.environ["HOME"] = owner.pw_dir
