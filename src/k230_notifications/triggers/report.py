"""What `k230-triggers list` says of each type. No I/O."""

import math
from typing import Any

from .clock import Moment, local
from .contract import Device, Kind
from .job import Job
from .state import State

Row = dict[str, Any]


def stored_row(kind: Kind, state: State) -> Row:
    """With no manager running, nothing is planned."""
    return {
        "id": kind.id,
        "origin": kind.origin,
        "trigger": type(kind.type.trigger).__name__.lower(),
        "toggle": kind.toggle,
        "state": "enabled" if state.is_enabled(kind) else "disabled",
        "last_result": state.record(kind.id).result,
        "next_run": None,
    }


def live_row(job: Job, state: State, now: Moment, *, online: bool) -> Row:
    row, wait = stored_row(job.kind, state), job.wait(state, now, online=online)
    row["last_result"] = job.result or row["last_result"]
    if job.running:
        row["state"] = "checking"
    elif job.waits_for:
        row["state"] = f"waiting for {job.waits_for}"
    if wait < math.inf:
        row["next_run"] = local(round(now.wall + wait)).isoformat()
    return row


def cells(row: Row) -> list[str]:
    on_event = row["trigger"] == Device.__name__.lower() and row["state"] == "enabled"
    next_run = row["next_run"] and row["next_run"][:19].replace("T", " ")
    return [
        row["id"],
        row["state"],
        next_run or ("on an event" if on_event else "-"),
        row["last_result"] or "-",
    ]
