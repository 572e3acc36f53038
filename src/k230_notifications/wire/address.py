"""Where the broker's and the shade's sockets are."""

import os

BOARD_FOLDER = "/run/shell-notifications"


def socket_path(given: str | None = None) -> str:
    if chosen := given or os.environ.get("K230_NOTIFICATION_SOCKET"):
        return chosen
    if os.path.isdir(BOARD_FOLDER):
        return f"{BOARD_FOLDER}/events.sock"
    return f"{runtime_folder()}/shell-notifications/events.sock"


def shade_path(broker_socket: str) -> str:
    """Return where the shade takes commands, which is beside the broker's socket."""
    return os.path.abspath(broker_socket).removesuffix(".sock") + ".shade"


def runtime_folder() -> str:
    # Containers and bare logins have no XDG_RUNTIME_DIR; /dev/shm is memory too.
    return os.environ.get("XDG_RUNTIME_DIR") or f"/dev/shm/k230-notifications-{os.getuid()}"
