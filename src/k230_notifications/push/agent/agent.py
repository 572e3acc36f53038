"""The running agent: it owns the state, starts the other parts and obeys commands."""

import asyncio
import contextlib
import logging
import signal
from collections.abc import Coroutine
from typing import Any

import aiohttp

from ...base import control
from ...base.memory import release_memory
from ...base.network import NetworkWatch
from ...base.program import Failure
from ...base.service import signal_ready
from . import CONTROL_SOCKET, consent, status, web
from .cards import Cards
from .config import SHOWABLE_KINDS, Config, load_config
from .health import BROKER, RELAY, STATE, TRANSPORT, Health
from .ntfy import Stream
from .revoker import Revoker
from .subscription import Subscription
from .topics import Follower
from .vault import Vault

log = logging.getLogger(__name__)


async def serve(vault: Vault, config: Config, config_file: str | None, socket: str | None) -> None:
    async with web.new_session() as session, asyncio.TaskGroup() as tasks:
        agent = Agent(session, tasks, vault, Cards(socket), config)
        asyncio.get_running_loop().add_signal_handler(
            signal.SIGHUP, lambda: tasks.create_task(agent.reload(config_file))
        )
        await agent.run()


class Agent:
    def __init__(
        self,
        session: aiohttp.ClientSession,
        tasks: asyncio.TaskGroup,
        vault: Vault,
        cards: Cards,
        config: Config,
    ) -> None:
        self._session = session
        self._tasks = tasks
        self._vault = vault
        self._cards = cards
        self._config = config
        self._health = Health(config.outage)
        self._revoker = Revoker(session, vault)
        self._subscription: Subscription | None = None
        self._streams: list[Stream] = []
        self._links: list[asyncio.Task[None]] = []
        self._changing = asyncio.Lock()

    async def run(self) -> None:
        self._start_links()
        self._tasks.create_task(self._revoker.run())
        self._tasks.create_task(self._health.announce(self._cards))
        server = await control.serve(self._vault.path.with_name(CONTROL_SOCKET), self._answer)
        with contextlib.closing(server), contextlib.closing(NetworkWatch(self._hurry)):
            release_memory()
            signal_ready()
            await self._cards.listen(self._tapped, lambda why: self._health.report(BROKER, why))

    async def reload(self, config_file: str | None) -> None:
        try:
            config = load_config(config_file)
        except Failure as failure:
            log.warning("keeping the old configuration: %s", failure)
            return
        async with self._changing:
            await self._stop_links()
            self._config = config
            self._health.outage_seconds = config.outage
            self._start_links()
        log.info("reloaded the configuration")

    async def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if request["command"] != "status":
            await self._obey(request)
        return self._status()

    async def _obey(self, request: dict[str, Any]) -> None:
        async with self._changing:
            if request["command"] == "enable":
                await consent.enable(request, self._session, self._vault, self._config)
                await self._stop_links()
                self._start_links()
            elif request["command"] == "disable":
                await self._disable(forget=request["forget"])
            else:
                await self._retry()

    async def _disable(self, *, forget: bool) -> None:
        try:
            consent.disable(self._vault, forget=forget)
        finally:
            await self._stop_links()
            if self._vault.state.has_revoked_cards:
                await consent.try_to_withdraw_cards(self._cards)
            self._start_links()
            self._revoker.hurry()

    async def _retry(self) -> None:
        if self._vault.fault:
            await self._stop_links()
            self._vault.load()
            self._start_links()
        self._hurry()

    def _hurry(self) -> None:
        self._revoker.hurry()
        if self._subscription:
            self._subscription.hurry()
        for stream in self._streams:
            stream.reconnect()

    def _start_links(self) -> None:
        """Start all that depends on the consent or the configuration."""
        vault, cards, config = self._vault, self._cards, self._config
        self._health.report(STATE, vault.fault, announce_in=0)
        if vault.fault:
            return
        if enrolment := vault.state.enrolment:
            self._subscription = Subscription(
                enrolment, self._session, vault, cards, self._health, config
            )
        self._streams = [
            Follower(topic, number, vault, cards).stream(self._session, self._health, config)
            for number, topic in enumerate(config.topics, 1)
        ]
        work: list[Coroutine[None, None, None]] = [stream.run() for stream in self._streams]
        work.append(self._follow_relay())
        if config.shown_kinds != set(SHOWABLE_KINDS):
            work.append(cards.withdraw_pushed(keep=config.shown_kinds))
        self._links = [self._tasks.create_task(each) for each in work]

    async def _stop_links(self) -> None:
        self._subscription, self._streams = None, []
        for task in self._links:
            task.cancel()
        await asyncio.gather(*self._links, return_exceptions=True)
        self._health.forget(RELAY, TRANSPORT, *(each.address.url for each in self._config.topics))

    async def _follow_relay(self) -> None:
        if self._vault.state.has_revoked_cards:
            await self._cards.withdraw_pushed()
            self._vault.state.has_revoked_cards = False
            with contextlib.suppress(Failure):  # the subscription saves before it shows any
                self._vault.save()
        if self._subscription:
            await self._subscription.run()

    def _tapped(self, tag: str, activation_token: str | None) -> None:
        if self._subscription:
            self._subscription.tapped(tag, activation_token)

    def _status(self) -> dict[str, Any]:
        problems = self._health.problems
        return status.describe(
            self._vault.state,
            fault=self._vault.fault,
            is_running=True,
            is_connected=bool(self._subscription and self._subscription.is_connected),
            problems=[problems[link] for link in (RELAY, TRANSPORT, BROKER) if link in problems],
            revocation_problems=self._revoker.problems,
            topics=[
                (topic.name, problems.get(topic.address.url) or problems.get(BROKER))
                for topic in self._config.topics
            ],
        )
