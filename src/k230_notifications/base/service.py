"""What a long-running program owes its supervisor: logs and readiness."""

import logging
import os
import socket


def start_logging(program: str) -> None:
    """To standard error, with no time: the journal adds its own."""
    logging.basicConfig(level=logging.INFO, format=f"{program}: %(message)s")


def signal_ready() -> None:
    """sd_notify(3), for units with Type=notify. Children do not inherit the socket."""
    if address := os.environ.pop("NOTIFY_SOCKET", None):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as supervisor:
            supervisor.sendto(b"READY=1", "\0" + address[1:] if address[0] == "@" else address)
