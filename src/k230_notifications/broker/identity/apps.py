"""Identifying a D-Bus app from the name it claims, its real program and its desktop file."""

import os
from typing import NamedTuple

from ..model.events import Sender, Source, Trust
from ..model.names import NAMELESS, claimed_source, is_icon_name
from .desktop_files import DesktopFile, desktop_files
from .pins import Pins, paths_in
from .processes import Process, identify
from .programs import plain_name, speaks_for_others


class Claim(NamedTuple):
    """What an app says of itself."""

    name: str
    app_id: str | None
    icon: str | None  # a name in the icon theme, never a path


class App(NamedTuple):
    """What the broker concludes about an app."""

    sender: Sender
    app_id: str | None
    wm_class: str | None
    pid: int | None  # None for a tool such as notify-send, which has no window of its own
    icon_path: str | None  # the desktop file's icon, if that is a path and not a name


def recognise(process: Process, claim: Claim, pins: Pins, reserved: frozenset[str]) -> App:
    """Work out the name and icon to show for an app, and which events it may update.

    An unpinned app is identified by its program and its claimed name together, so it can update its
    events from a new connection too.
    """
    is_itself = bool(process.program) and not speaks_for_others(process.program)
    file, installed = _desktop_file(claim, process.program if is_itself else None)
    app_id = file.id if file else claim.app_id
    names = (claim.app_id, *((file.id, file.entry.name, file.entry.plain_name) if file else ()))
    app_names = tuple(dict.fromkeys((claim.name, *filter(None, names))))
    source, _ = identify(process, pins)
    identity = source.id
    if not source.verified:
        name = claim.name or (claim.app_id or "").removesuffix(".desktop")
        icon = claim.icon or (app_id if app_id and is_icon_name(app_id) else None)
        source = claimed_source(name, icon, reserved)
        identity = f"{source.id} {process.program}"
        if file:
            source = _named_by(file, source, reserved, installed=installed)
    own_icon = file.entry.icon if file and source.name != NAMELESS else None
    return App(
        Sender(source, process.program, identity, app_names),
        None
        if file and file.entry.in_terminal
        else app_id,  # a terminal app has no window to focus
        file.entry.wm_class if file else None,
        process.pid if is_itself else None,
        own_icon if own_icon and own_icon.startswith("/") else None,
    )


def installed_file(app_id: str, program: str | None = None) -> DesktopFile | None:
    """Find a desktop file that only root can change and, if given, that starts `program`."""
    for file in desktop_files(app_id):
        if (started := file.program()) and program in (None, started):
            return file
    return None


def _desktop_file(claim: Claim, program: str | None) -> tuple[DesktopFile | None, bool]:
    """Return the app's desktop file, and whether that file starts this very program."""
    name = claim.name if is_icon_name(claim.name) else None
    # A portal may give a Flatpak's id as its name.
    named = claim.app_id or (name if name and name.count(".") > 1 else None)
    if program:
        own_name = os.path.splitext(plain_name(paths_in(program)[-1]))[0]
        for guess in filter(None, dict.fromkeys((named, name, own_name))):
            if file := installed_file(guess, program):
                return file, True
    return next(desktop_files(named), None) if named else None, False


def _named_by(
    file: DesktopFile, claimed: Source, reserved: frozenset[str], *, installed: bool
) -> Source:
    icon = file.entry.icon if file.entry.icon and is_icon_name(file.entry.icon) else claimed.icon
    source = claimed_source(file.entry.name, icon, reserved)
    if source.name == NAMELESS:
        return claimed
    # The claimed name becomes the parent source, so that muting that name still mutes the app.
    has_other_name = claimed.id != source.id and claimed.name != NAMELESS
    return source._replace(
        trust=Trust.INSTALLED if installed else Trust.UNVERIFIED,
        parent=claimed if has_other_name else None,
    )
