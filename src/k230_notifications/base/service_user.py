"""Making a command use the same state folder as the service that it is meant to affect."""

import os
import sys

from .paths import SYSTEM_STATE, state_folder
from .program import Failure


def act_as_service_user(control_socket: str) -> None:
    """If the services are installed system-wide under another user, become that user.

    Only root can switch, so any other caller gets a Failure that says what to run. So does `sudo`
    where there are no system-wide services. Nothing happens if the caller runs a service of its
    own, at `control_socket` in its state folder. Read any root-only file before calling this.
    """
    has_units = SYSTEM_STATE.is_dir()
    under_sudo = os.getuid() == 0 and os.environ.get("SUDO_UID", "0") != "0"
    if state_folder() == SYSTEM_STATE or not (has_units or under_sudo):
        return

    import pwd  # imported late, so that the common case above stays fast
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
