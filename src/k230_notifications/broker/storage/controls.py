"""Do Not Disturb and mutes on disk, so that they survive a reboot."""

import contextlib
import logging
from pathlib import Path

from ...base.files import load_state, save_state
from ...base.program import Failure
from ..model.controls import Controls, Period

VERSION = 1

log = logging.getLogger(__name__)


def load_controls(path: Path) -> Controls:
    """A file that cannot be read is set aside: it must not cost the device its notifications."""
    try:
        saved = load_state(path, VERSION)
    except Failure as failure:
        log.error("%s; Do Not Disturb and mutes start afresh", str(failure).partition("; ")[0])
        with contextlib.suppress(OSError):
            path.replace(f"{path}.unread")
        return Controls()
    if saved is None:
        return Controls()
    return Controls(Period(*saved["silence"]), Period(*saved["waiver"]), saved["muted"])


def save_controls(path: Path, controls: Controls) -> None:
    save_state(path, VERSION, controls._asdict())
