"""Logging and the readiness signal, for a service that systemd runs."""

import logging
import os
import socket


def start_logging(program: str) -> None:
    """Log to standard error, without timestamps: the journal adds its own."""
    logging.basicConfig(level=logging.INFO, format=f"{program}: %(message)s")


def signal_ready() -> None:
    """Report readiness to systemd, as sd_notify(3) does. Children do not get NOTIFY_SOCKET."""
    if address := os.environ.pop("NOTIFY_SOCKET", None):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as supervisor:
            supervisor.sendto(b"READY=1", "\0" + address[1:] if address[0] == "@" else address)
