"""Keeping the device registered with its relay, and reading the relay's feed of events.

`state/enrolment.py` has the rules, and defines hint, feed, transport and endpoint.
"""

import asyncio
import contextlib
import logging

from ....base.language import _
from ....base.memory import release_memory
from ....base.program import Failure
from ....base.tasks import wait_until_set
from ... import api, webpush
from ...hint import Hint
from ..config import Config
from ..health import ANSWERS, ENDPOINT, RELAY, TRANSPORT, Health
from ..net.trouble import ServerRetry, Trouble
from ..presenter import Presenter
from ..state.enrolment import ACTIVE, REVOKED, WAITING, Enrolment, Proof
from ..state.vault import Vault
from ..status import REVOKED_BY_RELAY
from . import transports
from .client import Relay, Revoked, Superseded, Unconfirmed
from .feed import FeedReader
from .replies import Capabilities
from .responses import Responder
from .transports import Transport

log = logging.getLogger(__name__)

# How soon a card reports a failure to reach the relay, if an event is known to be waiting there.
WAITING_NEWS_SECONDS = 30.0
POLL_SECONDS = 30.0  # the wait between polls of the relay while hints are not arriving


class RelayLink:
    """Takes the steps of enrolment, and then reads the feed whenever a hint comes.

    One task does both, so that attempts to register never overlap. The transport's callbacks send
    no request; they record what happened and wake that task.
    """

    def __init__(
        self,
        enrolment: Enrolment,
        vault: Vault,
        presenter: Presenter,
        health: Health,
        config: Config,
    ) -> None:
        self._enrolment = enrolment
        self._vault = vault
        self._health = health
        self._config = config
        self._relay = relay = Relay(enrolment.account)
        self._feed = FeedReader(enrolment, relay, vault, presenter, config)
        self.responder = Responder(enrolment, relay, vault, presenter, health, config)
        self._retry = ServerRetry(enrolment.account.url)
        self._woken = asyncio.Event()
        self._capabilities: Capabilities | None = None
        self._should_check = True
        self._transport: tuple[Transport, asyncio.Task[None]] | None = None
        self._has_news = False
        self.is_connected = False

    async def run(self) -> None:
        """Follow the relay. Returns only if the relay revokes the installation."""
        async with asyncio.TaskGroup() as self._tasks:
            work = self.responder.send(), self._feed.fetch_pictures()
            helpers = [self._tasks.create_task(each) for each in work]
            while self._enrolment.phase != REVOKED:
                await self._reconcile_and_wait()
            for task in helpers:
                task.cancel()
            self._stop_transport()
        self._health.forget(TRANSPORT, ENDPOINT, ANSWERS)
        self._health.report(RELAY, REVOKED_BY_RELAY, announce_in=0)

    def hurry(self) -> None:
        """Reconnect, and try everything again now."""
        self._should_check = True
        self._wake()
        self.responder.hurry()
        if self._transport:
            self.is_connected = False
            self._transport[0].reconnect()

    # The transport's callbacks.

    def connected(self, endpoint: str) -> None:
        self.is_connected = True
        self._enrolment.use_endpoint(endpoint)
        self._vault.try_save()
        self._health.report(TRANSPORT, None)
        self._wake()

    def disconnected(self, trouble: Trouble) -> None:
        self.is_connected = False
        self._health.report(TRANSPORT, str(trouble))
        # The relay may have changed its push service, so fetch its capabilities again. Waking the
        # task also reads the feed, which works while the transport is down.
        self._should_check = True
        self._woken.set()

    def received(self, message: bytes) -> None:
        enrolment = self._enrolment
        try:
            hint = Hint.decode(webpush.decrypt(message, enrolment.private_key, enrolment.auth))
        except ValueError:
            return  # ignore junk: anyone who learns the endpoint's URL can post to it
        if enrolment.offer_proof(hint):
            self._vault.try_save()
        elif enrolment.is_news(hint, self._relay.now()):
            self._has_news = True
        else:
            return
        self._health.report(ENDPOINT, None)
        self._wake()

    def _wake(self) -> None:
        self._retry.hurry()
        self._woken.set()

    async def _reconcile_and_wait(self) -> None:
        self._woken.clear()
        try:
            patience = await self._reconcile()
        except Revoked:
            self._enrolment.revoke()
            self._vault.try_save()
        except Trouble as trouble:
            if isinstance(trouble, Superseded):
                self._enrolment.abandon_attempt()
                self._vault.try_save()
            await self._report_and_wait(trouble)
        except Failure as failure:
            await self._report_and_wait(Trouble(str(failure), needs_owner=True))
        else:
            self._health.report(RELAY, None)
            # The loop's clock stops in suspend, so this timeout never wakes the device.
            await wait_until_set(self._woken, min(patience, self._config.check))

    async def _report_and_wait(self, trouble: Trouble) -> None:
        # Fetch the capabilities first next time, so as not to register with a relay that is down.
        self._should_check = True
        sooner = WAITING_NEWS_SECONDS if self._has_news else None
        self._health.report(RELAY, str(trouble), announce_in=0 if trouble.needs_owner else sooner)
        await asyncio.sleep(trouble.retry_after)
        await self._retry.wait()

    async def _reconcile(self) -> float:
        """Take each enrolment or reading step that is due. Returns the seconds until the next."""
        enrolment = self._enrolment
        capabilities = await self._check_relay()
        if enrolment.has_waited_in_vain(self._relay.now()) and self.is_connected:
            self._report_endpoint()
            await self._renew_endpoint(capabilities)
        if enrolment.needs_attempt(self._relay.now()):
            if not self.is_connected:
                return self._config.check  # without a transport, the challenge could not arrive
            await self._register(capabilities)
        elif enrolment.phase == WAITING and not enrolment.proof():
            await self._ask_about_challenge()
        if enrolment.phase == WAITING:
            if (proof := enrolment.proof()) is None:
                return min(enrolment.deadline - self._relay.now(), POLL_SECONDS)
            await self._confirm(proof)
        return await self._read(capabilities) if enrolment.phase == ACTIVE else 0

    async def _read(self, capabilities: Capabilities) -> float:
        """Read the feed, and react if hints are failing. Returns seconds until the next read."""
        cursor = self._enrolment.cursor
        endpoint_status = await self._feed.catch_up()
        was_unhinted = self._enrolment.cursor > cursor and not self._has_news
        self._has_news = False
        if not self._woken.is_set():
            self._retry.reset()
        if endpoint_status in (api.FAILING, api.DEAD):
            self._should_check = True  # the relay may have changed its push service
        if endpoint_status == api.WORKING:
            self._health.report(ENDPOINT, None)
        elif endpoint_status == api.DEAD:
            self._report_endpoint()
            if self.is_connected:
                await self._renew_endpoint(capabilities)
        elif endpoint_status == api.FAILING and was_unhinted:
            self._report_endpoint()
            return POLL_SECONDS
        return self._config.check

    async def _check_relay(self) -> Capabilities:
        if self._capabilities and not self._should_check:
            return self._capabilities
        self._should_check = False
        capabilities = await self._relay.capabilities(self._enrolment.scope)
        if capabilities != self._capabilities:
            self._start_transport(capabilities)
            self._capabilities = capabilities
        self.responder.features = capabilities.features
        self.responder.hurry()
        return capabilities

    async def _register(self, capabilities: Capabilities) -> None:
        enrolment = self._enrolment
        enrolment.begin_attempt(self._relay.now())
        self._vault.save()  # before the PUT, so that a restart cannot reuse this revision
        nonce = enrolment.nonce
        enrolment.registered(nonce, await self._relay.register(enrolment, capabilities))
        self._vault.save()

    async def _ask_about_challenge(self) -> None:
        """Ask the relay whether the push service refused the challenge, and if so report it."""
        try:
            await self._relay.page(self._enrolment, self._enrolment.cursor, limit=1)
        except Unconfirmed as unconfirmed:
            if unconfirmed.endpoint_status == api.DEAD and not self._enrolment.proof():
                self._report_endpoint(announce_in=0)

    async def _confirm(self, proof: Proof) -> None:
        enrolment, nonce = self._enrolment, self._enrolment.nonce
        enrolment.begin_confirming()
        self._vault.save()
        await self._relay.confirm(enrolment.installation_id, proof)
        enrolment.confirmed(nonce)
        try:
            self._vault.save()
        except Failure:
            enrolment.abandon_attempt()
            raise
        if enrolment.phase == ACTIVE:
            log.info("active, at generation %d", enrolment.generation)
            release_memory()

    def _report_endpoint(self, announce_in: float | None = None) -> None:
        problem = _("the relay cannot reach this device through the push service")
        self._health.report(ENDPOINT, problem, announce_in=announce_in)

    async def _renew_endpoint(self, capabilities: Capabilities) -> None:
        enrolment = self._enrolment
        log.info("asking for a new endpoint")
        self._stop_transport()
        spent = enrolment.transport_token
        enrolment.give_up_endpoint()
        self._vault.try_save()
        if enrolment.distributor:
            from ..unifiedpush.connector import unregister

            with contextlib.suppress(Trouble):
                await unregister(enrolment.distributor, spent)
        self._start_transport(capabilities)

    def _start_transport(self, capabilities: Capabilities) -> None:
        enrolment = self._enrolment
        transport: Transport
        secret, silence = enrolment.transport_token, self._config.silence
        if enrolment.distributor:
            from ..unifiedpush.connector import Connector

            transport = Connector(enrolment.distributor, secret, capabilities.vapid_key, self)
        elif service := transports.push_service(self._config, capabilities):
            # Have ntfy replay its cached messages until enrolment is complete, in case the relay's
            # challenge came while disconnected. Later, reading the feed makes up for missed hints.
            transport = transports.through_ntfy(
                service, secret, self, silence, wants_replay=lambda: enrolment.phase != ACTIVE
            )
        else:
            transport = transports.direct(self._relay, enrolment.installation_id, self, silence)
        self._stop_transport()
        self._transport = transport, self._tasks.create_task(transport.run())

    def _stop_transport(self) -> None:
        if self._transport:
            self._transport[1].cancel()
        self._transport = None
        self.is_connected = False
