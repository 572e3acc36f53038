"""The alert for a memory card or a drive that was plugged in or removed."""

import os
from datetime import timedelta

from ...base.language import _
from ..api import Channel, Content, Context, Device, NotificationType
from .sysfs import devices, number, size_in_words, text

_SECTOR_BYTES = 512  # the unit of sizes in sysfs, whatever the disk's real sector size


class Storage(NotificationType):
    id = "storage"
    source_name = _("Drives")
    trigger = Device("block")
    channel = Channel(private=False)
    image = "drive-removable-media"
    ttl = timedelta(minutes=10)

    def should_fire(self, context: Context) -> bool:
        """Compare the disks with those last seen. The first check only records them."""
        known, self._news = context.memory, []
        disks = {os.path.basename(each): each for each in devices("block") if _is_medium(each)}
        if context.is_first:
            known.clear()
        for name in sorted(known.keys() - disks.keys()):
            self._news.append(Content(_("Storage removed"), known.pop(name), name))
        for name in sorted(disks.keys() - known.keys()):
            known[name] = _description(disks[name])
            self._news.append(Content(_("Storage connected"), known[name], name))
        return bool(self._news) and not context.is_first

    def content(self, context: Context) -> list[Content]:
        return self._news


def _is_medium(device: str) -> bool:
    """Whether a block device is a real disk, and not a partition or an empty card reader."""
    is_disk = "DEVTYPE=disk" in (text(device, "uevent") or "").split()
    return is_disk and "/virtual/" not in device and bool(number(device, "size"))


def _description(disk: str) -> str:
    import pyudev  # imported late, to keep the idle service small: only a new disk needs it

    name = os.path.basename(disk)
    for each in pyudev.Context().list_devices(subsystem="block", sys_name=name):
        labels = (each.properties.get(key) for key in ("ID_FS_LABEL", "ID_MODEL", "ID_NAME"))
        name = next(filter(None, labels), name)
    size = size_in_words((number(disk, "size") or 0) * _SECTOR_BYTES)
    return f"{name.replace('_', ' ')}, {size}"
