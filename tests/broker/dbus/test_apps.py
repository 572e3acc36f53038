"""An app's name, icon and window. Apps that root installed are tested in tests/privileged."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from k230_notifications.broker.identity.desktop_files import desktop_files
from tools.lab import Broker, wait_for
from tools.lab.app import App

SPOTIFY = """# A comment
[Desktop Entry]
GenericName=Music Player
Name = Spotify
Name[pt]=Música
Icon=spotify-client
Exec=/usr/bin/flatpak run com.spotify.Client
StartupWMClass=SpotifyWindow

[Desktop Action next]
Name=Next
"""

WINDOWED_APP = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gio, GLib, Gtk
Gtk.Window().show()
name = "org.freedesktop.Notifications"
arguments = GLib.Variant("(susssasa{sv}i)", ("Plain", 0, "", "Hello", "", [], {}, -1))
bus = Gio.bus_get_sync(Gio.BusType.SESSION)
bus.call_sync(name, "/org/freedesktop/Notifications", name, "Notify", arguments, None, 0, -1)
Gtk.main()
"""


def install(lab, name, text=SPOTIFY, folder=".local/share"):
    return lab.write(f"{folder}/applications/{name}.desktop", text)


def shown(broker):
    event = broker.events()[0]
    return event["source"], event["icon"]


def tap(lab, broker, summary):
    wait_for(lambda: broker.await_event(summary)["action_available"], "the window to be found")
    lab.run("k230-notifications", "action", "--latest")


def test_a_flatpak_has_the_name_and_icon_in_its_desktop_file(lab, broker, app):
    install(lab, "com.spotify.Client", folder=".local/share/flatpak/exports/share")
    app.notify("By hint", app="", desktop_entry=("s", "com.spotify.Client"))
    assert shown(broker) == ("Spotify (unverified)", "spotify-client")
    app.notify("By name", app="com.spotify.Client")
    assert shown(broker) == ("Spotify (unverified)", "spotify-client")


@pytest.mark.parametrize(
    ("file", "hint"),
    [
        ("org.telegram.desktop", "org.telegram.desktop"),
        ("spotify", "spotify.desktop"),
        ("spotify", "Spotify"),
        ("vendor/player", "vendor-player"),
    ],
)
def test_each_spelling_of_an_id_finds_its_file(lab, broker, app, file, hint):
    install(lab, file, "\ufeff" + SPOTIFY.replace("\n", "\r\n"))
    app.notify("Song", app="raw", desktop_entry=("s", hint))
    assert shown(broker) == ("Spotify (unverified)", "spotify-client")


def test_the_name_is_in_the_owners_language(lab, bus):
    lab.env["LANGUAGE"] = "pt_BR"
    broker = Broker(lab, pins={}, dbus=True)
    install(lab, "spotify")
    lab.run("notify-send", "-h", "string:desktop-entry:spotify", "Song")
    assert broker.events()[0]["name"] == "Música"


def test_an_apps_own_icon_and_a_desktop_files_picture_are_both_kept(lab, broker, app):
    logo = lab.write("logo.png", "logo")
    install(lab, "named")
    install(lab, "pictured", SPOTIFY.replace("spotify-client", str(logo)))
    app.notify("a", icon="dialog-warning", desktop_entry=("s", "named"))
    app.notify("b", desktop_entry=("s", "pictured"))
    pictured, named = broker.events()
    assert (named["icon"], named["image"]) == ("spotify-client", "dialog-warning")
    assert Path(pictured["icon_file"]).read_text() == "logo"


def test_a_bad_desktop_file_costs_only_its_name(lab, broker, app):
    install(lab, "binary", os.urandom(1_000_000))
    install(lab, "hidden", "[Desktop Entry]\nName=Gone\nHidden=true")
    install(lab, "posing", "[Desktop Entry]\nName=System\nIcon=/dev/zero\nExec='")
    install(lab, "null", "[Desktop Entry]\nName=App\nIcon=/a\0\nExec=/a\0")
    os.mkfifo(lab.root / ".local/share/applications/pipe.desktop")
    for name in ("binary", "hidden", "posing", "null", "pipe", "../applications/absent"):
        app.notify(name, desktop_entry=("s", name))
        assert shown(broker)[0] == "App (unverified)"


@pytest.mark.parametrize("source_id", ["app:spotify", "app:raw"])
def test_it_is_muted_by_either_name(lab, broker, app, source_id):
    install(lab, "spotify")
    broker.request("mute", source_id=source_id)
    app.notify("Song", app="raw", desktop_entry=("s", "spotify"))
    assert broker.state()["preview"] is None


def test_a_users_own_desktop_file_vouches_for_nothing(lab, bus, broker):
    install(lab, "bank", f"[Desktop Entry]\nName=Bank\nExec={sys.executable} {sys.argv[0]}")
    with App(bus) as app:
        app.notify("Log in", desktop_entry=("s", "bank"))
    assert shown(broker)[0] == "Bank (unverified)"


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("/opt/a %U", ["/opt/a"]),
        (r'"/opt/my app" --rate=5%% --open=%f', ["/opt/my app", "--rate=5%", "--open="]),
        (r'/opt/a "say \\"hi\\" \\$5" a\sb', ["/opt/a", 'say "hi" $5', "a", "b"]),
        ("env A=1 /opt/a", ["env", "A=1", "/opt/a"]),
        ('/opt/a "unclosed', []),
        ("", []),
    ],
)
def test_an_exec_line_becomes_a_command(lab, monkeypatch, line, command):
    monkeypatch.setenv("XDG_DATA_HOME", str(lab.root))
    install(lab, "a", f"[Desktop Entry]\nName=A\nExec={line}", folder=".")
    assert next(desktop_files("a")).command() == command


@pytest.mark.parametrize(
    ("hint", "window_id"),
    [("org.telegram.desktop",) * 2, ("chat.desktop", "Chat"), ("spotify", "spotifywindow")],
)
def test_a_tap_focuses_by_desktop_id_or_window_class(lab, sway, broker, app, hint, window_id):
    install(lab, "spotify")
    window, _ = sway.open_window(window_id), sway.open_window("other")
    app.notify("Hello", desktop_entry=("s", hint))
    tap(lab, broker, "Hello")
    assert sway.focused() == window


def test_a_tap_focuses_by_pid(lab, sway, broker):
    script = lab.write("plain.py", WINDOWED_APP)
    pid = lab.spawn(
        sys.executable, script, env={"NO_AT_BRIDGE": "1"}, stdout=subprocess.DEVNULL
    ).pid
    [window] = wait_for(lambda: [c["id"] for c in sway.containers() if c.get("pid") == pid])
    sway.open_window("other")
    tap(lab, broker, "Hello")
    assert sway.focused() == window


def test_a_key_binding_has_no_token_but_still_raises_an_app_that_hears_taps(lab, sway, broker, app):
    window, _ = sway.open_window("chat"), sway.open_window("other")
    event_id = app.notify("Hello", actions=["default", ""], desktop_entry=("s", "chat"))
    tap(lab, broker, "Hello")
    assert sway.focused() == window
    assert app.signals()[0] == ("ActionInvoked", event_id, "default")
