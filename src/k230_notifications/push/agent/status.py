"""Building the report that `status` prints. No I/O."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...base.language import _
from .. import api
from . import ACTIVE, ERROR, OFF, PENDING
from .state import enrolment as phases
from .state.enrolment import Enrolment
from .state.records import AgentState, RegisteredApp

REVOKED_BY_RELAY = _(
    "the relay revoked this installation; run `k230-push-agent disable`, then `enable`"
)
NOT_RUNNING = _("the agent is not running; start its unit, or `k230-push-agent run`")

_WAITING_FOR = {
    phases.NEW: _("about to register with the relay"),
    phases.REGISTERING: _("registering with the relay"),
    phases.WAITING: _("waiting for the relay's encrypted challenge"),
    phases.CONFIRMING: _("answering the relay's challenge"),
}


def describe(
    stored: AgentState,
    *,
    fault: str | None,
    is_running: bool = False,
    is_connected: bool = False,
    problems: Sequence[str] = (),
    revocation_problems: Mapping[str, str] | None = None,
    topics: Sequence[tuple[str, str | None]] = (),
    app_problem: Callable[[RegisteredApp], str | None] = lambda app: NOT_RUNNING,
) -> dict[str, Any]:
    """Return the status report. It holds no token, key or secret URL, so it is safe to share."""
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
            "direct": enrolment.endpoint == api.DIRECT,
            "installation_id": enrolment.installation_id,
            "revision": enrolment.revision,
            "generation": enrolment.generation,
            "unsent_answers": sum(not each.is_dismissal for each in stored.answers.values()),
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
    report["apps"] = [
        {
            "service": app.service,
            "description": app.description,
            "waiting": len(app.messages),
            "problem": app_problem(app),
        }
        for app in stored.apps.values()
        if not app.is_removed
    ]
    return report


def _judge(
    enrolment: Enrolment | None, is_running: bool, is_connected: bool, problems: Sequence[str]
) -> tuple[str, str | None]:
    if enrolment is None:
        return OFF, None
    if enrolment.phase == phases.REVOKED:
        return ERROR, REVOKED_BY_RELAY
    if not is_running:
        return ERROR if enrolment.phase == phases.ACTIVE else PENDING, NOT_RUNNING
    if problems:
        return ERROR, "; ".join(problems)
    if not is_connected:
        return PENDING, _("connecting")
    if enrolment.phase == phases.ACTIVE:
        return ACTIVE, None
    return PENDING, _WAITING_FOR[enrolment.phase]
