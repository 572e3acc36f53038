"""Do Not Disturb and mutes on disk, so that they survive a reboot."""

from pathlib import Path

from ..base.files import load_state, save_state
from .model.controls import Controls, Period

VERSION = 1


def load_controls(path: Path) -> Controls:
    if (saved := load_state(path, VERSION)) is None:
        return Controls()
    return Controls(Period(*saved["silence"]), Period(*saved["waiver"]), saved["muted"])


def save_controls(path: Path, controls: Controls) -> None:
    save_state(path, VERSION, controls._asdict())
