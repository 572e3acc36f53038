"""triggers.toml, as described in docs/triggers.md."""

from pathlib import Path
from typing import NamedTuple

from ...base.paths import config_file, config_folder
from ...base.settings import Table, read_toml
from ..api.types import NotificationType
from .command_check import check_type


class Config(NamedTuple):
    checks: list[type[NotificationType]]
    plugins: Path
    types: Table  # each entry is read once its type, and so its settings, are known


def load_config(given: str | None) -> Config:
    path = config_file(given, "triggers.toml")
    with read_toml(path) as table:
        checks, plugins = table.table("check"), table.optional("plugins", str)
        folder = path.parent / Path(plugins).expanduser() if path and plugins else None
        if folder and not folder.is_dir():
            raise table.error(f"plugins: there is no folder {folder}")
        return Config(
            [check_type(name, checks.table(name)) for name in checks],
            folder or config_folder() / "triggers",
            table.table("type"),
        )
