"""The process at the other end of a connection."""

import errno
import os
import socket

from ...wire.client import peer_of
from ..identity.processes import Process, examine, open_pidfd

_SO_PEERPIDFD = 77


class Peer:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.pid, self.uid = peer_of(connection)
        self._pidfd: int | None
        try:
            self._pidfd = connection.getsockopt(socket.SOL_SOCKET, _SO_PEERPIDFD)
        except OSError as error:
            # Before Linux 6.5 the nearest thing is a pidfd taken as soon as possible.
            self._pidfd = open_pidfd(self.pid) if error.errno == errno.ENOPROTOOPT else None

    def process(self) -> Process:
        return examine(self.pid, self.uid, self._pidfd)

    def close(self) -> None:
        self.connection.close()
        if self._pidfd is not None:
            os.close(self._pidfd)
