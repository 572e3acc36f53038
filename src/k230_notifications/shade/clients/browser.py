"""Opens a link in the owner's browser."""

import logging

from gi.repository import Gio, GLib

from ...base.desktop_entry import read_entry
from ...base.sway import find_sway, sway_exec

log = logging.getLogger(__name__)


def open_in_browser(url: str) -> bool:
    """Open a URL that `links.address` returned. Return False if no browser could be started.

    Under Sway, the compositor starts the browser. A child of the shade would share the shade's
    sandbox, and be killed when the shade stops.
    """
    browser = Gio.AppInfo.get_default_for_uri_scheme(url.partition(":")[0])
    if not browser:
        return False
    if find_sway():
        entry = read_entry(browser.get_property("filename"))
        return bool(entry and (words := entry.command(url)) and sway_exec(words))
    try:
        return bool(browser.launch_uris([url], None))
    except GLib.Error as error:
        log.warning("cannot start the browser: %s", error.message)
        return False
