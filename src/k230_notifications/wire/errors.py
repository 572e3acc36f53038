"""The protocol's failure codes, and what a person can do about each."""

ADVICE = {
    "invalid-request": ("the broker could not read the request", ""),
    "invalid-priority": ("the priority must be ordinary, important or critical", ""),
    "unknown-operation": ("the broker has no such operation", "restart it if it was upgraded"),
    "request-timeout": ("the request came too slowly", "send it again"),
    "wrong-user": ("this broker belongs to another user", "run the command as that user"),
    "not-trusted": ("only root or a pinned sender may do this", "see `k230-notifications whoami`"),
    "history-full": ("history is full of ongoing critical events", "resolve one and try again"),
    "event-gone": ("there is no such notification", "`k230-notifications history` lists them"),
    "critical-retained": ("this event is ongoing", "it goes when its source resolves it"),
    "target-unavailable": ("its window is not there, or Sway did not answer", "try again"),
    "no-such-action": ("this notification has no such button", "the first has index 0"),
    "app-unavailable": ("the program that sent this is not listening", "start it and try again"),
    "too-many-streams": ("too many programs are watching or listening", "stop one and try again"),
    "busy": ("too many requests are waiting for Sway or the bus", "try again"),
    "bad-config": ("the configuration has a mistake, and the old one stays in force", ""),
    "not-saved": ("it is in force, but could not be written to disk", "see the broker's log"),
}

RETRYABLE = frozenset(
    {
        "request-timeout",
        "history-full",
        "target-unavailable",
        "app-unavailable",
        "too-many-streams",
        "busy",
        "not-saved",
    }
)


class BrokerError(Exception):
    """A request did not succeed. The message says what went wrong, and then what to do."""

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(f"{problem}; {remedy}" if remedy else problem)
        self.problem = problem
        self.remedy = remedy


class BrokerAway(BrokerError):
    """The broker could not be reached, or went away before it answered."""


class Refused(BrokerError):
    """The broker's answer was a failure."""

    def __init__(self, code: str, detail: str | None = None) -> None:
        problem, remedy = (detail, "") if detail else ADVICE.get(code, ("the broker refused", ""))
        super().__init__(f"{code}: {problem}", remedy)
        self.code = code
        self.detail = detail
        self.retry = code in RETRYABLE

    def reply(self) -> dict[str, object]:
        reply: dict[str, object] = {"state": "failed", "error": self.code}
        if self.retry:
            reply["retry"] = True
        if self.detail:
            reply["detail"] = self.detail
        return reply
