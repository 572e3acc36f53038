"""A client of the relay's HTTP API. It also tracks the relay's clock, from the Date header."""

import contextlib
import json
import time
from collections.abc import AsyncGenerator, Callable
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

from ....base.language import _
from ....base.wall_timer import boot_time
from ... import api, webpush
from ..net import http
from ..net.stream import Lines
from ..net.trouble import Trouble
from ..state.enrolment import Enrolment, Proof, QueuedAnswer, RelayLogin
from . import replies
from .replies import Capabilities, CheckedPage

T = TypeVar("T")

PICTURE_SECONDS = 600.0  # a download's timeout: enough for the largest picture on a poor link

_ENABLE_AGAIN = _("run `k230-push-agent disable`, then `enable`")

# Messages for the HTTP statuses that only the device's owner or the relay's operator can fix.
_FOR_THE_OWNER = {
    401: _("the relay does not accept the token; give a new one to `k230-push-agent token`"),
    403: _("the relay does not allow this user those sessions; ask its operator"),
    422: _("the relay refuses the request"),
}
# More exact messages, by the error code in the relay's reply.
_MEANINGS = {
    "no-route": _("there is no relay at that URL"),
    "unsafe-endpoint": _("the relay sends only to public HTTPS; see its --allow-endpoint"),
    "unresolved": _("the relay cannot resolve the push service's name"),
    "paused": _("the relay's operator has paused push"),
    "full": _("the relay has no room for another device; ask its operator"),
}


class Superseded(Trouble):
    """The relay holds a registration other than the agent's current one."""


class Unknown(Superseded):
    """The relay has no such installation for this user, as after it is restored from a backup."""


class Unconfirmed(Superseded):
    """The relay still waits for the device to send back its enrolment challenge."""

    endpoint_status: object = None


class Revoked(Trouble):
    """The relay has ended this installation for good."""


class Invalid(Trouble):
    """The relay will never accept this request, so a retry is useless."""


class Relay:
    def __init__(self, account: RelayLogin) -> None:
        self.url = account.url
        self._account = account
        self._clock_at_boot = time.time() - boot_time()

    def now(self) -> float:
        """Estimate the relay's time from its last reply, as the device's clock may be years out."""
        return self._clock_at_boot + boot_time()

    async def capabilities(self, scope: str) -> Capabilities:
        return await self._call(
            "GET",
            api.CAPABILITIES,
            lambda reply: replies.capabilities_in(reply, self._account.url, scope),
        )

    async def register(self, enrolment: Enrolment, capabilities: Capabilities) -> int:
        """Register the endpoint and keys, and return the generation that the relay assigns."""
        nonce, revision = enrolment.nonce, enrolment.revision
        request: dict[str, object] = {
            "endpoint": enrolment.endpoint,
            "keys": {
                "p256dh": webpush.to_base64url(webpush.public_key(enrolment.private_key)),
                "auth": webpush.to_base64url(enrolment.auth),
            },
            "registration_nonce": nonce,
            "registration_revision": revision,
            "event_kinds": capabilities.kinds,
        }
        if enrolment.sessions is None:
            request["session_scope"] = api.AUTHORIZED
        else:
            request["session_ids"] = enrolment.sessions
        if enrolment.cursor and api.RESUMES in capabilities.features:
            request["after"] = enrolment.cursor
        return await self._call(
            "PUT",
            api.REGISTRATION.format(installation_id=enrolment.installation_id),
            lambda reply: replies.generation_in(reply, nonce, revision),
            body=request,
        )

    async def confirm(self, installation_id: str, proof: Proof) -> None:
        await self._call(
            "POST",
            api.CONFIRM.format(installation_id=installation_id),
            lambda reply: replies.check_confirmation(reply, proof.generation),
            body={"generation": proof.generation, "challenge": proof.challenge},
        )

    async def revoke(self, installation_id: str) -> None:
        path = api.REGISTRATION.format(installation_id=installation_id)
        await self._call("DELETE", path, replies.check_revocation)

    async def page(
        self, enrolment: Enrolment, after: int, limit: int = api.PAGE_EVENTS
    ) -> CheckedPage:
        generation = enrolment.generation or 1
        return await self._call(
            "GET",
            api.EVENTS,
            lambda reply: replies.page_in(reply, enrolment, generation, after),
            installation_id=enrolment.installation_id,
            generation=generation,
            after=after,
            limit=limit,
            acknowledge=1,  # lets the relay drop unsent hints for events up to `after`
        )

    async def answer(self, installation_id: str, answer: QueuedAnswer) -> str:
        """Send an answer, and return its outcome: accepted, late or gone."""
        body: api.Answer = {"event_id": answer.event_id}
        if answer.choice is not None:
            body["choice"] = answer.choice
        if answer.text is not None:
            body["text"] = answer.text
        path = api.ANSWERS.format(installation_id=installation_id)
        return await self._call("POST", path, replies.outcome_in, body=body)

    async def dismiss(self, installation_id: str, event_ids: list[str]) -> None:
        path = api.DISMISSALS.format(installation_id=installation_id)
        await self._call("POST", path, dict, body=api.Dismissals(event_ids=event_ids))

    async def picture(self, event_id: str) -> bytes | None:
        """Fetch an event's picture. None if it is gone for good, or too large."""
        request = self._request(api.PICTURE.format(event_id=event_id))
        try:
            head, content = await http.fetch(request, api.PICTURE_BYTES, PICTURE_SECONDS)
        except http.TooLarge:
            return None
        if head.status == 200:
            return content
        if (reply := _json_in(content)) and head.status in (403, 404):
            return None
        raise _refusal(head, reply or {})

    async def hints(self, installation_id: str, silence: float) -> AsyncGenerator[bytes | None]:
        """Stream hints from the relay: yield None on opening, then each encrypted hint.

        Any other line, such as a keepalive, yields empty bytes.
        """
        request = self._request(api.STREAM.format(installation_id=installation_id))
        async with http.stream(request, silence) as response:
            if response.head.status != 200:
                content = await response.read_all(api.PAGE_BYTES)
                raise _refusal(response.head, _json_in(content) or {})
            lines = Lines()
            try:
                while piece := await response.read():
                    for line in lines.feed(piece):
                        yield replies.message_in(_json_in(line))
            except ValueError as error:
                raise _broken(str(error)) from None
        raise http.closed(request.peer)

    def _request(self, path: str, **query: str | int) -> http.Request:
        if self._account.profile:
            query["profile"] = self._account.profile
        return http.Request(self.url + path, _("the relay"), self._account.token, query)

    async def _call(
        self,
        method: str,
        path: str,
        read: Callable[[dict[str, Any]], T],
        body: object = None,
        **query: str | int,
    ) -> T:
        request = self._request(path, **query)._replace(method=method, body=body)
        head, content = await http.fetch(request, api.PAGE_BYTES)
        reply = _json_in(content)
        if head.status != 200:
            raise _refusal(head, reply or {})
        if reply is None:
            raise Trouble(_("the relay's answer is not JSON; check its URL"))
        with contextlib.suppress(ValueError, OverflowError):
            sent = parsedate_to_datetime(head.header("date"))
            self._clock_at_boot = sent.timestamp() - boot_time()
        try:
            return read(reply)
        except ValueError as error:
            raise _broken(str(error)) from None


def _json_in(content: bytes) -> dict[str, Any] | None:
    try:
        reply = json.loads(content)
    except (ValueError, RecursionError):
        return None
    return reply if isinstance(reply, dict) else None


def _broken(cause: str) -> Trouble:
    return Trouble(_("the relay's answer breaks the API ({cause})").format(cause=cause))


def _refusal(head: http.Head, reply: dict[str, Any]) -> Trouble:
    """Return the error for a refusal, in the agent's own words so that no remote text is logged.

    Only a JSON reply can end a registration, because a bare status may come from a proxy.
    """
    status, code = head.status, str(reply.get("error"))
    if status == 409 and reply:
        return _conflict(reply)
    if status == 404 and code == "not-found":
        text = _("the relay does not know this installation; if this lasts, {advice}")
        return Unknown(text.format(advice=_ENABLE_AGAIN))
    if 300 <= status < 400:
        text = _("the relay redirects ({status}); give its final URL")
        return Trouble(text.format(status=status), needs_owner=True)
    answered = _("{peer} answered {status}").format(peer=_("the relay"), status=status)
    return (Invalid if status in (413, 422) and reply else Trouble)(
        _MEANINGS.get(code) or _FOR_THE_OWNER.get(status, answered),
        retry_after=head.retry_after,
        needs_owner=status in _FOR_THE_OWNER or code == "no-route",
    )


def _conflict(reply: dict[str, Any]) -> Trouble:
    if reply.get("status") == api.REVOKED:
        return Revoked(_("the relay revoked this installation"))
    text = _("the relay holds another registration; if this lasts, {advice}")
    reason = text.format(advice=_ENABLE_AGAIN)
    if reply.get("status") != api.PENDING:
        return Superseded(reason)
    unconfirmed = Unconfirmed(reason)
    unconfirmed.endpoint_status = reply.get("endpoint_status")
    return unconfirmed
