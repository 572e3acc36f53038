"""Opens a link in the owner's browser."""

import logging

from gi.repository import Gio, GLib

from ...base.desktop_entry import read_entry
from ...base.sway import find_sway, sway_exec

log = logging.getLogger(__name__)


def open_in_browser(url: str) -> bool:
    """`url` is from `links.address`. Returns False if no browser could be started.

    Sway starts it where it can. A child of ours would share the shade's sandbox, and its end.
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
