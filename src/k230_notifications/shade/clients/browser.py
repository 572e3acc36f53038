"""The owner's browser."""

import logging
import os
import socket
import struct

from gi.repository import Gio, GLib

from ..display.toolkit import GTK_ENVIRONMENT

log = logging.getLogger(__name__)

_RUN_COMMAND = 0  # sway-ipc(7)


def open_in_browser(url: str) -> bool:
    """`url` is from `links.address`. Returns False if no browser could be started.

    Sway starts it where it can. A child of ours would share the shade's sandbox, and its end.
    """
    browser = Gio.AppInfo.get_default_for_uri_scheme(url.partition(":")[0])
    if not browser:
        return False
    try:
        if sway := os.environ.get("SWAYSOCK"):
            _through_sway(sway, _command(browser.get_commandline(), url))
        else:
            context = Gio.AppLaunchContext()
            for name in GTK_ENVIRONMENT:
                context.unsetenv(name)
            browser.launch_uris([url], context)
    except (OSError, GLib.Error) as error:
        log.warning("cannot start the browser: %s", error)
        return False
    return True


def _command(exec_line: str, url: str) -> str:
    """From a desktop entry's Exec, whose other field codes stand for nothing here."""
    words = GLib.shell_parse_argv(exec_line)[1]
    if not {"%u", "%U"} & set(words):
        words.append("%u")
    words = [url if word in ("%u", "%U") else word for word in words]
    return " ".join(GLib.shell_quote(word) for word in words if not word.startswith("%"))


def _through_sway(path: str, command: str) -> None:
    payload = f"exec {command}".encode()
    sway = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
    try:
        sway.connect(path)
        sway.sendall(b"i3-ipc" + struct.pack("=II", len(payload), _RUN_COMMAND) + payload)
    except OSError:
        sway.close()
        raise
    # Sway drops, unread, what a client sent just before it hung up.
    ready = GLib.IOCondition.IN
    GLib.unix_fd_add_full(GLib.PRIORITY_DEFAULT, sway.fileno(), ready, lambda *_: sway.close())
