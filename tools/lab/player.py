"""player.py NAME [ART]: a media player with three tracks and no sound, on the session bus.

It prints each method that it is asked for. It needs only PyGObject, so it runs in the VM too.
"""

import sys

from gi.repository import Gio, GLib

ROOT, PLAYER = "org.mpris.MediaPlayer2", "org.mpris.MediaPlayer2.Player"
PATH = "/org/mpris/MediaPlayer2"
TRACKS = ("Low Tide", "Night Ferry", "Harbour Lights")
INTERFACES = f"""<node>
  <interface name="{ROOT}"><property name="Identity" type="s" access="read"/></interface>
  <interface name="{PLAYER}">
    <method name="PlayPause"/> <method name="Next"/> <method name="Previous"/>
    <property name="PlaybackStatus" type="s" access="read"/>
    <property name="Metadata" type="a{{sv}}" access="read"/>
    <property name="CanGoNext" type="b" access="read"/>
    <property name="CanGoPrevious" type="b" access="read"/>
  </interface>
</node>"""


class Player:
    def __init__(self, name, art=""):
        self.name, self.art = name, art
        self.track, self.playing = 0, True
        self.bus = Gio.bus_get_sync(Gio.BusType.SESSION)
        for interface in Gio.DBusNodeInfo.new_for_xml(INTERFACES).interfaces:
            self.bus.register_object(PATH, interface, self.called, self.get)
        Gio.bus_own_name_on_connection(self.bus, f"{ROOT}.{name.lower()}", 0)

    def get(self, *request):
        metadata = {
            "xesam:title": GLib.Variant("s", TRACKS[self.track]),
            "xesam:artist": GLib.Variant("as", ["The Breakwaters"]),
            "mpris:artUrl": GLib.Variant("s", self.art and f"file://{self.art}"),
        }
        return {
            "Identity": GLib.Variant("s", self.name),
            "PlaybackStatus": GLib.Variant("s", "Playing" if self.playing else "Paused"),
            "Metadata": GLib.Variant("a{sv}", metadata),
            "CanGoNext": GLib.Variant("b", self.track < len(TRACKS) - 1),
            "CanGoPrevious": GLib.Variant("b", self.track > 0),
        }[request[-1]]

    def called(self, *request):
        method, _, invocation = request[-3:]
        print(method, flush=True)
        self.playing ^= method == "PlayPause"
        self.track += {"Next": 1, "Previous": -1}.get(method, 0)
        invocation.return_value(None)
        changed = GLib.Variant("(sa{sv}as)", (PLAYER, {}, ["Metadata", "PlaybackStatus"]))
        self.bus.emit_signal(
            None, PATH, "org.freedesktop.DBus.Properties", "PropertiesChanged", changed
        )


if __name__ == "__main__":
    player = Player(*sys.argv[1:])
    GLib.MainLoop().run()
