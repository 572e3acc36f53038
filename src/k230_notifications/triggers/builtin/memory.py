"""Memory is running out."""

import os
from datetime import timedelta
from typing import ClassVar

import psutil

from ...base.language import _
from .. import Content, Context, NotificationType, Poll
from ..system.sizes import size_in_words


class Memory(NotificationType):
    id = "memory"
    source_name = _("Memory")
    trigger = Poll(timedelta(minutes=2), stored=False)
    image = "dialog-warning"
    ttl = timedelta(hours=1)
    standing = True
    settings: ClassVar = {"available_percent": 8.0}
    ranges: ClassVar = {"available_percent": (0, 100)}

    def should_fire(self, context: Context) -> bool:
        memory = psutil.virtual_memory()
        limit = memory.total * context.settings["available_percent"] / 100
        if memory.available >= 2 * limit and context.memory.pop("alerted", False):
            context.resolve()
        if memory.available >= limit or context.memory:
            return False
        context.memory["alerted"] = True
        return True

    def content(self, context: Context) -> Content:
        """It names the largest program that the owner is able to close."""
        size, name = max(
            (each.info["memory_info"].rss, each.info["name"])
            for each in psutil.process_iter(["name", "uids", "memory_info"])
            if each.info["memory_info"] and each.info["uids"].real == os.getuid()
        )
        body = _("Close an app. The largest is {name}, with {size}.")
        return Content(_("Memory is low"), body.format(name=name, size=size_in_words(size)))
