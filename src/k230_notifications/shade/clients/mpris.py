"""Media players, over MPRIS. The connection lasts only while the shade is open."""

import contextlib
import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from gi.repository import Gio, GLib

from ..model.players import PLAYER_PREFIX, Players
from ..model.rows import Track

_ROOT, _PLAYER = "org.mpris.MediaPlayer2", "org.mpris.MediaPlayer2.Player"
_PATH = "/org/mpris/MediaPlayer2"
_BUS, _BUS_PATH = "org.freedesktop.DBus", "/org/freedesktop/DBus"
_PROPERTIES = "org.freedesktop.DBus.Properties"
PATIENCE_MILLISECONDS = 10_000

log = logging.getLogger(__name__)


class Mpris:
    """Follows the session's players, and calls `changed` whenever the track to show changes."""

    def __init__(self, changed: Callable[[Track | None], None]) -> None:
        self._changed = changed
        self._players = Players()
        self._track: Track | None = None
        self._bus: Any = None
        self._subscriptions: list[int] = []
        self._owners: dict[str, str] = {}  # each player's unique bus name, by its well-known name
        self._closing = Gio.Cancellable()
        flags = Gio.DBusConnectionFlags
        client = flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION
        with contextlib.suppress(GLib.Error):  # a session need not have a bus
            address = Gio.dbus_address_get_for_bus_sync(Gio.BusType.SESSION)
            Gio.DBusConnection.new_for_address(address, client, None, self._closing, self._joined)

    def order(self, method: str) -> None:
        """Call a method such as PlayPause on the player whose track is shown."""
        if player := self._players.current():
            self._call(player, _PATH, _PLAYER, method, None, lambda *_: None)

    def close(self) -> None:
        self._closing.cancel()
        if self._bus:
            for subscription in self._subscriptions:
                self._bus.signal_unsubscribe(subscription)
            self._bus.close()

    def _joined(self, _: object, result: Any) -> None:
        try:
            self._bus = bus = Gio.DBusConnection.new_for_address_finish(result)
        except GLib.Error:
            return
        flags = Gio.DBusSignalFlags
        owners = _BUS, _BUS, "NameOwnerChanged", _BUS_PATH, _ROOT, flags.MATCH_ARG0_NAMESPACE
        properties = None, _PROPERTIES, "PropertiesChanged", _PATH, _PLAYER, flags.NONE
        self._subscriptions = [
            bus.signal_subscribe(*owners, self._owner_changed),
            bus.signal_subscribe(*properties, self._properties_changed),
        ]
        self._call(_BUS, _BUS_PATH, _BUS, "ListNames", None, self._listed)

    def _listed(self, names: list[str]) -> None:
        for name in names:
            if name.startswith(PLAYER_PREFIX):
                self._call(_BUS, _BUS_PATH, _BUS, "GetNameOwner", name, partial(self._found, name))

    def _owner_changed(self, *signal: Any) -> None:
        name, _, owner = signal[-1].unpack()
        self._owners.pop(name, None)
        self._players.remove(name)
        self._publish()
        if owner:
            self._found(name, owner)

    def _found(self, name: str, owner: str) -> None:
        self._owners[name] = owner
        for interface in (_ROOT, _PLAYER):
            self._fetch(name, interface)

    def _properties_changed(self, _: object, sender: str, *signal: Any) -> None:
        """Fetch all of the player's properties again, since the signal may omit new values."""
        for name, owner in self._owners.items():
            if owner == sender:
                self._fetch(name, _PLAYER)

    def _fetch(self, name: str, interface: str) -> None:
        def fetched(properties: object = None) -> None:
            if name in self._owners and isinstance(properties, dict):
                self._players.update(name, properties)
                self._publish()

        self._call(name, _PATH, _PROPERTIES, "GetAll", interface, fetched)

    def _publish(self) -> None:
        if (track := self._players.track()) != self._track:
            self._track = track
            self._changed(track)

    def _call(
        self,
        name: str,
        path: str,
        interface: str,
        method: str,
        argument: str | None,
        then: Callable[..., None],
    ) -> None:
        def answered(bus: Any, result: Any) -> None:
            try:
                reply = bus.call_finish(result)
            except GLib.Error as error:
                log.debug("%s did not answer %s: %s", name, method, error.message)
            else:
                then(*reply.unpack())

        arguments = GLib.Variant("(s)", (argument,)) if argument else None
        manner = Gio.DBusCallFlags.NO_AUTO_START, PATIENCE_MILLISECONDS, self._closing
        self._bus.call(name, path, interface, method, arguments, None, *manner, answered)
