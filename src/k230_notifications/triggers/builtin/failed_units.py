"""The alert for a systemd unit that has failed."""

import json
import os
import subprocess
from datetime import timedelta

from ...base.language import _
from ..api import Content, Context, NotificationType, Poll

_COMMAND = ["systemctl", "list-units", "--state=failed", "--output=json"]


class FailedUnits(NotificationType):
    id = "failed-unit"
    source_name = _("Services")
    trigger = Poll(timedelta(minutes=10), stored=False)
    image = "dialog-error"

    def should_fire(self, context: Context) -> bool:
        if not os.path.isdir("/run/systemd/system"):  # systemd is not running; see sd_booted(3)
            return False
        listed = subprocess.run(_COMMAND, capture_output=True, check=True, timeout=50).stdout
        failed, alerted = {each["unit"] for each in json.loads(listed)}, set(context.memory)
        for unit in alerted - failed:
            del context.memory[unit]
            context.resolve(unit)
        self._new = sorted(failed - alerted)
        context.memory |= dict.fromkeys(self._new, True)
        return bool(self._new)

    def content(self, context: Context) -> list[Content]:
        summary, body = _("{unit} failed"), _("To see why, run: systemctl status {unit}")
        return [
            Content(summary.format(unit=unit), body.format(unit=unit), unit) for unit in self._new
        ]
