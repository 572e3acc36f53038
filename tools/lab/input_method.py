"""An input method for a headless Sway, as fcitx or an on-screen keyboard would be."""

import socket
import struct

from .session import wait_for

DISPLAY, REGISTRY, CALLBACK, SEAT, MANAGER, METHOD = 1, 2, 3, 4, 5, 6
ACTIVATE, DEACTIVATE, SURROUNDING_TEXT, DONE = 0, 1, 2, 5
COMMIT_STRING, SET_PREEDIT, DELETE_SURROUNDING, COMMIT = 0, 1, 2, 3


class InputMethod:
    """Speaks input-method-v2. Each edit waits until a text field is active."""

    def __init__(self, sway):
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(60)
        self._socket.connect(str(sway.lab.runtime / sway.lab.env["WAYLAND_DISPLAY"]))
        self._replies = self._socket.makefile("rb")
        self._globals = {}
        self._active, self._surrounding, self._serial = False, ("", ""), 0
        self._send(DISPLAY, 1, REGISTRY)
        self._sync()
        for interface, number in (("wl_seat", SEAT), ("zwp_input_method_manager_v2", MANAGER)):
            self._send(REGISTRY, 0, self._globals[interface], interface, 1, number)
        self._send(MANAGER, 0, SEAT, METHOD)
        self._sync()

    def is_active(self):
        """Whether a field wants text, which is when an on-screen keyboard shows."""
        self._sync()
        return self._active

    def surrounding(self):
        """The field's text before and after the caret."""
        self._sync()
        return self._surrounding

    def compose(self, text):
        self._edit((SET_PREEDIT, text, len(text.encode()), len(text.encode())))

    def commit(self, text, *, delete_before=0, delete_after=0):
        """Finish any composing with this text. The protocol counts what it deletes in bytes."""
        self._edit((DELETE_SURROUNDING, delete_before, delete_after), (COMMIT_STRING, text))

    def close(self):
        self._replies.close()
        self._socket.close()

    def _edit(self, *requests):
        wait_for(self.is_active, "a text field")
        for request in (*requests, (COMMIT, self._serial)):
            self._send(METHOD, *request)
        self._sync()

    def _send(self, target, opcode, *values):
        body = b"".join(map(_pack, values))
        self._socket.sendall(struct.pack("IHH", target, opcode, 8 + len(body)) + body)

    def _sync(self):
        """Take in all that Sway says until it has caught up."""
        self._send(DISPLAY, 0, CALLBACK)
        while True:
            sender, opcode, size = struct.unpack("IHH", self._replies.read(8))
            body = self._replies.read(size - 8)
            assert (sender, opcode) != (DISPLAY, 0), body
            if sender == DISPLAY:  # it has released the callback's id
                return
            if (sender, opcode) == (REGISTRY, 0):
                self._globals[_string(body[4:]).decode()] = struct.unpack_from("I", body)[0]
            elif sender == METHOD:
                self._hear(opcode, body)

    def _hear(self, event, body):
        if event in (ACTIVATE, DEACTIVATE):
            self._active, self._surrounding = event == ACTIVATE, ("", "")
        elif event == SURROUNDING_TEXT:
            text, (caret, _) = _string(body), struct.unpack("II", body[-8:])
            self._surrounding = text[:caret].decode(), text[caret:].decode()
        elif event == DONE:
            self._serial += 1


def _pack(value):
    if isinstance(value, int):
        return struct.pack("I", value)
    encoded = value.encode() + b"\0"
    return struct.pack("I", len(encoded)) + encoded + bytes(-len(encoded) % 4)


def _string(body):
    return body[4 : 3 + struct.unpack_from("I", body)[0]]
