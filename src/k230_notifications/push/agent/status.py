"""The answer to `status`. No I/O."""

from collections.abc import Mapping, Sequence
from typing import Any

from . import state
from .state import Enrolment, State

OFF, PENDING, ACTIVE, ERROR = "Off", "Pending", "Active", "Error"

REVOKED_BY_RELAY = (
    "the relay revoked this installation; run `k230-push-agent disable`, then `enable`"
)
NOT_RUNNING = "the agent is not running; start its unit, or `k230-push-agent run`"

_WAITING_FOR = {
    state.NEW: "about to register with the relay",
    state.REGISTERING: "registering with the relay",
    state.WAITING: "waiting for the relay's encrypted challenge",
    state.CONFIRMING: "answering the relay's challenge",
}


def describe(
    stored: State,
    *,
    fault: str | None,
    is_running: bool = False,
    is_connected: bool = False,
    problems: Sequence[str] = (),
    revocation_problems: Mapping[str, str] | None = None,
    topics: Sequence[tuple[str, str | None]] = (),
) -> dict[str, Any]:
    """It holds no token, key or endpoint, so it is safe to paste into a bug report."""
    enrolment = stored.enrolment
    status, reason = (
        (ERROR, fault) if fault else _judge(enrolment, is_running, is_connected, problems)
    )
    report: dict[str, Any] = {"status": status, "reason": reason, "running": is_running}
    if enrolment:
        report |= {
            "relay": enrolment.account.url,
            "profile": enrolment.account.profile,
            "sessions": enrolment.sessions,
            "distributor": enrolment.distributor,
            "installation_id": enrolment.installation_id,
            "revision": enrolment.revision,
            "generation": enrolment.generation,
        }
    report["revocations"] = [
        {
            "relay": each.account.url,
            "installation_id": each.installation_id,
            "problem": (revocation_problems or {}).get(each.installation_id),
        }
        for each in stored.revocations
    ]
    report["topics"] = [{"name": name, "problem": problem} for name, problem in topics]
    return report


def _judge(
    enrolment: Enrolment | None, is_running: bool, is_connected: bool, problems: Sequence[str]
) -> tuple[str, str | None]:
    if enrolment is None:
        return OFF, None
    if enrolment.phase == state.REVOKED:
        return ERROR, REVOKED_BY_RELAY
    if not is_running:
        return ERROR if enrolment.phase == state.ACTIVE else PENDING, NOT_RUNNING
    if problems:
        return ERROR, "; ".join(problems)
    if not is_connected:
        return PENDING, "connecting"
    if enrolment.phase == state.ACTIVE:
        return ACTIVE, None
    return PENDING, _WAITING_FOR[enrolment.phase]
