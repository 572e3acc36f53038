"""The real shade on a real Sway, and a look at the screen."""

import socket
import struct
import time
import zlib

from .pointer import Pointer
from .reader import Reader
from .session import wait_for

BLACK, INK = (0, 0, 0), (0xF4, 0xF5, 0xF7)
CARD = (0x18, 0x1A, 0x1F)
BANNER, CRITICAL_BANNER = (0x24, 0x27, 0x2E), (0x4A, 0x1B, 0x1D)


class Screen:
    def __init__(self, ppm):
        _, size, _, self.rgb = ppm.split(b"\n", 3)
        self.width, self.height = map(int, size.split())

    def at(self, x, y):
        start = 3 * (y * self.width + x)
        return tuple(self.rgb[start : start + 3])

    def count(self, colour):
        return self.rgb.count(bytes(colour))

    def rows(self, top, bottom):
        return self.rgb[3 * top * self.width : 3 * bottom * self.width]


def look(lab):
    return Screen(lab.run("grim", "-t", "ppm", "-", text=False).stdout)


def png(width, height, row):
    """A picture file. `row(y)` gives that row's red, green and blue bytes."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row(y) for y in range(height)))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    )


class Shade:
    """`k230-shade run`, once it has said that it is ready."""

    def __init__(self, lab, *, config=None, env=None, **options):
        self.lab = lab
        arguments = [] if config is None else ["--config", lab.write("shade.toml", config)]
        ready = lab.runtime / "shade-ready"
        ready.unlink(missing_ok=True)
        env = {
            "NOTIFY_SOCKET": str(ready),
            "XDG_CACHE_HOME": str(lab.root / "cache"),
            **(env or {}),
        }
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as supervisor:
            supervisor.bind(str(ready))
            supervisor.settimeout(60)
            self.process = lab.spawn(
                "k230-shade", "run", *arguments, env=env, log="shade", **options
            )
            supervisor.recv(64)

    def order(self, word):
        self.lab.run("k230-shade", word)


class Person:
    """Uses the shade by pointer and keyboard, and finds things by their accessible names."""

    def __init__(self, sway, bus):
        self.lab = sway.lab
        self.reader = Reader(self.lab, bus)
        self.pointer = Pointer(sway)
        # It holds a virtual keyboard, so that the seat has one between key presses.
        self.lab.spawn("wtype", "-k", "Shift_L", "-s", "2000000", log="keyboard")
        wait_for(lambda: len(sway.query("get_inputs")) == 2, "the keyboard")

    def names(self):
        return [item.name for item in self.reader.items()]

    def banner(self):
        return next(
            (each.name for each in self.reader.items() if each.role == "notification"), None
        )

    def cards(self):
        return [i for i in self.reader.items() if i.role.endswith("button") and ": " in i.name]

    def find(self, name):
        """The shade's item of that name, or else the card with that summary."""

        def found():
            items = [item for item in self.reader.items() if item.role != "notification"]
            return next((i for i in items if i.name == name or i.name.endswith(f": {name}")), None)

        return wait_for(found, f"{name!r} on the screen")

    def aim(self, name):
        """Where it is once it has been still for a moment: the shade ignores a hastier tap."""
        before = None
        while (centre := self.find(name).centre) != before:
            before = centre
            time.sleep(0.4)
        return centre

    def tap(self, name):
        self.pointer.click(*self.aim(name))

    def swipe(self, name, dx=240):
        x, y = self.aim(name)
        self.pointer.swipe(x - dx / 2, y, dx, 0)

    def press(self, *keys):
        self.lab.run("wtype", *(word for key in keys for word in ("-k", key)))

    def wait_until_gone(self, name):
        wait_for(lambda: not any(each.endswith(name) for each in self.names()), f"{name!r} to go")
