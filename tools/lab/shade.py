"""The real shade on a real Sway, and a look at the screen."""

import select
import signal
import socket
import struct
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from .pointer import Pointer
from .reader import Reader
from .session import Daemon, wait_for

BLACK, INK = (0, 0, 0), (0xF4, 0xF5, 0xF7)
CARD = (0x18, 0x1A, 0x1F)
BANNER, CRITICAL_BANNER = (0x24, 0x27, 0x2E), (0x4A, 0x1B, 0x1D)
UNREAD_MARK = (0xB8, 0x86, 0x2F)
PLAYER = Path(__file__).with_name("player.py")


class Screen:
    def __init__(self, ppm):
        _, size, _, self.rgb = ppm.split(b"\n", 3)
        self.width, self.height = map(int, size.split())

    def at(self, x, y):
        start = 3 * (y * self.width + x)
        return tuple(self.rgb[start : start + 3])

    def count(self, colour):
        return self.rgb.count(bytes(colour))

    def box_of(self, colour, least=20):
        """The left, top, right and bottom of all runs of a colour that are this long."""
        run, edges = bytes(colour) * least, []
        for y in range(self.height):
            if (left := (row := self.rows(y, y + 1)).find(run)) >= 0:
                edges.append((left // 3, y, row.rfind(run) // 3 + least))
        lefts, ys, rights = zip(*edges, strict=True)
        return min(lefts), ys[0], max(rights), ys[-1] + 1

    def rows(self, top, bottom):
        return self.rgb[3 * top * self.width : 3 * bottom * self.width]


def look(lab, *options):
    """A screenshot.

    A headless output drops its first frame after it is switched on, and grim then waits for the
    next change on the screen. Repeating a default setting makes Sway draw again, with no input.
    """
    with ThreadPoolExecutor() as pool:
        grim = pool.submit(lab.run, "grim", *options, "-t", "ppm", "-", text=False)
        while wait([grim], timeout=1).not_done:
            if "Page-flip failed" in lab.logs().get("sway", ""):
                lab.run("swaymsg", "output * max_render_time off")
    return Screen(grim.result().stdout)


def drawn(lab, colour=BANNER):
    """The screen, once a card of that colour is on it."""
    return wait_for(lambda: (s := look(lab)).count(colour) > 5000 and s, f"the colour {colour}")


def gone(lab, colour=BANNER):
    wait_for(lambda: look(lab).count(colour) < 100, f"the colour {colour} to go")


def start_player(lab, *arguments):
    """`lab.log("player")` has the methods that it was asked for."""
    return lab.spawn(sys.executable, PLAYER, *arguments, log="player")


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


class Shade(Daemon):
    """`k230-shade run`, once it has said that it is ready."""

    def __init__(self, lab, *, config=None, env=None, **options):
        self.lab = lab
        self.arguments = [] if config is None else ["--config", lab.write("shade.toml", config)]
        self.env, self.options = env or {}, options
        self.start()

    def start(self):
        lab = self.lab
        ready = lab.runtime / "shade-ready"
        ready.unlink(missing_ok=True)
        env = {
            "NOTIFY_SOCKET": str(ready),
            "XDG_CACHE_HOME": str(lab.root / "cache"),
            **self.env,
        }
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as supervisor:
            supervisor.bind(str(ready))
            self.process = lab.spawn(
                "k230-shade", "run", *self.arguments, env=env, log="shade", **self.options
            )

            def is_ready():
                assert self.process.poll() is None, lab.log("shade")
                return select.select([supervisor], [], [], 0.5)[0]

            wait_for(is_ready, "the shade", timeout=60)

    def reload(self):
        """Send SIGHUP, and wait until it has been acted on."""
        lines = self.lab.log("shade").count("\n")
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: self.lab.log("shade").count("\n") > lines, "the reload")

    def order(self, word):
        self.lab.run("k230-shade", word)


class Person:
    """Uses the shade by pointer and keyboard, and finds things by their accessible names."""

    def __init__(self, sway, bus):
        self.lab, self._sway = sway.lab, sway
        self.reader = Reader(self.lab, bus)
        self.pointer = Pointer(sway)
        # It holds a virtual keyboard, so that the seat has one between key presses.
        self.lab.spawn("wtype", "-k", "Shift_L", "-s", "2000000", log="keyboard")
        wait_for(lambda: len(sway.query("get_inputs")) == 2, "the keyboard")

    def names(self):
        return [item.name for item in self.reader.items()]

    def banner(self):
        return next((each.name for each in self.banners()), None)

    def banners(self):
        return [each for each in self.reader.items() if each.role == "notification"]

    def sees_banner(self, name):
        wait_for(lambda: self.banner() == name, f"the banner {name!r}")

    def cards(self):
        return [i for i in self.reader.items() if i.role.endswith("button") and ": " in i.name]

    def find(self, name):
        """The item of that name, or else the card with that summary."""

        def found():
            items = [item for item in self.reader.items() if item.role != "notification"]
            return next((i for i in items if i.name == name or i.name.endswith(f": {name}")), None)

        return wait_for(found, f"{name!r} on the screen")

    def aim(self, name):
        """Its centre, once it has come to rest: the shade ignores a tap on what has just moved."""
        return self._at_rest(lambda: self.find(name), repr(name)).centre

    def tap(self, name):
        self.pointer.click(*self.aim(name))

    def tap_banner(self, ending=""):
        """On its text, and not on one of its buttons."""

        def found():
            return next((each for each in self.banners() if each.name.endswith(ending)), None)

        banner = self._at_rest(found, "a banner")
        self.pointer.click(banner.centre[0], banner.box[1] + 70)

    def hold(self, name):
        """A long press, until its menu has come."""
        self.pointer.down(*self.aim(name))
        self.wait_until_gone("Clear all")
        self.pointer.up()

    def swipe(self, name, dx=240):
        x, y = self.aim(name)
        self.pointer.swipe(x - dx / 2, y, dx, 0)

    def await_keyboard(self):
        """Wait until a newly opened shade takes keys: it needs the focus, and then a frame."""
        wait_for(lambda: self._sway.query("get_seats")[0]["focus"] == 0, "the keyboard focus")
        for _ in range(2):
            self.names()  # by its answer, the shade has handled what Sway had sent it
            look(self.lab)  # which makes Sway draw a frame

    def press(self, *keys):
        self.lab.run("wtype", *(word for key in keys for word in ("-k", key)))

    def type(self, text):
        self.lab.run("wtype", "--", text)

    def wait_until_gone(self, name):
        wait_for(lambda: not any(each.endswith(name) for each in self.names()), f"{name!r} to go")

    def _at_rest(self, find, what):
        """An item that takes taps, and that two looks in a row have found in the same place."""
        boxes = [None]

        def still():
            item = find()
            boxes.append(item.box if item and not item.busy else None)
            return boxes[-1] and boxes[-1] == boxes[-2] and item

        return wait_for(still, f"{what} to come to rest")
