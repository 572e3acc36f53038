"""The only use of i3ipc's private names.

Its connection has no timeout and no way to close. Its reader spins for ever if Sway dies in
mid-message, and can read into the next one.
"""

import socket

import i3ipc

ANSWER_SECONDS = 5.0  # frees a thread; clients are answered sooner, by their own limit


class Connection(i3ipc.Connection):  # type: ignore[misc]
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._cmd_socket.settimeout(ANSWER_SECONDS)

    def close(self) -> None:
        self._cmd_socket.close()

    def _ipc_recv(self, sock: socket.socket) -> tuple[str, int]:
        header = _receive(sock, self._struct_header_size)
        _, size, kind = self._unpack_header(header)
        return self._unpack(header + _receive(sock, size)), kind


def _receive(sock: socket.socket, size: int) -> bytes:
    received = b""
    while len(received) < size:
        if not (part := sock.recv(size - len(received))):
            raise ConnectionResetError("Sway closed the connection")
        received += part
    return received
