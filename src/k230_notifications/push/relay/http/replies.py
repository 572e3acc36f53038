"""Replies and refusals, which are all JSON."""

import logging
from collections.abc import Mapping

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from ....wire.framing import to_json
from ... import api
from ..errors import HTTP_STATUS, Refusal
from ..metrics import Metrics

log = logging.getLogger(__name__)


def reply(fields: Mapping[str, object]) -> web.Response:
    return web.Response(
        text=to_json(fields) + "\n",
        content_type="application/json",
        headers={"Cache-Control": "no-store"},
    )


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
