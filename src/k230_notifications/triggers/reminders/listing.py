"""Printing reminders. `remind --list` needs little more than this module, and so starts fast."""

import json
import sys
from datetime import datetime
from pathlib import Path

from ...base.language import _
from ...base.terminal import print_table
from ...wire.text import one_line
from .. import clock
from ..storage import database
from .book import TYPE_ID, Book, Pending, in_order


def show_all(folder: Path, *, as_json: bool) -> None:
    path = folder / database.FILE
    contents = database.read(path)
    memory = {"reminders": database.reminders_in(contents.rows)}
    if not contents.is_whole and (path.exists() or (folder / database.OLD_FILE).exists()):
        from ..storage.store import Store

        store = Store(folder)
        memory = store.read().of(TYPE_ID).recall()
        if store.damage:
            print(store.damage.summary, file=sys.stderr)
    show(in_order(Book(memory).pending(clock.now())), as_json=as_json)


def show(reminders: list[Pending], *, as_json: bool) -> None:
    if as_json:
        print(json.dumps([each.described() for each in reminders]))
    elif reminders:
        print_table([["N", _("DUE"), _("REPEATS"), _("TEXT")], *map(_cells, reminders)])
    else:
        print(_("No reminders."))


def _cells(pending: Pending) -> list[str]:
    reminder = pending.described()
    due = (
        _("paused") if reminder["paused"] else f"{datetime.fromisoformat(reminder['due']):%a %F %T}"
    )
    repeats = reminder["repeats_label"] or _("once")
    return [str(reminder["id"]), due, repeats, one_line(reminder["text"])]
