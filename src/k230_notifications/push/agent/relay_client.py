"""The relay's HTTP API, and its clock."""

import contextlib
import json
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

import aiohttp

from ...base.wall_timer import boot_time
from .. import api, webpush
from . import answers, web
from .answers import Capabilities, Page
from .backoff import Trouble
from .state import Account, Enrolment, Proof

T = TypeVar("T")

ENABLE_AGAIN = "run `k230-push-agent disable`, then `enable`"

# The refusals that waiting will not cure.
_FOR_THE_OWNER = {
    401: "the relay does not accept the token; ask its operator for a new one",
    403: "the relay does not allow this user those sessions; ask its operator",
    404: "there is no relay at that URL, or it does not know this installation",
    422: "the relay refuses the request",
}
# More exact, where the relay gives a code.
_MEANINGS = {
    "no-route": "there is no relay at that URL",
    "not-found": f"the relay does not know this installation; {ENABLE_AGAIN}",
    "unsafe-endpoint": "the relay sends only to public HTTPS; see its --allow-endpoint",
    "unresolved": "the relay cannot resolve the push service's name",
    "paused": "the relay's operator has paused push",
    "full": "the relay has no room for another device; ask its operator",
}


class Superseded(Trouble):
    """The relay's record is not the one that the agent holds."""


class Revoked(Trouble):
    """The relay has ended this installation for good."""


class Relay:
    def __init__(self, session: aiohttp.ClientSession, account: Account) -> None:
        self._session = session
        self._account = account
        self._clock_at_boot = time.time() - boot_time()

    def now(self) -> float:
        """The relay's time, as of its last answer. The device's own may be years out."""
        return self._clock_at_boot + boot_time()

    async def capabilities(self, scope: str) -> Capabilities:
        return await self._call(
            "GET",
            api.CAPABILITIES,
            lambda answer: answers.capabilities_in(answer, self._account.url, scope),
        )

    async def register(self, enrolment: Enrolment, kinds: tuple[str, ...]) -> int:
        """Returns the new generation."""
        nonce, revision = enrolment.nonce, enrolment.revision
        request: dict[str, object] = {
            "endpoint": enrolment.endpoint,
            "keys": {
                "p256dh": webpush.to_base64url(webpush.public_key(enrolment.private_key)),
                "auth": webpush.to_base64url(enrolment.auth),
            },
            "registration_nonce": nonce,
            "registration_revision": revision,
            "event_kinds": kinds,
        }
        if enrolment.sessions is None:
            request["session_scope"] = api.AUTHORIZED
        else:
            request["session_ids"] = enrolment.sessions
        return await self._call(
            "PUT",
            api.REGISTRATION.format(installation_id=enrolment.installation_id),
            lambda answer: answers.generation_in(answer, nonce, revision),
            body=request,
        )

    async def confirm(self, installation_id: str, proof: Proof) -> None:
        await self._call(
            "POST",
            api.CONFIRM.format(installation_id=installation_id),
            lambda answer: answers.check_confirmation(answer, proof.generation),
            body={"generation": proof.generation, "challenge": proof.challenge},
        )

    async def revoke(self, installation_id: str) -> None:
        path = api.REGISTRATION.format(installation_id=installation_id)
        await self._call("DELETE", path, answers.check_revocation)

    async def page(self, enrolment: Enrolment, after: int, limit: int = api.PAGE_EVENTS) -> Page:
        generation = enrolment.generation
        return await self._call(
            "GET",
            api.EVENTS,
            lambda answer: answers.page_in(answer, enrolment, generation, after),
            installation_id=enrolment.installation_id,
            generation=generation,
            after=after,
            limit=limit,
            acknowledge=1,  # the relay need not send hints for what came before
        )

    async def _call(
        self,
        method: str,
        path: str,
        read: Callable[[dict[str, Any]], T],
        body: object = None,
        **query: str | int,
    ) -> T:
        if self._account.profile:
            query["profile"] = self._account.profile
        async with web.request(
            self._session,
            method,
            self._account.url + path,
            peer="the relay",
            token=self._account.token,
            params=query,
            json=body,
        ) as response:
            answer = await _json_in(response)
        if response.status != 200:
            raise _refusal(response, answer or {})
        if answer is None:
            raise Trouble("the relay's answer is not JSON; check its URL")
        with contextlib.suppress(ValueError, OverflowError):
            sent = parsedate_to_datetime(response.headers.get("Date", ""))
            self._clock_at_boot = sent.timestamp() - boot_time()
        try:
            return read(answer)
        except ValueError as error:
            raise Trouble(f"the relay's answer breaks the API ({error})") from None


async def _json_in(response: aiohttp.ClientResponse) -> dict[str, Any] | None:
    content = bytearray()
    async for chunk in response.content.iter_any():
        content += chunk
        if len(content) > api.PAGE_BYTES:
            raise Trouble(f"the relay's answer is over {api.PAGE_BYTES} bytes")
    try:
        answer = json.loads(content)
    except (ValueError, RecursionError):
        return None
    return answer if isinstance(answer, dict) else None


def _refusal(response: aiohttp.ClientResponse, answer: dict[str, Any]) -> Trouble:
    """In our own words, so that nothing from the network reaches the log."""
    status = response.status
    if status == 409 and answer.get("status") == api.REVOKED:
        return Revoked("the relay revoked this installation")
    if status == 409:
        return Superseded(f"the relay holds another registration; if this lasts, {ENABLE_AGAIN}")
    if 300 <= status < 400:
        return Trouble(f"the relay redirects ({status}); give its final URL", needs_owner=True)
    return Trouble(
        _MEANINGS.get(str(answer.get("error")))
        or _FOR_THE_OWNER.get(status, f"the relay answered {status}"),
        retry_after=web.retry_after(response),
        needs_owner=status in _FOR_THE_OWNER,
    )
