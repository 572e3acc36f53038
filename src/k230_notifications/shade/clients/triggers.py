"""Sends commands to `k230-triggers`, the service that stores the reminders and rings them."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from gi.repository import GLib

from ...base import control
from ...base.language import _
from ...base.paths import state_folder
from ...base.program import Failure
from ...wire.reminders import CONTROL_SOCKET, AskNextReminder, Command
from ..display.loop import handle

PATIENCE_SECONDS = 20.0

log = logging.getLogger(__name__)


class Triggers:
    """Sends reminder commands in order on one thread, and delivers the answers on the main loop."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(max_workers=1)

    def ask(
        self,
        command: Command | AskNextReminder,
        done: Callable[[Any], None],
        failed: Callable[[str], None],
    ) -> None:
        def work() -> None:
            try:
                answer = control.ask(state_folder() / CONTROL_SOCKET, command, PATIENCE_SECONDS)
                if answer is None:
                    raise Failure(_("The reminder service is not running"))
            except Failure as failure:
                GLib.idle_add(handle, failed, str(failure))
            except Exception:
                log.exception("could not ask the trigger manager")
                GLib.idle_add(handle, failed, _("That did not work"))
            else:
                GLib.idle_add(handle, done, answer)

        self._thread.submit(work)
