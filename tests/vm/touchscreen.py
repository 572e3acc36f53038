"""A HID touchscreen made through /dev/uhid, so that touches pass the kernel, libinput and Sway."""

import struct

WIDTH, HEIGHT = 568, 1232
NAME = "Test touchscreen"

# From linux/uhid.h and linux/input.h.
UHID_CREATE2 = 11
UHID_INPUT2 = 12
BUS_I2C = 0x18


def _axis(usage, pixels):
    return struct.pack("<BHBBBB", 0x26, pixels - 1, 0x09, usage, 0x81, 0x02)


DESCRIPTOR = b"".join(
    [
        bytes.fromhex("050d 0904 a101"),  # digitizers: a touch screen
        bytes.fromhex("0922 a102"),  # a finger
        bytes.fromhex("1500 2501 7508 9501 0942 8102"),  # one byte: it touches
        bytes.fromhex("0951 8102"),  # one byte: which finger
        bytes.fromhex("0501 7510"),  # generic desktop, two bytes each
        _axis(0x30, WIDTH),
        _axis(0x31, HEIGHT),
        bytes.fromhex("c0 050d 7508 2501 0954 8102 c0"),  # one byte: fingers in this report
    ]
)


class Touchscreen:
    """One finger, in the panel's pixels."""

    def __init__(self, handheld):
        self._handheld = handheld
        self._at = (0, 0)
        handheld.run("modprobe", "--all", "uhid", "hid-multitouch")
        self._device = handheld.open("/dev/uhid")
        identity = struct.pack("<128s128xHH16x", NAME.encode(), len(DESCRIPTOR), BUS_I2C)
        self._write(struct.pack("<I", UHID_CREATE2) + identity + DESCRIPTOR)
        handheld.wait_for(
            lambda: any(each["type"] == "touch" for each in handheld.sway("--type", "get_inputs")),
            "Sway to find the touchscreen",
        )

    def down(self, x, y):
        self._write(self._report(True, x, y))

    move = down

    def up(self):
        self._write(self._report(False, *self._at))

    def tap(self, x, y):
        # Written together, so that a slow host cannot stretch it into a long press.
        self._write(self._report(True, x, y), self._report(False, x, y))

    def swipe(self, start, end, steps=10):
        path = [
            [a + (b - a) * step // steps for a, b in zip(start, end, strict=True)]
            for step in range(steps + 1)
        ]
        self._write(*(self._report(True, *point) for point in path), self._report(False, *end))

    def _report(self, touching, x, y):
        self._at = (x, y)
        report = struct.pack("<?BHHB", touching, 0, x, y, 1)
        return struct.pack("<IH", UHID_INPUT2, len(report)) + report

    def _write(self, *events):
        self._handheld.write_records(self._device, *events)
