"""Every way in which the relay says no."""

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
    """The message reaches clients and logs, so it holds no secret, endpoint or event text."""

    def __init__(self, code: str, detail: str, *, retry_after: int | None = None) -> None:
        super().__init__(detail)
        self.code = code
        self.retry_after = retry_after

    def as_json(self) -> dict[str, str]:
        return {"error": self.code, "detail": str(self)}


class Conflict(Refusal):
    """The client's idea of its registration is out of date; `status` says how."""

    def __init__(self, status: str, detail: str) -> None:
        super().__init__("conflict", detail)
        self.status = status

    def as_json(self) -> dict[str, str]:
        return {**super().as_json(), "status": self.status}
