"""Who a sender is: identity and pins.

Any program can write any name in a notification, so the broker starts from what the kernel says.
A connection to the socket, or the bus's record of a caller, gives a uid, a pid and a pidfd. From
/proc come the executable, the script if the executable is an interpreter, and the systemd system
unit (`processes.py`). The pidfd then shows that the process is still alive, so that the facts
cannot be those of a newer process with the same pid.

A pin is the owner's statement that one program may be believed. Its key names an executable, an
interpreter with its script, or a unit; its value is the name and icon to show (`pins.py`). Keys are
resolved through symlinks, `#!` lines and Nix's wrappers when they are loaded, because /proc shows
only what finally runs. A key that anyone could speak through, such as a shell, a bare `python3` or
`notify-send`, is refused (`programs.py`).

The first line that fits gives the sender its trust:

    another user               refused
    root                       ROOT        shown as "System"
    matches a pin              PINNED      the pin's name and icon
    on D-Bus, and it runs what INSTALLED   its desktop file's name, and no more rights
      root's desktop file starts
    on D-Bus                   UNVERIFIED  the name that it claims, marked; never a pin's name
    on the socket              UNKNOWN     "Unknown source"

Only the first two kinds of trust are "verified": they may be critical, pass Do Not Disturb and ask
for a public banner (`model/policy.py`). `apps.py` and `desktop_files.py` do the two D-Bus lines.

Apart from its source, a sender has an owner, which says whose events it may update or withdraw. For
a pin that is its id. For an app it is the claimed name with the real program, and for an unknown
sender it is the script or program behind the tool that connected (`origins.py`).

For example, with the pin "unit:backup.service", `notify-send` inside that unit is shown as the pin.
The same command in a terminal, even with `-a Backup`, is shown as an unknown, unverified app.

A pin keeps an honest program from being imitated by a name. It is no sandbox: a hostile process of
the same user can often make a pinned program run its code. docs/security.md gives the limits.
"""
