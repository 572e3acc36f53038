"""Key bindings such as `bindsym Mod4+n nop k230 toggle`.

Sway reports each pressed binding to its IPC subscribers, and `nop` itself does nothing. So a key
reaches the broker without a new process, which would take over a second to start on a slow core.
"""

import logging
import re
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from ...wire import operations
from ...wire.errors import Refused
from .shade import ShadeRemote

if TYPE_CHECKING:
    from ...wire.operations import Call

SHADE_COMMANDS = ("open", "close", "toggle", "glance")
BROKER_COMMANDS: "dict[str, Call[Any]]" = {
    "dismiss-latest": operations.DISMISS({"latest": True}),
    "dismiss-all": operations.DISMISS_ALL({}),
    "open-latest": operations.ACTION({"latest": True}),
    "restore": operations.RESTORE({}),
    "silence": operations.SILENCE({}),
    "hide": operations.HIDE({}),
    "dnd": operations.DND({"mode": "toggle"}),
    "dnd toggle": operations.DND({"mode": "toggle"}),
    "dnd on": operations.DND({"mode": "on"}),
    "dnd off": operations.DND({"mode": "off"}),
}

log = logging.getLogger(__name__)


def commands_in(binding: str) -> list[str]:
    """Return what follows each `nop k230`. A binding may chain commands with `;` or `,`."""
    chained = (each.replace('"', "").casefold().split() for each in re.split("[;,]", binding))
    return [" ".join(words[2:]) for words in chained if words[:2] == ["nop", "k230"]]


async def obey(
    commands: list[str], perform: "Callable[[Call[Any]], Awaitable[object]]", shade: ShadeRemote
) -> None:
    for command in commands:
        if command in SHADE_COMMANDS:
            await shade.ask({"command": command})
        elif command in BROKER_COMMANDS:
            try:
                await perform(BROKER_COMMANDS[command])
            except Refused as refusal:
                log.info("`nop k230 %s` did nothing: %s", command, refusal)
        else:
            known = ", ".join((*SHADE_COMMANDS, *BROKER_COMMANDS))
            log.warning("`nop k230 %s` is no command; use one of %s", command, known)
