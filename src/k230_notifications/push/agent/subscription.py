"""Keeping one enrolment registered, confirmed and read."""

import asyncio
import contextlib
import logging
from typing import NoReturn

import aiohttp

from ...base.program import Failure
from ...base.tasks import wait_until_set
from .. import webpush
from ..hint import Hint
from . import state
from .answers import Capabilities
from .backoff import Backoff, Trouble
from .cards import Cards
from .config import Address, Config
from .health import RELAY, TRANSPORT, Health
from .inbox import Inbox
from .relay_client import Relay, Revoked, Superseded
from .state import Enrolment, Proof
from .status import REVOKED_BY_RELAY
from .taps import Taps
from .transport import Transport, built_in
from .vault import Vault

log = logging.getLogger(__name__)

WAITING_NEWS_SECONDS = 30.0  # an outage is announced sooner once it is known to hide news
QUEUED_TAPS = 8


class Subscription:
    """One task talks to the relay, so that attempts never overlap. The rest only wakes it."""

    def __init__(
        self,
        enrolment: Enrolment,
        session: aiohttp.ClientSession,
        vault: Vault,
        cards: Cards,
        health: Health,
        config: Config,
    ) -> None:
        self._enrolment = enrolment
        self._session = session
        self._vault = vault
        self._health = health
        self._config = config
        self._relay = Relay(session, enrolment.account)
        self._inbox = Inbox(enrolment, self._relay, vault, cards, config)
        self._taps = Taps(enrolment, self._relay, cards, config)
        self._tapped: asyncio.Queue[tuple[str, str | None]] = asyncio.Queue(QUEUED_TAPS)
        self._backoff = Backoff(enrolment.account.url)
        self._woken = asyncio.Event()
        self._capabilities: Capabilities | None = None
        self._should_check = True
        self._transport: tuple[Transport, asyncio.Task[None]] | None = None
        self._has_news = False
        self.is_connected = False

    async def run(self) -> None:
        """Ends only if the relay revokes the installation."""
        async with asyncio.TaskGroup() as self._tasks:
            taps = self._tasks.create_task(self._follow_taps())
            while self._enrolment.phase != state.REVOKED:
                await self._reconcile_and_wait()
            taps.cancel()
            self._stop_transport()
        self._health.report(TRANSPORT, None)
        self._health.report(RELAY, REVOKED_BY_RELAY, announce_in=0)

    def hurry(self) -> None:
        """Distrust every connection, and try everything again now."""
        self._should_check = True
        self._backoff.hurry()
        self._woken.set()
        if self._transport:
            self.is_connected = False
            self._transport[0].reconnect()

    def tapped(self, tag: str, activation_token: str | None) -> None:
        with contextlib.suppress(asyncio.QueueFull):
            self._tapped.put_nowait((tag, activation_token))

    def connected(self, endpoint: str) -> None:
        self.is_connected = True
        self._enrolment.use_endpoint(endpoint)
        self._save_if_possible()
        self._health.report(TRANSPORT, None)
        self._woken.set()

    def disconnected(self, reason: str) -> None:
        self.is_connected = False
        self._health.report(TRANSPORT, reason)
        # The relay may name another push service by now, and its feed works without one.
        self._should_check = True
        self._woken.set()

    def received(self, message: bytes) -> None:
        enrolment = self._enrolment
        try:
            hint = Hint.decode(webpush.decrypt(message, enrolment.private_key, enrolment.auth))
        except ValueError:
            return  # anyone who learns the endpoint can write to it
        if enrolment.offer_proof(hint):
            self._save_if_possible()
            self._woken.set()
        elif enrolment.is_news(hint, self._relay.now()):
            self._has_news = True
            self._backoff.hurry()
            self._woken.set()

    async def _reconcile_and_wait(self) -> None:
        self._woken.clear()
        try:
            patience = await self._reconcile()
        except Revoked:
            self._enrolment.revoke()
            self._save_if_possible()
        except Trouble as trouble:
            if isinstance(trouble, Superseded):
                self._enrolment.lose_authority()
                self._save_if_possible()
            await self._suffer(trouble)
        except Failure as failure:
            await self._suffer(Trouble(str(failure), needs_owner=True))
        else:
            self._health.report(RELAY, None)
            await wait_until_set(self._woken, patience)

    async def _suffer(self, trouble: Trouble) -> None:
        # Checking first means that no attempt is spent on a relay that is away.
        self._should_check = True
        sooner = WAITING_NEWS_SECONDS if self._has_news else None
        self._health.report(RELAY, str(trouble), announce_in=0 if trouble.needs_owner else sooner)
        await asyncio.sleep(trouble.retry_after)
        await self._backoff.wait()

    async def _reconcile(self) -> float | None:
        """Take each step that is due. Returns how long the next one can wait."""
        enrolment = self._enrolment
        self._vault.save()  # nothing is done on the strength of a change that was not saved
        capabilities = await self._check_relay()
        if enrolment.needs_attempt(self._relay.now()):
            if not self.is_connected:
                return None  # the challenge would go to nobody
            await self._register(capabilities)
        if enrolment.phase == state.WAITING:
            if (proof := enrolment.proof()) is None:
                return enrolment.deadline - self._relay.now()
            await self._confirm(proof)
        if enrolment.phase == state.ACTIVE:
            await self._inbox.catch_up()
            self._has_news = False
            self._backoff.reset()
        return None

    async def _check_relay(self) -> Capabilities:
        if self._capabilities and not self._should_check:
            return self._capabilities
        self._should_check = False
        capabilities = await self._relay.capabilities(self._enrolment.scope)
        if capabilities != self._capabilities:
            transport = self._choose_transport(capabilities)
            self._stop_transport()
            self._transport = transport, self._tasks.create_task(transport.run())
            self._capabilities = capabilities
        return capabilities

    async def _register(self, capabilities: Capabilities) -> None:
        enrolment = self._enrolment
        enrolment.begin_attempt(self._relay.now())
        self._vault.save()
        nonce = enrolment.nonce
        enrolment.registered(nonce, await self._relay.register(enrolment, capabilities.kinds))
        self._vault.save()

    async def _confirm(self, proof: Proof) -> None:
        enrolment, nonce = self._enrolment, self._enrolment.nonce
        enrolment.begin_confirming()
        self._vault.save()
        await self._relay.confirm(enrolment.installation_id, proof)
        enrolment.confirmed(nonce)
        try:
            self._vault.save()
        except Failure:
            enrolment.lose_authority()
            raise
        if enrolment.phase == state.ACTIVE:
            log.info("active, at generation %d", enrolment.generation)

    def _choose_transport(self, capabilities: Capabilities) -> Transport:
        enrolment = self._enrolment
        if enrolment.distributor:
            from .unifiedpush import Connector

            token, key = enrolment.transport_token, capabilities.vapid_key
            return Connector(enrolment.distributor, token, key, self)
        return built_in(
            self._session,
            push_service(self._config, capabilities),
            enrolment.transport_token,
            self,
            silence=self._config.silence,
            # The feed stands in for every missed hint, but not for a missed challenge.
            wants_replay=lambda: enrolment.phase != state.ACTIVE,
        )

    def _stop_transport(self) -> None:
        if self._transport:
            self._transport[1].cancel()
        self._transport = None
        self.is_connected = False

    async def _follow_taps(self) -> NoReturn:
        while True:
            await self._taps.follow(*await self._tapped.get())

    def _save_if_possible(self) -> None:
        with contextlib.suppress(Failure):  # `_reconcile` tries again, and reports it
            self._vault.save()


def push_service(config: Config, capabilities: Capabilities) -> Address:
    if config.push_service:
        return config.push_service
    if capabilities.push_service:
        return Address(capabilities.push_service)
    raise Trouble(
        "the relay names no push service that this device can use; "
        "set push_service in push.toml, or give --distributor",
        needs_owner=True,
    )
