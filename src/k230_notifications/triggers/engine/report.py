"""The rows of `k230-triggers list`: each alert's state, next run and last result."""

import math
from typing import Any

from ...base.language import _
from ..api import Device
from ..clock import Moment, local
from .job import Job
from .run import CLOCK, FIRED, NETWORK, QUIET, SIGN_IN
from .state import ConfiguredType, State

Row = dict[str, Any]


def stored_row(configured: ConfiguredType, state: State) -> Row:
    """Build an alert's row from the saved state. Only the running service knows `next_run`."""
    return {
        "id": configured.id,
        "origin": configured.origin,
        "trigger": type(configured.type.trigger).__name__.lower(),
        "toggle": configured.toggle,
        "state": "enabled" if state.is_enabled(configured) else "disabled",
        "last_result": state.of(configured.id).result,
        "next_run": None,
    }


def live_row(job: Job, state: State, now: Moment, *, online: bool) -> Row:
    row, wait = stored_row(job.configured, state), job.wait(state, now, online=online)
    row["last_result"] = job.result or row["last_result"]
    if job.running or job.hung:
        row["state"] = "checking"
    elif job.waits_for:
        row["state"] = f"waiting for {job.waits_for}"
    if wait < math.inf:
        row["next_run"] = local(round(now.wall + wait)).isoformat()
    return row


def cells(row: Row) -> list[str]:
    """Translate a row, which is in English for programs, into cells for the owner."""
    words = {
        "enabled": _("enabled"),
        "disabled": _("disabled"),
        "checking": _("checking"),
        f"waiting for {NETWORK}": _("waiting for the network"),
        f"waiting for {SIGN_IN}": _("waiting for a sign-in"),
        f"waiting for {CLOCK}": _("waiting for the clock to be set"),
        FIRED: _("fired"),
        QUIET: _("quiet"),
    }
    on_event = row["trigger"] == Device.__name__.lower() and row["state"] == "enabled"
    next_run = row["next_run"] and row["next_run"][:19].replace("T", " ")
    return [
        row["id"],
        words.get(row["state"]) or row["state"],
        next_run or (_("on an event") if on_event else "-"),
        words.get(row["last_result"], row["last_result"] or "-"),
    ]
