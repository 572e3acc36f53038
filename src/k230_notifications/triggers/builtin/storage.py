"""A card or a drive was plugged in or removed."""

from datetime import timedelta
from typing import Any

import pyudev

from ...base.language import _
from .. import Channel, Content, Context, Device, NotificationType
from ..system.sizes import size_in_words
from ..system.sysfs import number

_SECTOR_BYTES = 512  # sysfs counts in these, whatever the medium's own


def _is_real_disk(device: Any) -> bool:
    return device.device_type == "disk" and "/virtual/" not in device.device_path


def _description(disk: Any) -> str | None:
    """None for a reader with no card in it."""
    if disk.action == "remove" or not (sectors := number(disk, "size")):
        return None
    names = (disk.properties.get(key) for key in ("ID_FS_LABEL", "ID_MODEL", "ID_NAME"))
    name = next(filter(None, names), disk.sys_name).replace("_", " ")
    return f"{name}, {size_in_words(sectors * _SECTOR_BYTES)}"


class Storage(NotificationType):
    id = "storage"
    source_name = _("Drives")
    trigger = Device("block")
    channel = Channel(private=False)
    image = "drive-removable-media"
    ttl = timedelta(minutes=10)

    def should_fire(self, context: Context) -> bool:
        """At start it only takes stock, so that udev's replay of every device is no news."""
        known, self._news = context.memory, []
        devices = context.devices or pyudev.Context().list_devices(subsystem="block")
        if not context.devices:
            known.clear()
        for name, disk in {each.sys_name: each for each in devices if _is_real_disk(each)}.items():
            description = _description(disk)
            if description and name not in known:
                known[name] = description
                self._news.append(Content(_("Storage connected"), description, name))
            elif not description and name in known:
                self._news.append(Content(_("Storage removed"), known.pop(name), name))
        return bool(context.devices and self._news)

    def content(self, context: Context) -> list[Content]:
        return self._news
