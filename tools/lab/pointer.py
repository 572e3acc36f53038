"""A pointer for a headless Sway, which has no input devices of its own."""

import contextlib
import socket
import struct

LEFT, RIGHT = 0x110, 0x111
DISPLAY, REGISTRY, MANAGER, POINTER = 1, 2, 4, 5
INTERFACE = b"zwlr_virtual_pointer_manager_v1\0"


class Pointer:
    """Speaks wlr-virtual-pointer. Its clock is its own, so a loaded machine changes no speed."""

    def __init__(self, sway):
        self._sway = sway
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(str(sway.lab.runtime / sway.lab.env["WAYLAND_DISPLAY"]))
        self._replies = self._socket.makefile("rb")
        self._milliseconds = 0
        self._unsent = b""
        self._holds_back = False
        self._callback = 3
        self._send(DISPLAY, 1, REGISTRY)
        name = next(body[:4] for body in self._sync() if INTERFACE in body)
        interface = struct.pack("I", len(INTERFACE)) + INTERFACE
        self._send(REGISTRY, 0, name, interface, 1, MANAGER)
        self._send(MANAGER, 0, 0, POINTER)
        self._callback = POINTER + 1
        self._sync()
        self.measure()

    def measure(self):
        """Call this after the outputs have changed."""
        self.size = tuple(self._sway.query("get_tree")["rect"][key] for key in ("width", "height"))

    def move(self, x, y, milliseconds=10):
        self._milliseconds += milliseconds
        self._event(1, round(x), round(y), *self.size)
        self.position = x, y

    def down(self, x, y, button=LEFT):
        self.move(x, y, 1000)
        self.press(button)

    def press(self, button=LEFT):
        """Press the button where the pointer is, with no motion before."""
        self._button(button, 1)

    def up(self, button=LEFT):
        self._button(button, 0)

    def click(self, x, y, button=LEFT):
        with self._in_one_write():
            self.down(x, y, button)
            self.up(button)

    def drag(self, dx, dy, *, speed=300, steps=8):
        """With the button down. The default speed, in pixels a second, is too slow to fling."""
        (x, y), each = self.position, round(1000 * max(abs(dx), abs(dy)) / speed / steps)
        for step in range(1, steps + 1):
            self.move(x + dx * step / steps, y + dy * step / steps, each)

    def grab(self, x, y, dx, dy, **manner):
        """Begin a swipe, and keep the button down."""
        with self._in_one_write():
            self.down(x, y)
            self.drag(dx, dy, **manner)

    def swipe(self, x, y, dx, dy, **manner):
        self.grab(x, y, dx, dy, **manner)
        self.up()

    def wheel(self, clicks):
        self._event(7, 0, clicks * 15 * 256 & 0xFFFFFFFF, clicks & 0xFFFFFFFF)

    def close(self):
        self._replies.close()
        self._socket.close()

    @contextlib.contextmanager
    def _in_one_write(self):
        """The shade times a long press by its own clock, so a stall after a press would be one."""
        self._holds_back = True
        yield
        self._holds_back = False
        self._sync()
        self._await_delivery()

    def _button(self, button, state):
        self._event(2, button, state)
        if not self._holds_back:
            self._await_delivery()

    def _event(self, opcode, *values):
        self._send(POINTER, opcode, self._milliseconds, *values)
        self._send(POINTER, 4)
        if not self._holds_back:
            self._sync()

    def _await_delivery(self):
        """Sway may answer us before it writes to its other clients, but it reads on only after."""
        self._sync()

    def _send(self, target, opcode, *values):
        body = b"".join(v if isinstance(v, bytes) else struct.pack("I", v) for v in values)
        self._unsent += struct.pack("IHH", target, opcode, 8 + len(body)) + body

    def _sync(self):
        """The bodies of all that Sway says until it has caught up."""
        self._send(DISPLAY, 0, self._callback)
        self._socket.sendall(self._unsent)
        self._unsent, bodies = b"", []
        while True:
            sender, opcode, size = struct.unpack("IHH", self._replies.read(8))
            bodies.append(self._replies.read(size - 8))
            assert (sender, opcode) != (DISPLAY, 0), bodies[-1]
            if sender == DISPLAY:  # it has released the callback's id
                return bodies
