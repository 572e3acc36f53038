"""A file system is nearly full."""

import os
from datetime import timedelta
from typing import ClassVar

from ...base.language import _
from .. import Channel, Content, Context, NotificationType, Poll
from ..system.disks import usages
from ..system.sizes import size_in_words

PLENTY_BYTES = 2 * 10**9  # on a large disk, a small share is still room to work in


class DiskSpace(NotificationType):
    id = "disk-space"
    source_name = _("Disk space")
    trigger = Poll(timedelta(minutes=10), stored=False)
    channel = Channel(private=False)
    image = "drive-harddisk"
    standing = True
    settings: ClassVar = {"free_percent": 5.0}
    ranges: ClassVar = {"free_percent": (0, 100)}

    def should_fire(self, context: Context) -> bool:
        alerted, still_full = context.memory.get("alerted", []), []
        self._full = {}
        for place, usage in usages():
            limit = min(PLENTY_BYTES, usage.total * context.settings["free_percent"] / 100)
            name = os.fsencode(place).decode(errors="replace")
            if name in alerted and usage.free < 2 * limit:
                still_full.append(name)
            elif usage.free < limit:
                self._full[name] = usage.free
        for name in set(alerted) - set(still_full):
            context.resolve(name)
        if alerted or self._full:
            context.memory["alerted"] = sorted([*still_full, *self._full])
        return bool(self._full)

    def content(self, context: Context) -> list[Content]:
        body = _("{place} has {size} left. Delete some files.")
        return [
            Content(
                _("Storage almost full"), body.format(place=name, size=size_in_words(free)), name
            )
            for name, free in self._full.items()
        ]
