"""The errors with which the relay refuses a request, and their HTTP statuses."""

from ...base.program import Failure

HTTP_STATUS = {
    "unauthenticated": 401,
    "forbidden": 403,
    "not-found": 404,
    "no-route": 404,
    "wrong-method": 405,
    "too-slow": 408,
    "conflict": 409,
    "too-large": 413,
    "malformed": 422,
    "unsafe-endpoint": 422,
    "rate-limited": 429,
    "full": 429,
    "internal": 500,
    "busy": 503,
    "paused": 503,
    "unresolved": 503,
}


class Refusal(Failure):
    """A refused request. The message may be logged, so it must hold no secret or event text."""

    def __init__(self, code: str, detail: str, *, retry_after: int | None = None) -> None:
        super().__init__(detail)
        self.code = code
        self.retry_after = retry_after

    def as_json(self) -> dict[str, str]:
        return {"error": self.code, "detail": str(self)}


class Malformed(Refusal):
    def __init__(self, detail: str) -> None:
        super().__init__("malformed", detail)


class Conflict(Refusal):
    """A request does not fit the state of the device's registration; `status` names that state."""

    def __init__(self, status: str, detail: str, **more: str) -> None:
        super().__init__("conflict", detail)
        self._fields = {"status": status, **more}

    def as_json(self) -> dict[str, str]:
        return super().as_json() | self._fields


class Unavailable(Refusal):
    """The database did not answer. The `reason` is for the operator, not for clients."""

    def __init__(self, reason: str) -> None:
        super().__init__("busy", f"the database is not ready: {reason}", retry_after=1)

    def as_json(self) -> dict[str, str]:
        return {"error": self.code, "detail": "the database is not ready; try again"}
