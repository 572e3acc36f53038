"""Describes our windows to screen readers, at next to no cost while no screen reader is on.

Each window has a `Description`, and calls its `changed` after each change. The call does nothing
until the session's accessibility service says that a screen reader is on, which may be long after
we start. Only then is atspi.py imported and its bridge connected. The bridge is disconnected when
the screen reader is switched off.
"""

from __future__ import annotations

import logging
import os
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from gi.repository import Gio, GLib

from ..model.intents import Intent, Target
from .loop import handle

if TYPE_CHECKING:
    from .atspi import Bridge

_SERVICE, _PATH = "org.a11y.Bus", "/org/a11y/bus"

log = logging.getLogger(__name__)


class Description:
    """What one window shows, for a screen reader.

    `contents` returns the window's targets (its labels and controls), and the intent (the action)
    of the target that has the focus. `perform` gets a target's intent when the reader activates it.
    """

    def __init__(
        self,
        title: str,
        zoom: float,
        contents: Callable[[], tuple[list[Target], Intent | None]],
        perform: Callable[[Intent], None],
    ) -> None:
        self.title, self.zoom, self.contents, self.perform = title, zoom, contents, perform
        self._readers = _readers()
        self._readers.descriptions.append(self)

    def changed(self) -> None:
        if self._readers.bridge and self in self._readers.descriptions:
            self._readers.bridge.changed(self)

    def end(self) -> None:
        if self in self._readers.descriptions:
            self._readers.descriptions.remove(self)
            if self._readers.bridge:
                self._readers.bridge.remove(self)


class _Readers:
    """Tracks whether a screen reader is on, and keeps an AT-SPI `Bridge` open for that time."""

    def __init__(self) -> None:
        self.descriptions: list[Description] = []
        self.bridge: Bridge | None = None
        self._status: Any = None
        if address := os.environ.get("AT_SPI_BUS_ADDRESS"):
            self._connect(address)
        else:
            Gio.bus_get(Gio.BusType.SESSION, None, self._joined_session)

    def _joined_session(self, _: object, result: Any) -> None:
        try:
            bus = Gio.bus_get_finish(result)
        except GLib.Error:  # a session need not have a bus
            return
        bus.set_exit_on_close(False)
        flags, interface = Gio.DBusProxyFlags.DO_NOT_AUTO_START, "org.a11y.Status"
        Gio.DBusProxy.new(bus, flags, None, _SERVICE, _PATH, interface, None, self._watch)

    def _watch(self, _: object, result: Any) -> None:
        self._status = Gio.DBusProxy.new_finish(result)
        for signal in ("g-properties-changed", "notify::g-name-owner"):
            self._status.connect(signal, lambda *_: handle(self._follow_status))
        handle(self._follow_status)

    def _is_reader_on(self) -> bool:
        return any(map(self._status.get_cached_property, ("IsEnabled", "ScreenReaderEnabled")))

    def _follow_status(self) -> None:
        if self._is_reader_on() and not self.bridge:
            method, flags = f"{_SERVICE}.GetAddress", Gio.DBusCallFlags.NONE
            self._status.call(method, None, flags, -1, None, self._got_address)
        elif self.bridge and not self._is_reader_on():
            self.bridge.close()
            self.bridge = None

    def _got_address(self, _: object, result: Any) -> None:
        try:
            (address,) = self._status.call_finish(result).unpack()
        except GLib.Error as error:
            log.warning("cannot find the screen reader's bus: %s", error.message)
        else:
            if self._is_reader_on() and not self.bridge:
                self._connect(address)

    def _connect(self, address: str) -> None:
        from .atspi import Bridge

        try:
            self.bridge = Bridge(address)
        except GLib.Error as error:
            log.warning("cannot reach the screen reader's bus: %s", error.message)
        for description in self.descriptions:
            description.changed()


_readers = cache(_Readers)
