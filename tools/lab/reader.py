"""A screen reader's view of the shade, over AT-SPI."""

import os
import time
from typing import NamedTuple

from jeepney import DBusAddress, DBusErrorResponse, Properties, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

from .session import wait_for

REGISTRY = "org.a11y.atspi.Registry"
ROOT = "/org/a11y/atspi/accessible/root"
BUSY, CHECKED, FOCUSED = 3, 4, 12
IN_WINDOW = 1
PATIENCE_SECONDS = 30


class Item(NamedTuple):
    name: str
    description: str
    role: str
    box: tuple[int, int, int, int]
    checked: bool
    focused: bool
    busy: bool
    address: tuple[str, str]

    @property
    def centre(self):
        x, y, width, height = self.box
        return x + width // 2, y + height // 2


class Reader:
    """Programs that the lab starts afterwards make themselves known to it."""

    def __init__(self, lab, bus):
        lab.env["AT_SPI_BUS_ADDRESS"] = bus.address
        lab.spawn(os.path.join("/usr/libexec", "at-spi2-registryd"))
        wait_for(lambda: bus.has_owner(REGISTRY), "the accessibility registry")
        self._connection = open_dbus_connection(bus.address, auth_timeout=30)

    def items(self):
        """All that has a name, from the top of the screen down."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                found = [
                    item for app in self._children((REGISTRY, ROOT)) for item in self._under(app)
                ]
            except DBusErrorResponse:
                if time.monotonic() > deadline:
                    raise
                continue  # an item went while we were reading
            return sorted(found, key=lambda item: (item.box[1], item.box[0]))

    def activate(self, item, action=0):
        self._call(item.address, "Action", "DoAction", "i", action)

    def _under(self, parent):
        for address in self._children(parent):
            accessible = DBusAddress(address[1], address[0], "org.a11y.atspi.Accessible")
            if name := self._ask(Properties(accessible).get("Name"))[1]:
                states = self._call(address, "Accessible", "GetState")[0]
                yield Item(
                    name,
                    self._ask(Properties(accessible).get("Description"))[1],
                    self._call(address, "Accessible", "GetRoleName"),
                    self._call(address, "Component", "GetExtents", "u", IN_WINDOW),
                    bool(states >> CHECKED & 1),
                    bool(states >> FOCUSED & 1),
                    bool(states >> BUSY & 1),
                    address,
                )
            yield from self._under(address)

    def _children(self, address):
        return self._call(address, "Accessible", "GetChildren")

    def _call(self, address, interface, method, signature=None, *arguments):
        target = DBusAddress(address[1], address[0], f"org.a11y.atspi.{interface}")
        return self._ask(new_method_call(target, method, signature, arguments))

    def _ask(self, message):
        return unwrap_msg(self._connection.send_and_get_reply(message, timeout=60))[0]
