"""Identifying the program that sent a notification, and deciding how far to trust it.

Any program can write any name in a notification, so the broker starts from what the kernel says.
A connection to the socket, or the bus's record of a caller, gives a uid, a pid and a pidfd. From
/proc come the executable, the script if the executable is an interpreter, and the systemd system
unit (`processes.py`). The pidfd then shows that the process is still alive, so that the facts
cannot be those of a newer process with the same pid.

A pin is an entry in trusted.json by which the user trusts one program. Its key names an executable,
an interpreter with its script, or a unit. Its value is a source: the id, name and icon under which
the program's notifications are shown (`pins.py`). Keys are resolved through symlinks, `#!` lines
and Nix's wrappers when they are loaded, because /proc shows only what finally runs. The broker
refuses a key that any program could send through, such as a shell, a bare `python3` or
`notify-send` (`programs.py`).

The broker refuses a process that runs as neither this user nor root. For any other sender, the
first row that fits gives its trust and its source:

    Sender                      Trust       Shown as
    runs as root                ROOT        "System"
    matches a pin               PINNED      the pin's name and icon
    an installed app, on D-Bus  INSTALLED   the name in its desktop file
    any other app on D-Bus      UNVERIFIED  the name that it claims, marked "(unverified)"
    any other socket client     UNKNOWN     "Unknown source"

An app counts as installed if it is the program that a desktop file starts and if only root can edit
that file and that program. An app cannot claim a pin's name. `apps.py` and `desktop_files.py`
handle the two D-Bus rows.

Only ROOT and PINNED senders are "verified". They may use the critical priority, alert during Do Not
Disturb, and ask that their pop-up banner show its text, which is hidden by default. The user can
grant the last two to any other sender: by a rule in broker.toml, or by changing that source's
settings with a command or on the screen (`model/policy.py`). By default, no grant is needed for an
alarm or a caller's second call to pass Do Not Disturb, whoever sends it (`model/alerting.py`).

`Sender.identity` is a string stored with each notification. A sender may update or withdraw the
notifications whose identity equals its own. For a pinned program, the identity is the pin's id. For
an app it is the claimed name plus the real program. An UNKNOWN sender often connects through a tool
such as socat, so its identity names the script or program that ran the tool (`origins.py`).

For example, say that backup.service runs as this user and has the pin "unit:backup.service". Then
`notify-send` inside that unit is shown under the pin's name. In a terminal the same command is
UNVERIFIED. If it claims the pin's name with `-a Backup`, it is shown as "Unknown app (unverified)".

A pin stops other programs from imitating a trusted one by using its name. It is no sandbox: a
hostile process of the same user can often make a pinned program run hostile code. docs/security.md
gives the limits.
"""
