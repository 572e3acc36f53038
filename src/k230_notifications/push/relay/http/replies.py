"""Replies and refusals, which are all JSON."""

import contextlib
import logging
from collections.abc import Mapping

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from ....wire.framing import to_json
from ... import api
from ..errors import HTTP_STATUS, Refusal
from ..metrics import Metrics

log = logging.getLogger(__name__)


NO_STORE = {"Cache-Control": "no-store"}


def json_line(fields: Mapping[str, object]) -> bytes:
    return f"{to_json(fields)}\n".encode()


def reply(fields: Mapping[str, object]) -> web.Response:
    return web.Response(
        body=json_line(fields), content_type="application/json", charset="utf-8", headers=NO_STORE
    )


async def start_stream(request: web.Request, content_type: str) -> web.StreamResponse:
    """Begin a response that comes in pieces, and tell nginx to pass each on at once."""
    headers = {**NO_STORE, "Content-Type": content_type, "X-Accel-Buffering": "no"}
    response = web.StreamResponse(headers=headers)
    with contextlib.suppress(ConnectionError):  # the first write raises it again
        await response.prepare(request)
    return response


def refusing(metrics: Metrics) -> Middleware:
    @web.middleware
    async def answer_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
        headers = {}
        try:
            return await handler(request)
        except Refusal as raised:
            refusal = raised
        except web.HTTPNotFound:
            refusal = Refusal("no-route", f"no such route; the API is under {api.BASE}")
        except web.HTTPMethodNotAllowed as error:
            headers["Allow"] = error.headers["Allow"]
            refusal = Refusal("wrong-method", f"this route takes {headers['Allow']}")
        except Exception:
            log.exception("a request failed")
            refusal = Refusal("internal", "the relay failed; its log says why")
        metrics.refused.labels(refusal.code).inc()
        response = reply(refusal.as_json())
        response.set_status(HTTP_STATUS[refusal.code])
        if refusal.retry_after:
            headers["Retry-After"] = str(refusal.retry_after)
        if response.status == 401:
            headers["WWW-Authenticate"] = 'Bearer, Basic realm="k230-push-relay"'
        response.headers.update(headers)
        return response

    return answer_refusals
